"""Brings any pixel format and colour space to 8-bit sRGB."""

import io
import re
from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image

from pfdp.errors import ImageError

Conversion: TypeAlias = Callable[[Image.Image], Image.Image]

# Chromaticities as x, y of white, red, green and blue, by their code in ITU-T H.273.
_D65 = (0.3127, 0.3290)
_SRGB = (*_D65, 0.64, 0.33, 0.30, 0.60, 0.15, 0.06)
_PRIMARIES = {
    9: (*_D65, 0.708, 0.292, 0.170, 0.797, 0.131, 0.046),
    11: (0.314, 0.351, 0.68, 0.32, 0.265, 0.69, 0.15, 0.06),
    12: (*_D65, 0.68, 0.32, 0.265, 0.69, 0.15, 0.06),
}
_ADOBE_RGB = (*_D65, 0.64, 0.33, 0.21, 0.71, 0.15, 0.06)
_GAMMAS = {4: 2.2, 5: 2.8, 8: 1.0}
_HDR_TRANSFERS = (16, 18)
_CODED_SPACE = re.compile(rb"colrnclx\0(.)\0(.)|\0\0\0\x04cICP(.)(.)", re.DOTALL)


def eight_bit(image: Image.Image, stretch: bool = False) -> Image.Image:
    """Mode L, RGB or CMYK, in the file's own colour space. Transparency is laid over black.

    With `stretch`, a deeper grey image's highest value is white, so that a mask of 0 and 1 survives.
    """
    if image.mode[0] in "IF":
        return _scale_grey(image, stretch)
    if image.has_transparency_data:
        grey = image.mode in ("1", "L", "LA")
        premultiplied = image.convert("LA" if grey else "RGBA").convert("La" if grey else "RGBa")
        return Image.merge("L" if grey else "RGB", premultiplied.split()[:-1])
    if image.mode in ("L", "RGB", "CMYK"):
        return image
    return image.convert("L" if image.mode == "1" else "RGB")


def _scale_grey(image: Image.Image, stretch: bool) -> Image.Image:
    values = np.asarray(image)
    tags = getattr(image, "tag_v2", {})
    white = 1 if image.mode == "F" else 2 ** min(tags.get(ExifTags.Base.BitsPerSample, (16,))[0], 16) - 1
    white = (float(values.max()) or white) if stretch else white
    if not 0 <= values.min() <= values.max() <= white:
        raise ImageError(f"its values span {values.min()} to {values.max()}, outside 0 to {white}")
    grey = (values * np.float32(255 / white) + np.float32(0.5)).astype(np.uint8)
    if tags.get(ExifTags.Base.PhotometricInterpretation) == 0:  # white is zero
        grey = 255 - grey
    if "transparency" in image.info:
        grey[values == image.info["transparency"]] = 0
    return Image.fromarray(grey)


def to_srgb(image: Image.Image, source: Image.Image, header: bytes, exif: Image.Exif) -> Image.Image:
    """`image`, which came from `source` through `eight_bit`, as sRGB in mode L or RGB."""
    if conversion := conversion_to_srgb(image.mode, source, header, exif):
        return conversion(image)
    return image.convert("RGB") if image.mode == "CMYK" else image


def conversion_to_srgb(mode: str, source: Image.Image, header: bytes, exif: Image.Exif) -> Conversion | None:
    """What the file's colour space asks for on pixels of this mode, if anything."""
    if source.mode == "LAB":
        return None
    if profile := source.info.get("icc_profile"):
        return _from_profile(profile, mode)
    if space := _declared_space(source, header, exif):
        return partial(_from_primaries, *space)
    return None


