"""Overlapping zones of the frame, for a subject of which nothing is known but that people put it in the middle."""

from pfdp.array_types import Box

_PARTS = 16
#: In sixteenths of each side, and saved models depend on them. They are finest near the middle, and each is its own
#: mirror image, which halves what there is to learn.
_ZONES: dict[str, list[Box]] = {
    "everywhere": [(0, 0, 16, 16)],
    "in the centre": [(3, 3, 13, 13)],
    "at the top": [(0, 2, 5, 14)],
    "at the bottom": [(11, 2, 16, 14)],
    "along the midline": [(4, 6, 12, 10)],
    "at the sides": [(4, 2, 12, 6), (4, 10, 12, 14)],
    "at the upper sides": [(4, 2, 8, 6), (4, 10, 8, 14)],
    "at the lower sides": [(8, 2, 12, 6), (8, 10, 12, 14)],
}
ZONE_NAMES = tuple(_ZONES)


def frame_zones(height: int, width: int) -> dict[str, list[Box]]:
    """The boxes of each zone in a frame of this size, by words that say where it is."""

    def scaled(top: int, left: int, bottom: int, right: int) -> Box:
        return top * height // _PARTS, left * width // _PARTS, bottom * height // _PARTS, right * width // _PARTS

    return {name: [scaled(*box) for box in boxes] for name, boxes in _ZONES.items()}
