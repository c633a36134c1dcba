"""Brings the content of an older model file to the current format, with the same answers."""

from typing import Any

#: Versions 1 and 2 had no recipe whose least brightness was lower, unless dark photos had loosened it in the fit.
_USUAL_LEAST_BRIGHTNESS = 40


def migrated(content: dict[str, Any], version: int) -> dict[str, Any]:
    if version < 2:
        _from_version_1(content)
    if version < 3:
        _from_version_2(content)
    return content


def _from_version_1(content: dict[str, Any]) -> None:
    """It had no finder and no uncertain band, and its photos were resized by Pillow."""
    content["uncertain"] = {"low": 0, "high": 0}
    _part_that_sees_photos(content).update(finder=None, resampler="pillow")


def _from_version_2(content: dict[str, Any]) -> None:
    """Every 16-bit file was taken to use all its bits, so one of 12 bits was nearly black.

    A model that refused such photos gains by the present rule. One that judged them must go on seeing them as it did.
    """
    part = _part_that_sees_photos(content)
    try:
        refused_dark_photos = part["checks"]["limits"]["brightness"] >= _USUAL_LEAST_BRIGHTNESS
    except KeyError, TypeError:
        refused_dark_photos = False
    part["depth"] = None if refused_dark_photos else 16


def _part_that_sees_photos(content: dict[str, Any]) -> dict[str, Any]:
    part = content.get("chooser") if content.get("kind") == "patients" else content
    return part if isinstance(part, dict) else {}