@lru_cache(maxsize=16)
def _from_profile(profile: bytes, mode: str) -> Conversion | None:
    from PIL import ImageCms

    try:
        parsed = ImageCms.ImageCmsProfile(io.BytesIO(profile))
        space = {"GRAY": "L"}.get(name := parsed.profile.xcolor_space.strip(), name)
        if space != mode and (space, mode) != ("RGB", "L"):
            return None  # left over from before a conversion; viewers ignore it too
        transform = ImageCms.buildTransform(
            parsed, ImageCms.createProfile("sRGB"), space, "RGB", flags=ImageCms.Flags.NOCACHE
        )
    except (OSError, ImageCms.PyCMSError) as error:
        raise ImageError(f"its colour profile is damaged, so its colours are unknown ({error})") from None

    def convert(image: Image.Image) -> Image.Image:
        converted = transform.apply(image.convert(space))
        return converted.convert("L") if mode == "L" else converted

    if space == "RGB":  # the many editions of sRGB itself must not disturb the pixels
        probe = np.mgrid[0:256:15, 0:256:15, 0:256:15].reshape(3, 1, -1).T.astype(np.uint8)
        if np.abs(np.asarray(transform.apply(Image.fromarray(probe)), np.int16) - probe).max() <= 1:
            return None
    return convert


def _declared_space(
    source: Image.Image, header: bytes, exif: Image.Exif
) -> tuple[tuple[float, ...], float | None] | None:
    """Chromaticities and gamma (None for sRGB's curve) that a file states without a profile."""
    primaries, gamma = _SRGB, None
    if source.format in ("AVIF", "HEIF", "PNG") and (coded := _CODED_SPACE.search(header)):
        code, transfer = b"".join(filter(None, coded.groups()))
        if transfer in _HDR_TRANSFERS:
            raise ImageError("it is an HDR image, which has no single sRGB rendering; export it as SDR")
        primaries, gamma = _PRIMARIES.get(code, _SRGB), _GAMMAS.get(transfer)
    elif source.format == "PNG" and "srgb" not in source.info:
        primaries, encoding = source.info.get("chromaticity", _SRGB), source.info.get("gamma")
        gamma = 1 / encoding if encoding and abs(encoding - 1 / 2.2) > 0.01 else None
    elif source.format == "JPEG" and _marked_adobe_rgb(exif):
        primaries, gamma = _ADOBE_RGB, 563 / 256
    plain = gamma is None and (primaries is _SRGB or np.allclose(primaries, _SRGB, atol=0.002))
    return None if plain or source.mode == "CMYK" else (primaries, gamma)


def _marked_adobe_rgb(exif: Image.Exif) -> bool:
    """Cameras mark Adobe RGB in EXIF and embed no profile."""
    try:
        uncalibrated = exif.get_ifd(ExifTags.IFD.Exif).get(ExifTags.Base.ColorSpace) == 0xFFFF
        return uncalibrated and exif.get_ifd(ExifTags.IFD.Interop).get(1) == "R03"
    except Exception:  # broken EXIF says nothing
        return False


def _to_xyz(chromaticities: tuple[float, ...]) -> NDArray[Any]:
    """Linear RGB to XYZ, scaled so that every white is (1, 1, 1)."""
    x, y = np.reshape(chromaticities, (4, 2)).T
    columns = np.array([x, y, 1 - x - y])
    white, primaries = columns[:, :1], columns[:, 1:]
    return np.asarray(primaries * np.linalg.solve(primaries, white).T / white)


def _from_primaries(chromaticities: tuple[float, ...], gamma: float | None, image: Image.Image) -> Image.Image:
    levels = np.linspace(0, 1, 256)
    srgb = np.where(levels <= 0.04045, levels / 12.92, ((levels + 0.055) / 1.055) ** 2.4)
    linear = (levels**gamma if gamma else srgb).astype(np.float32)
    matrix = np.linalg.solve(_to_xyz(_SRGB), _to_xyz(chromaticities)).astype(np.float32)
    boundaries = ((srgb[1:] + srgb[:-1]) / 2).astype(np.float32)
    pixels = np.array(image)
    for band in np.array_split(pixels, 1 + pixels.size // 2**20):
        light = linear[band]
        band[...] = np.searchsorted(boundaries, light @ matrix.T if band.ndim == 3 else light)
    return Image.fromarray(pixels)
