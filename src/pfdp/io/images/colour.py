"""Brings any colour space to sRGB."""

import io
from collections.abc import Callable
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image

from pfdp.errors import ImageError
from pfdp.io.images.tags import ColourCodes

type Conversion = Callable[[Image.Image], Image.Image]
#: x and y of white, red, green and blue.
type Chromaticities = tuple[float, ...]


class ColourSpace(NamedTuple):
    chromaticities: Chromaticities
    #: None for sRGB's own curve.
    gamma: float | None = None


_D65 = (0.3127, 0.3290)
_SRGB = (*_D65, 0.64, 0.33, 0.30, 0.60, 0.15, 0.06)
_ADOBE_RGB = ColourSpace((*_D65, 0.64, 0.33, 0.21, 0.71, 0.15, 0.06), gamma=563 / 256)

# AVIF, HEIC and PNG name their primaries and their transfer curve by the codes of ITU-T H.273.
_CHROMATICITIES_BY_CODE = {
    9: (*_D65, 0.708, 0.292, 0.170, 0.797, 0.131, 0.046),  # BT.2020
    11: (0.314, 0.351, 0.68, 0.32, 0.265, 0.69, 0.15, 0.06),  # DCI-P3
    12: (*_D65, 0.68, 0.32, 0.265, 0.69, 0.15, 0.06),  # Display P3
}
_GAMMAS_BY_CODE = {4: 2.2, 5: 2.8, 8: 1.0}
_HDR_CODES = (16, 18)  # PQ and HLG
_UNSPECIFIED_CODE = 2
#: Black and white in video's narrow range.
_NARROW_RANGE = (16, 235)

# Programs state sRGB in a PNG as rounded chromaticities and a gamma of 2.2. What lies this near is taken for it.
_CHROMATICITY_TOLERANCE = 0.002
_SRGB_ENCODING_GAMMA = 1 / 2.2
_ENCODING_GAMMA_TOLERANCE = 0.01

# How a camera marks Adobe RGB in EXIF.
_UNCALIBRATED = 0xFFFF
_INTEROPERABILITY_INDEX = 1
_ADOBE_RGB_INDEX = "R03"

#: Building a transform takes longer than reading a small photo, and a batch comes from few cameras.
_PROFILES_KEPT = 16
#: Between the levels on which a profile is compared with sRGB. It divides 255, so that white is among them.
_PROBE_STEP = 15
#: Values that are converted at a time, which bounds the memory taken by their floats.
_BAND_VALUES = 2**20


def conversion_to_srgb(mode: str, profile: bytes | None, space: ColourSpace | None) -> Conversion | None:
    """What a file's profile, or else its colour space, asks for on pixels of this mode, if anything."""
    if profile:
        return _from_profile(profile, mode)
    if space is None or _is_srgb(space) or mode == "CMYK":
        return None
    return partial(_from_space, space)


def conversion_for_image(
    mode: str, source: Image.Image, codes: ColourCodes | None, exif: Image.Exif
) -> Conversion | None:
    """`conversion_to_srgb` for an image that Pillow opened, and the codes that its file has."""
    if source.mode == "LAB":  # Pillow's own conversion gives sRGB
        return None
    if codes and codes.primaries == codes.transfer == _UNSPECIFIED_CODE:
        codes = None
    profile = source.info.get("icc_profile")
    if codes and (source.format == "PNG" or not profile):  # only in PNG do the codes outrank a profile
        return conversion_to_srgb(mode, None, _coded_space(codes.primaries, codes.transfer))
    return conversion_to_srgb(mode, profile, _declared_space(source, exif))


def conversion_for_codes(primaries: int, transfer: int) -> Conversion | None:
    """`conversion_to_srgb` for RGB from a video."""
    return conversion_to_srgb("RGB", None, _coded_space(primaries, transfer))


def without_inks(cmyk: Image.Image, conversion: Conversion | None) -> Image.Image:
    """As sRGB. Inks do not average as colours do, so this comes before any resizing."""
    return conversion(cmyk) if conversion else cmyk.convert("RGB")


def at_full_range(image: Image.Image) -> Image.Image:
    levels = np.rint(np.interp(np.arange(256), _NARROW_RANGE, (0, 255))).astype(int).tolist()
    return image.point(levels * len(image.getbands()))


