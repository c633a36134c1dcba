"""The copies that `find_copies` finds among real images, and the different pictures that it joins."""

import io

import numpy as np
from PIL import Image

import pfdp
from benchmarks.inputs import DATA
from benchmarks.pages import markdown, rewrite
from pfdp.learn import near_copy_groups

#: Every this many images of a set get a copy.
STEP = 3
#: Synthetic sets: this many throats, each laid in the middle of one backdrop of this side.
SUBJECTS, BACKDROP = 30, 400


def jpeg(pixels, quality):
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, "JPEG", quality=int(quality))
    return file.getvalue()


def hard_crop(image, random):
    """Each side is cut to 50-80%, half are mirrored, and all are stretched to 224x224, toned and recompressed."""
    gray = pfdp.read_image(image, gray=True)
    rows, cols = (int(side * random.uniform(0.5, 0.8)) for side in gray.shape)
    top, left = random.integers(gray.shape[0] - rows), random.integers(gray.shape[1] - cols)
    crop = gray[top : top + rows, left : left + cols][:, :: random.choice([1, -1])]
    crop = np.asarray(Image.fromarray(crop).resize((224, 224), Image.Resampling.BICUBIC))
    return jpeg(np.uint8(255 * (crop / 255) ** random.uniform(0.8, 1.25)), random.integers(40, 86))


def small_mirror(image, random):
    pixels = pfdp.read_image(image)[:, ::-1]
    return jpeg(pfdp.resize(pixels, [round(0.8 * side) for side in pixels.shape[:2]]), random.integers(70, 91))


def real(folder):
    data = pfdp.read_labelled(DATA / folder / "labels.csv")
    return list(data.images), list(data.groups)


def on_one_backdrop(side):
    throats = dict(zip(*real("throat")[::-1], strict=True))  # one of each group
    backdrop = pfdp.read_image(DATA / "pairs" / "graf" / "1.png", BACKDROP)
    middle = slice((BACKDROP - side) // 2, (BACKDROP + side) // 2)
    images = []
    for throat in list(throats.values())[:SUBJECTS]:
        backdrop[middle, middle] = pfdp.read_image(throat, side)
        images.append(jpeg(backdrop, 90))
    return images, list(range(SUBJECTS))


def measure(images, groups, copy_of):
    """The copies that are found, and the pictures that are wrongly joined to another."""
    random = np.random.default_rng(0)
    originals = range(0, len(images), STEP)
    numbers = near_copy_groups(images + [copy_of(images[index], random) for index in originals])
    found = numbers[len(images) :] == numbers[originals]
    owners = {}
    for number, group in zip(numbers, groups + groups[::STEP], strict=True):
        owners.setdefault(number, set()).add(group)
    joined = set().union(*(owned for owned in owners.values() if len(owned) > 1))
    return f"{found.sum()} of {len(found)} ({found.mean():.0%})", f"{len(joined)} of {len(set(groups))}"


def rows():
    sets = [
        ("X-rays", real("xray"), hard_crop),
        ("throats", real("throat"), hard_crop),
        ("cropped tongues, by colour", real("tongue_colour"), hard_crop),
        ("cropped tongues, by fissures", real("tongue_fissure"), hard_crop),
        ("tongues in one apparatus", real("tongue_masks"), small_mirror),
        ("conjunctivas, cut out", real("eye_cutouts"), small_mirror),
    ]
    for side in 240, 140, 100, 60:
        title = f"throats that cover {(side / BACKDROP) ** 2:.0%} of one backdrop (synthetic)"
        sets.append((title, on_one_backdrop(side), small_mirror))
    for title, (images, groups), copy_of in sets:
        yield [f"{len(images):,} {title}", copy_of.__name__.replace("_", " "), *measure(images, groups, copy_of)]


def main():
    head = ["Images", "Added copies", "Copies found", "Patients or pictures joined to another"]
    rewrite("docs/copies.md", "copies", markdown(head, list(rows())))
