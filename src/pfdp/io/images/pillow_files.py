"""Opens and decodes the formats that are left to Pillow's plug-ins.

`Image.open` is avoided because it refuses large photos unless a global limit is changed.
"""

import re
import struct
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from importlib import import_module
from typing import IO, Any

import numpy as np
from PIL import ExifTags, Image, ImageFile

from pfdp.array_types import Array
from pfdp.errors import ImageError, require
from pfdp.io.images import deep_samples, orientations
from pfdp.io.images.depth import eight_bits
from pfdp.io.images.formats import SIGNATURE_BYTES, Format, Unread, identify
from pfdp.io.images.limits import require_within_limit
from pfdp.io.images.pillow_images import declared_white, is_negative, samples_of, stored_from
from pfdp.io.images.quiet import quietly
from pfdp.io.images.render import Rendering, Stored
from pfdp.io.images.tags import Tags, read_tags
from pfdp.kernels.values import DEEPEST_BITS

#: A host that sets Pillow's LOAD_TRUNCATED_IMAGES would have these padded when they end early.
_PADDED_BY_PILLOW = (Format.PNG, Format.TIFF, Format.BMP, Format.GIF)
#: With that setting, the decoders of these fail in silence, and leave every pixel black.
_BLANKED_BY_PILLOW = (Format.HEIF, Format.JPEG_2000)

#: The bit of TIFF's NewSubfileType that marks a thumbnail.
_THUMBNAIL = 1
#: TIFF's PhotometricInterpretation for a sensor's mosaic, and for its linear values.
_SENSOR_DATA = (32803, 34892)
#: TIFF's PlanarConfiguration for a plane of each colour.
_SEPARATE_PLANES = 2
_UNKNOWN_TIFF = "it is a TIFF whose samples or compression are not read; save it with 8 or 16 bits a sample"
_SHALLOW_BITS = 8

#: How Pillow unpacks 16-bit colour, of which it keeps each sample's high byte. The letter is the byte order.
_DEEP_COLOUR = re.compile("(.+;16)([BLN])")
_OTHER_ORDER = {"B": "L", "L": "B", "N": "B" if np.little_endian else "L"}
#: With a high byte this large, the samples need all 16 bits.
_LEAST_OF_FULL_DEPTH = 64


def read_in_pillow(file: IO[bytes], file_format: Format, rendering: Rendering) -> Stored:
    tags = read_tags(file, file_format)
    image = _open(file, file_format)
    require_within_limit(image.height, image.width)
    if file_format is Format.JPEG_2000:
        return stored_from(_jpeg_2000_in_8_bits(image, file, rendering, tags), rendering)
    is_deep_colour = image.mode in ("RGB", "RGBA") and any(_DEEP_COLOUR.match(_raw_mode(tile)) for tile in image.tile)
    _decode(image, file_format)
    if is_deep_colour:
        _use_low_bytes(image, file, file_format, rendering, tags)
    return stored_from(image, rendering, tags)


@quietly()
def deep_grey_samples(file: IO[bytes]) -> Array | None:
    """The values of a grey PNG or TIFF of over 8 bits, upright and not scaled. None for any other picture."""
    file_format = identify(file.read(SIGNATURE_BYTES))
    if file_format is not Format.PNG and file_format is not Format.TIFF:
        return None
    image = _open(file, file_format)
    if not image.mode.startswith(("I", "F")) or is_negative(image):
        return None
    _decode(image, file_format)
    stored = samples_of(image)
    orientation = orientations.orientation_in(orientations.exif_of(image))
    upright = np.empty(orientations.turned(stored.shape, orientation), stored.dtype.newbyteorder("="))
    orientations.STORED_VIEWS[orientation](upright)[:] = stored
    return upright


def _jpeg_2000_in_8_bits(image: Any, file: IO[bytes], rendering: Rendering, tags: Tags) -> Image.Image:
    bits = tags.depth or _SHALLOW_BITS
    is_deep = bits > _SHALLOW_BITS
    if is_deep and (image.mode != "I;16" or bits > DEEPEST_BITS):
        picture = deep_samples.jpeg_2000_colour(file, bits, rendering)
    else:
        _decode(image, Format.JPEG_2000)
        picture = deep_samples.jpeg_2000_grey(image, bits, rendering) if is_deep else image
    picture.info["icc_profile"] = tags.profile
    return picture


def _open(file: IO[bytes], file_format: Format) -> Any:
    """Read the header only."""
    if file_format is Format.TIFF:
        return _open_tiff(file)
    if file_format is Format.HEIF:
        plugin = require("pillow_heif", "heic", "reading HEIC")
    else:
        plugin = import_module(f"PIL.{file_format.value}ImagePlugin")
    file.seek(0)
    return getattr(plugin, f"{file_format.value}ImageFile")(file)


