"""The measures of a photo's quality, in levels from 0 to 255 and on whole arrays."""

import numpy as np

from tests.twins.contrast import halved

#: The step of the coarse Laplacian, and the border that every Laplacian leaves out.
REACH = 4


def laplacian(plane, step):
    around = sum(np.roll(plane, shift, axis) for shift in (step, -step) for axis in (0, 1))
    return (4 * plane - around)[REACH:-REACH, REACH:-REACH]


def measure_quality(image):
    planes = halved(image) / 4  # the means of 2x2 blocks, which floats hold exactly
    red, green, blue = planes
    highest, lowest = planes.max(axis=0), planes.min(axis=0)
    lightness = (red + 2 * green + blue) / 4
    level = np.floor(4 * lightness) / 4  # tallies keep quarters of a level
    light = level.mean() + 0.25

    fine = abs(laplacian(lightness, 1)).mean()
    coarse = abs(laplacian(lightness, REACH)).mean()
    coarse_redness = abs(laplacian(red - green, REACH)).mean()
    sharpness = fine / (coarse + 1)
    saturation = (highest - lowest).mean() / light
    hue = (green - blue).mean() / (max((red - green).mean(), 0) + 1)

    red_leads = (100 * red > 108 * green) & (100 * red > 85 * blue)
    short_of_yellow = (blue >= green) | (5 * (green - blue) < 4 * (red - blue))
    nearly_white = lightness[REACH:-REACH, REACH:-REACH] > 215
    above_surroundings = laplacian(lightness, REACH) / 4 > 50
    return {
        "brightness": highest.mean(),
        "white": (level > 240).mean(),
        "colour": saturation,
        "tint": saturation,
        "clipped": (highest > 252).mean(),
        "reddish": (red_leads & short_of_yellow).mean(),
        "purple": -hue,
        "focus": sharpness,
        "contrast": level.std() / light,
        "grain": sharpness,
        "black": (highest < 20).mean(),
        "clutter": coarse / light,
        "flesh": coarse_redness / (coarse + 1) - 0.2 * np.clip(hue, 0, 0.7),
        "glare": (nearly_white & above_surroundings).mean(),
    }