@lru_cache(maxsize=_PROFILES_KEPT)
def _from_profile(profile: bytes, mode: str) -> Conversion | None:
    from PIL import ImageCms

    try:
        parsed = ImageCms.ImageCmsProfile(io.BytesIO(profile))
        signature = parsed.profile.xcolor_space.strip()
        profile_mode = "L" if signature == "GRAY" else signature
        grey_in_rgb = profile_mode == "RGB" and mode == "L"
        if profile_mode != mode and not grey_in_rgb:
            return None  # left over from before a conversion; viewers ignore it too
        srgb = ImageCms.createProfile("sRGB")
        # Without its cache of the last pixel, one transform can serve several threads.
        transform = ImageCms.buildTransform(parsed, srgb, profile_mode, "RGB", flags=ImageCms.Flags.NOCACHE)
    except (OSError, ImageCms.PyCMSError) as error:
        raise ImageError(f"its colour profile is damaged, so its colours are unknown ({error})") from None

    if profile_mode == "RGB" and _changes_nothing(transform.apply):
        return None

    def convert(image: Image.Image) -> Image.Image:
        converted = transform.apply(image.convert(profile_mode))
        return converted.convert("L") if mode == "L" else converted

    return convert


def _changes_nothing(conversion: Conversion) -> bool:
    """To within rounding. The many editions of sRGB itself must not disturb the pixels."""
    levels = slice(0, 256, _PROBE_STEP)
    probe = np.mgrid[levels, levels, levels].reshape(3, 1, -1).T.astype(np.uint8)
    converted = np.asarray(conversion(Image.fromarray(probe)), np.int16)
    return bool(np.abs(converted - probe).max() <= 1)


def _coded_space(primaries: int, transfer: int) -> ColourSpace:
    if transfer in _HDR_CODES:
        raise ImageError("it is an HDR image, which has no single sRGB rendering; export it as SDR")
    return ColourSpace(_CHROMATICITIES_BY_CODE.get(primaries, _SRGB), _GAMMAS_BY_CODE.get(transfer))


def _declared_space(source: Image.Image, exif: Image.Exif) -> ColourSpace | None:
    """The space that a file states without a profile or codes."""
    if source.format == "PNG" and "srgb" not in source.info:
        chromaticities = source.info.get("chromaticity", _SRGB)
        encoding_gamma = source.info.get("gamma")
        if encoding_gamma and abs(encoding_gamma - _SRGB_ENCODING_GAMMA) > _ENCODING_GAMMA_TOLERANCE:
            return ColourSpace(chromaticities, gamma=1 / encoding_gamma)
        return ColourSpace(chromaticities)
    if source.format in ("JPEG", "MPO"):
        return marked_by_camera(exif)
    return None


def _is_srgb(space: ColourSpace) -> bool:
    if space.gamma is not None:
        return False
    return space.chromaticities == _SRGB or np.allclose(space.chromaticities, _SRGB, atol=_CHROMATICITY_TOLERANCE)


def marked_by_camera(exif: Image.Exif) -> ColourSpace | None:
    """Cameras mark Adobe RGB in EXIF and embed no profile."""
    try:
        if exif.get_ifd(ExifTags.IFD.Exif).get(ExifTags.Base.ColorSpace) != _UNCALIBRATED:
            return None
        index = exif.get_ifd(ExifTags.IFD.Interop).get(_INTEROPERABILITY_INDEX)
    except Exception:  # broken EXIF says nothing
        return None
    return _ADOBE_RGB if index == _ADOBE_RGB_INDEX else None


def _from_space(space: ColourSpace, image: Image.Image) -> Image.Image:
    levels = np.linspace(0, 1, 256)
    srgb_light = _srgb_to_linear(levels)
    light_of_level = (levels**space.gamma if space.gamma else srgb_light).astype(np.float32)
    to_srgb_primaries = np.linalg.solve(_to_xyz(_SRGB), _to_xyz(space.chromaticities)).astype(np.float32)
    level_boundaries = ((srgb_light[1:] + srgb_light[:-1]) / 2).astype(np.float32)

    pixels = np.array(image)
    for band in np.array_split(pixels, 1 + pixels.size // _BAND_VALUES):
        light = light_of_level[band]
        if band.ndim == 3:
            light = light @ to_srgb_primaries.T
        band[...] = np.searchsorted(level_boundaries, light)
    return Image.fromarray(pixels)


def _srgb_to_linear(levels: NDArray[np.float64]) -> NDArray[np.float64]:
    """The curve that defines sRGB, from 0 to 1."""
    return np.where(levels <= 0.04045, levels / 12.92, ((levels + 0.055) / 1.055) ** 2.4)


def _to_xyz(chromaticities: Chromaticities) -> NDArray[np.float64]:
    """Linear RGB to XYZ, scaled so that every white is (1, 1, 1)."""
    x, y = np.reshape(chromaticities, (4, 2)).T
    columns = np.array([x, y, 1 - x - y])
    white = columns[:, :1]
    primaries = columns[:, 1:]
    shares_in_white = np.linalg.solve(primaries, white).T
    return np.asarray(primaries * shares_in_white / white)
