import numpy as np


def halved(image):
    rows, cols = image.shape[0] // 2, image.shape[1] // 2
    return np.moveaxis(image[: 2 * rows, : 2 * cols].reshape(rows, 2, cols, 2, 3).sum((1, 3), np.int64), 2, 0)


def local_contrast(image):
    red, green, blue = halved(image)
    planes = [red + 2 * green + blue, 4 * (red - green), 2 * (red + green) - 4 * blue]
    light, out = max(planes[0].sum() // red.size, 256), []
    for plane, gain in zip(planes, (300, 490, 820), strict=True):
        around = plane
        for step in (1, 1, 2, 2, 4, 4):
            padded = np.pad(around, ((step, step), (0, 0)), "reflect")
            around = ((padded[: -2 * step] + 2 * around + padded[2 * step :] + 2) // 4).T
        out.append(np.clip(128 + ((plane - around) * (gain * 65536 // light) + 32768) // 65536, 0, 255))
    return np.dstack(out)
