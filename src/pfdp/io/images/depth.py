"""Brings any pixel format to 8 bits a channel, without transparency."""

import numpy as np
from PIL import ExifTags, Image

from pfdp.errors import ImageError

#: Pillow holds 16-bit grey in 32 bits, and programs save it so. Samples of more bits are taken to be 16.
_DEEPEST_BITS = 16
#: TIFF's PhotometricInterpretation for a negative.
_WHITE_IS_ZERO = 0


def eight_bit(image: Image.Image, stretch: bool = False) -> Image.Image:
    """Mode L, RGB or CMYK, in the file's own colour space. Transparency is laid over black.

    With `stretch`, a deeper grey image's highest value is white, so that a mask of 0 and 1 survives.
    """
    if image.mode.startswith(("I", "F")):  # Pillow's modes of integers and of floats
        return _scale_grey(image, stretch)
    if image.has_transparency_data:
        return _over_black(image)
    if image.mode in ("L", "RGB", "CMYK"):
        return image
    return image.convert("L" if image.mode == "1" else "RGB")


def _over_black(image: Image.Image) -> Image.Image:
    """Multiplying by alpha does that, and Pillow's modes with a small "a" hold the product."""
    if image.mode in ("1", "L", "LA"):
        grey, _ = image.convert("LA").convert("La").split()
        return grey
    red, green, blue, _ = image.convert("RGBA").convert("RGBa").split()
    return Image.merge("RGB", (red, green, blue))


def _scale_grey(image: Image.Image, stretch: bool) -> Image.Image:
    values = np.asarray(image)
    tiff_tags = getattr(image, "tag_v2", {})
    lowest, highest = values.min(), values.max()

    white: float
    if stretch and highest != 0:
        white = float(highest)
    elif image.mode == "F":
        white = 1
    else:
        bits = tiff_tags.get(ExifTags.Base.BitsPerSample, (_DEEPEST_BITS,))[0]
        white = 2 ** min(bits, _DEEPEST_BITS) - 1
    if not 0 <= lowest <= highest <= white:
        raise ImageError(f"its values span {lowest} to {highest}, outside 0 to {white}")

    grey = (values * np.float32(255 / white) + np.float32(0.5)).astype(np.uint8)
    if tiff_tags.get(ExifTags.Base.PhotometricInterpretation) == _WHITE_IS_ZERO:
        grey = 255 - grey
    if "transparency" in image.info:
        grey[values == image.info["transparency"]] = 0
    return Image.fromarray(grey)
