"""Brings the content of an older model file to the current format, with the same answers."""

from typing import Any


def migrated(content: dict[str, Any], version: int) -> dict[str, Any]:
    return _from_version_1(content) if version == 1 else content


def _from_version_1(content: dict[str, Any]) -> dict[str, Any]:
    """It had no finder and no uncertain band, and its photos were resized by Pillow."""
    content["uncertain"] = {"low": 0, "high": 0}
    sees_photos = content.get("chooser") if content.get("kind") == "patients" else content
    if isinstance(sees_photos, dict):
        sees_photos.update(finder=None, resampler="pillow")
    return content
