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


def opencv_regions(*arguments):
    return [cv2.connectedComponentsWithStats(one)[2] for one in opencv_maps(*arguments)]


def opencv_homography(finder, first, second):
    """Keypoints, the ratio test and MAGSAC. Gives the matrix, or None."""
    (points, descriptors), (other_points, others) = (finder.detectAndCompute(image, None) for image in (first, second))
    nearest = cv2.BFMatcher(finder.defaultNorm()).knnMatch(descriptors, others, k=2)
    kept = [best for best, runner_up in nearest if best.distance < 0.8 * runner_up.distance]
    if len(kept) < 4:
        return None
    source = np.float32([points[pair.queryIdx].pt for pair in kept])
    target = np.float32([other_points[pair.trainIdx].pt for pair in kept])
    return cv2.findHomography(source, target, cv2.USAC_MAGSAC, 3)[0]


def opencv_patch(image, patch):
    """The best place's top and left."""
    return cv2.minMaxLoc(cv2.matchTemplate(image, patch, cv2.TM_CCOEFF_NORMED))[3][::-1]


def numpy_two_nearest(first, second):
    """As `faiss.knn`, by a matrix product in blocks that stay in the cache."""
    halves = (second * second).sum(axis=1) / 2
    squares, nearest = np.empty((len(first), 2), np.float32), np.empty((len(first), 2), np.intp)
    for start in range(0, len(first), 128):
        block = slice(start, start + 128)
        closeness = first[block] @ second.T
        closeness -= halves
        rows = np.arange(len(closeness))
        for rank in range(2):
            best = nearest[block, rank] = closeness.argmax(axis=1)
            squares[block, rank] = -2 * closeness[rows, best]
            closeness[rows, best] = -np.inf
    return squares + (first * first).sum(axis=1, keepdims=True), nearest


def tested_pairs(two_nearest, first, second):
    """The ratio test, and then the mutual test for only the pairs that passed it."""
    squares, nearest = two_nearest(first, second)
    kept = np.flatnonzero(squares[:, 0] < 0.8**2 * squares[:, 1])
    partners = nearest[kept, 0]
    is_mutual = two_nearest(second[partners], first)[1][:, 0] == kept
    return np.column_stack([kept, partners])[is_mutual]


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