def _open_tiff(file: IO[bytes]) -> Any:
    from PIL.TiffImagePlugin import TiffImageFile

    _refuse_raw(file)
    file.seek(0)
    try:
        image = TiffImageFile(file)
    except SyntaxError as error:
        if isinstance(error.__cause__, KeyError):  # it is missing from one of Pillow's tables
            raise ImageError(_UNKNOWN_TIFF) from None
        raise
    _pass_over_thumbnail(image)
    return image


def _refuse_raw(file: IO[bytes]) -> None:
    """Most raw files are TIFF, and start with a thumbnail under which the sensor's data hangs."""
    file.seek(0)
    tags = Image.Exif()
    try:
        tags.load_from_fp(file)
    except struct.error, SyntaxError:  # BigTIFF, which no camera writes; or damage, which opening it will report
        return
    hides_picture = tags.get(ExifTags.Base.NewSubfileType, 0) & _THUMBNAIL and ExifTags.Base.SubIFDs in tags
    holds_sensor_data = tags.get(ExifTags.Base.PhotometricInterpretation) in _SENSOR_DATA
    if ExifTags.Base.DNGVersion in tags or hides_picture or holds_sensor_data:
        raise ImageError(Unread.RAW.value)


def _pass_over_thumbnail(tiff: Any) -> None:
    """Some scanners put it before the picture."""
    if tiff.tag_v2.get(ExifTags.Base.NewSubfileType, 0) & _THUMBNAIL and tiff.is_animated:
        tiff.seek(1)
        if tiff.tag_v2.get(ExifTags.Base.NewSubfileType, 0) & _THUMBNAIL:
            tiff.seek(0)


def _decode(image: Any, file_format: Format) -> None:
    """Read all pixels, whatever the host program has put in Pillow's global settings."""
    if file_format in _PADDED_BY_PILLOW:
        read = image.load_read if file_format is Format.PNG else image.fp.read  # a PNG's data comes in chunks
        image.load_read = partial(_read_or_fail, read)
    try:
        image.load()
    finally:
        vars(image).pop("load_read", None)  # a cycle, which would keep the pixels until the next collection
    if file_format in _BLANKED_BY_PILLOW and ImageFile.LOAD_TRUNCATED_IMAGES and image.getbbox() is None:
        raise EOFError("it decodes to nothing")


def _read_or_fail(read: Callable[[int], bytes], size: int) -> bytes:
    with suppress(IndexError, struct.error):  # a PNG that ends between chunks
        if data := read(size):
            return data
    raise EOFError("its pixels end early")


def _use_low_bytes(image: Any, file: IO[bytes], file_format: Format, rendering: Rendering, tags: Tags) -> None:
    """Where 16-bit colour has fewer bits, repaint `image` from the full samples."""
    high = np.array(image)
    declared = declared_white(image, tags)
    looks_full = high[..., :3].max() >= _LEAST_OF_FULL_DEPTH
    if rendering.depth == DEEPEST_BITS or (looks_full and not rendering.depth and not declared):
        return
    if _has_compressed_planes(image):
        values = deep_samples.tiff_planes(file)
    else:
        values = high[..., :3].astype(np.uint16) << 8 | _low_bytes(file, file_format)
    high[..., :3] = eight_bits(values, rendering, declared)
    image.paste(Image.fromarray(high))


def _has_compressed_planes(image: Any) -> bool:
    layout = getattr(image, "tag_v2", {}).get(ExifTags.Base.PlanarConfiguration)
    return layout == _SEPARATE_PLANES and image.info["compression"] != "raw"


def _low_bytes(file: IO[bytes], file_format: Format) -> Array:
    """Decodes the file again, in the other byte order."""
    again = _open(file, file_format)
    is_grey = _raw_mode(again.tile[0]).startswith("LA")
    again.tile = [_for_low_bytes(tile) for tile in again.tile]
    _decode(again, file_format)
    return np.asarray(again)[..., 1:2] if is_grey else np.asarray(again)[..., :3]


def _raw_mode(tile: Any) -> str:
    return str(tile.args[0] if isinstance(tile.args, tuple) else tile.args)


def _for_low_bytes(tile: Any) -> Any:
    if tile.args == "LA;16B":  # it has no other order, but as four channels the second is the low byte
        return tile._replace(args="RGBA")
    raw_mode = _DEEP_COLOUR.sub(lambda found: found[1] + _OTHER_ORDER[found[2]], _raw_mode(tile))
    return tile._replace(args=(raw_mode, *tile.args[1:]) if isinstance(tile.args, tuple) else raw_mode)
