"""The same work, done the best way that other libraries offer."""

from functools import cache

import cv2
import numpy as np


@cache
def square(side):
    return np.ones((side, side), np.uint8)


def opencv_maps(image, templates, window, mask=None):
    kernel = square(window)
    if image.strides[-1] != 1 or image.strides[1] > 4:  # OpenCV would copy it again for each template
        image = np.ascontiguousarray(image)
    border = {"borderType": cv2.BORDER_CONSTANT, "borderValue": 0}  # whole windows only
    for low, high in zip(templates.low, templates.high, strict=True):
        inside = cv2.inRange(image, low, high)
        inside = inside if mask is None else cv2.bitwise_and(inside, mask)
        yield cv2.erode(inside, kernel, **border) if window > 1 else inside


def opencv_counts(*arguments):
    return [cv2.countNonZero(one) for one in opencv_maps(*arguments)]


def opencv_contrast(image):
    """The same idea as `local_contrast`, though not the same bytes."""
    small = cv2.cvtColor(cv2.resize(image, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA), cv2.COLOR_RGB2YCrCb)
    gain = 400 / cv2.mean(small)[0]
    return cv2.addWeighted(small, gain, cv2.GaussianBlur(small, (15, 15), 3.2), -gain, 128)


def printed_loop(image, templates, window):
    """The paper's listing, less its slips: Python visits every window for every template."""
    counts = [0] * len(templates)
    for index, (low, high) in enumerate(zip(templates.low, templates.high, strict=True)):
        for row in range(image.shape[0] - window + 1):
            for col in range(image.shape[1] - window + 1):
                parts = [image[row : row + window, col : col + window, channel] for channel in range(3)]
                if all(np.min(part) >= low[c] and np.max(part) <= high[c] for c, part in enumerate(parts)):
                    counts[index] += 1
    return counts


def field(kernel, others, image, **options):
    """Contenders for `race`: our kernel on one and two threads, and peers that take one grey image at a time."""

    def looped(peer):
        return lambda: [peer(one[..., 0]) for one in image] if image.ndim == 4 else peer(image)

    return {
        "pfdp": lambda: kernel(image, workers=1, **options),
        "two threads": lambda: kernel(image, workers=2, **options),
        **{name: looped(peer) for name, peer in others.items()},
    }
