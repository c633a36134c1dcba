"""Redraws the manual's pictures from a synthetic throat and a free photo: python docs/pictures/draw.py"""

import math
from pathlib import Path

import numpy as np
import skimage.data
from PIL import Image, ImageDraw

import pfdp
from pfdp.cli.synthetic import SPOT, draw_throat

photo = draw_throat(True, seed=4)
grey = np.asarray(Image.fromarray(photo).convert("L"))


def save(name, panels):
    sheet = Image.new("RGB", (260 * len(panels) - 4, 276), "white")
    for index, (title, pixels) in enumerate(panels.items()):
        sheet.paste(Image.fromarray(np.clip(pixels, 0, 255).astype(np.uint8)), (260 * index, 0))
        ImageDraw.Draw(sheet).text((260 * index + 2, 259), title, "black", font_size=13)
    sheet.save(Path(__file__).with_name(f"{name}.jpg"), quality=85)


def with_matches(window):
    found = pfdp.match_map(photo, pfdp.Templates.from_boxes(photo, [SPOT], margin=8), window=window)[0]
    marked = photo.copy()
    marked[window // 2 :, window // 2 :][np.nonzero(found)] = (0, 120, 255)
    return marked


def with_keypoints(found):
    picture = Image.fromarray(grey).convert("RGB")
    draw = ImageDraw.Draw(picture)
    for (x, y), size, angle in zip(found.xy.tolist(), found.size.tolist(), np.radians(found.angle), strict=True):
        draw.circle((x, y), size, outline=(255, 200, 0))
        draw.line((x, y, x + size * math.cos(angle), y + size * math.sin(angle)), (255, 200, 0))
    return np.asarray(picture)


def second_view(first):
    """Turned, tilted and darker."""
    perspective = (0.95, 0.42, -70, -0.3, 1.12, 70, 0.0002, 0.0005)
    view = Image.fromarray(first).transform(
        (520, 400), Image.Transform.PERSPECTIVE, perspective, Image.Resampling.BICUBIC
    )
    return (0.75 * np.asarray(view)).astype(np.uint8)


def save_pair(first, second):
    match = pfdp.match_images(first, second)
    panels = {"first": first, "second, with the points that agree": second, "match.warp(second)": match.warp(second)}
    lefts = np.cumsum([0, *(pixels.shape[1] + 8 for pixels in panels.values())]).tolist()
    sheet = Image.new("RGB", (lefts[-1] - 8, 440), "white")
    draw = ImageDraw.Draw(sheet)
    for left, (title, pixels) in zip(lefts, panels.items(), strict=False):
        sheet.paste(Image.fromarray(pixels), (left, 0))
        draw.text((left + 4, 406), title, "black", font_size=26)
    for (x, y), (other_x, other_y) in match.points.tolist():
        draw.circle((x, y), 4, (0, 229, 255), "black")
        draw.circle((lefts[1] + other_x, other_y), 4, (0, 229, 255), "black")
    sheet.reduce(2).save(Path(__file__).with_name("pairs.jpg"), quality=88)


cup = skimage.data.coffee()  # by Rachel Michetti, CC0
save_pair(cup, second_view(cup))
save("matching", {"synthetic": photo, "window 2": with_matches(2), "window 8": with_matches(8)})
save(
    "diffusion",
    {"synthetic": grey, "g1, time 30": pfdp.diffuse(grey, 30, "g1"), "constant": pfdp.diffuse(grey, 30, "constant")},
)
save(
    "kaze",
    {
        "synthetic": grey,
        "level 10": pfdp.scale_space(grey)[10],
        "40 strongest": with_keypoints(pfdp.kaze(grey, max_keypoints=40)),
    },
)
save(
    "lbp",
    {
        "synthetic": grey,
        "default": pfdp.lbp(grey),
        "uniform, 24 points, radius 3": 10 * pfdp.lbp(grey, 24, 3, "uniform"),
    },
)
save("filters", {"synthetic": grey, "gaussian, sigma 4": pfdp.gaussian(grey, 4), "frangi": 255 * pfdp.frangi(grey)})
