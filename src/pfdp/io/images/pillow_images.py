"""From a decoded Pillow image, of any mode, to grey or RGB of 8 bits without transparency."""

from dataclasses import replace

import numpy as np
from PIL import ExifTags, Image

from pfdp.array_types import Array
from pfdp.io.images import colour, orientations
from pfdp.io.images.depth import eight_bits
from pfdp.io.images.render import Rendering, Stored, pixels_of
from pfdp.io.images.tags import Tags
from pfdp.kernels.values import DEEPEST_BITS

_NO_TAGS = Tags()
#: TIFF's PhotometricInterpretation for a negative.
_WHITE_IS_ZERO = 0
#: TIFF's SampleFormat for integers with a sign.
_SIGNED = 2


def stored_from(source: Image.Image, rendering: Rendering, tags: Tags = _NO_TAGS) -> Stored:
    """Transparency is laid over black."""
    # Pillow's modes of integers and of floats, and bytes with a sign.
    if source.mode.startswith(("I", "F")) or (source.mode == "L" and _is_signed(source)):
        image = _scale_grey(source, rendering, tags)
    elif source.has_transparency_data:
        image = _over_black(source)
    elif source.mode in ("L", "RGB", "CMYK"):
        image = source
    else:
        image = source.convert("L" if source.mode == "1" else "RGB")
    if tags.codes and tags.codes.narrow_range:
        image = colour.at_full_range(image)

    exif = orientations.exif_of(source)
    conversion = colour.conversion_for_image(image.mode, source, tags.codes, exif)
    if image.mode == "CMYK":
        image, conversion = colour.without_inks(image, conversion), None
    return Stored(pixels_of(image), (image.height, image.width), None, orientations.orientation_in(exif), conversion)


def declared_white(image: Image.Image, tags: Tags) -> int | None:
    """The highest value that a deep image's file says its samples can have."""
    if tags.depth:
        return int(2**tags.depth - 1)
    highest = np.max(getattr(image, "tag_v2", {}).get(ExifTags.Base.MaxSampleValue, 0)).item()
    # Some programs give the highest value that the picture happens to have.
    is_whole_bits = highest >= 255 and highest == 2 ** int(highest).bit_length() - 1
    return int(highest) if is_whole_bits else None


def _over_black(image: Image.Image) -> Image.Image:
    """Multiplying by alpha does that, and Pillow's modes with a small "a" hold the product."""
    if image.mode in ("1", "L", "LA"):
        grey, _ = image.convert("LA").convert("La").split()
        return grey
    red, green, blue, _ = image.convert("RGBA").convert("RGBa").split()
    return Image.merge("RGB", (red, green, blue))


def is_negative(image: Image.Image) -> bool:
    """Whether its lowest value is white."""
    return bool(getattr(image, "tag_v2", {}).get(ExifTags.Base.PhotometricInterpretation) == _WHITE_IS_ZERO)


def _is_signed(image: Image.Image) -> bool:
    return _SIGNED in getattr(image, "tag_v2", {}).get(ExifTags.Base.SampleFormat, ())


def samples_of(image: Image.Image) -> Array:
    """In the file's own type. Pillow takes all of a TIFF's bytes as unsigned, and all its wider integers as signed."""
    values = np.asarray(image)
    if image.format != "TIFF" or image.mode not in ("L", "I"):
        return values
    bits = getattr(image, "tag_v2", {})[ExifTags.Base.BitsPerSample][0]
    return values.astype(f"int{bits}" if _is_signed(image) else f"uint{bits}")


def _scale_grey(image: Image.Image, rendering: Rendering, tags: Tags) -> Image.Image:
    values = samples_of(image)
    packed_bits = getattr(image, "tag_v2", {}).get(ExifTags.Base.BitsPerSample, (DEEPEST_BITS,))[0]
    if packed_bits < DEEPEST_BITS and values.dtype.kind == "u":
        rendering = replace(rendering, depth=min(rendering.depth or packed_bits, packed_bits))
    grey = eight_bits(values, rendering, declared_white(image, tags))
    if is_negative(image):
        grey = 255 - grey
    if "transparency" in image.info:
        grey[values == image.info["transparency"]] = 0
    return Image.fromarray(grey)
