"""Colour ranges, and the ways to make them."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pfdp import arguments
from pfdp.array_types import Array, Images
from pfdp.kernels.batch import Batch

Circular: TypeAlias = int | Iterable[int] | Mapping[int, int]


class Templates:
    """An inclusive low and high for each template and channel.

    `low` and `high` are (T, C) whole numbers from 0 to 255, or (C,) for one template.
    `margin` widens every range at both ends, by one number or by one for each channel.
    `circular` names the channels on which a range may wrap, so that low > high means "from low up,
    and from 0 to high". Give channel numbers for a period of 256, or a mapping such as `{0: 180}`
    for OpenCV's hue.
    """

    __slots__ = ("circular", "high", "low")
    low: NDArray[np.uint8]
    high: NDArray[np.uint8]

    def __init__(self, low: ArrayLike, high: ArrayLike, *, margin: ArrayLike = 0, circular: Circular = ()) -> None:
        lows, highs = np.atleast_2d(_levels(low, "low"), _levels(high, "high"))
        if lows.shape != highs.shape or lows.ndim != 2 or not 1 <= lows.shape[1] <= 4:
            raise ValueError(
                f"low and high must both be (templates, 1 to 4 channels), not {lows.shape} and {highs.shape}"
            )
        margins = _levels(margin, "margin")
        if margins.shape not in ((), lows.shape[1:]):
            raise ValueError(f"margin must be one number or one for each channel, not {margin!r}")
        self.circular = _periods(circular, lows.shape[1])
        for channel, width in enumerate(np.broadcast_to(margins, lows.shape[1:])):
            _widen(lows[:, channel], highs[:, channel], width, channel, self.circular.get(channel))
        self.low, self.high = lows.astype(np.uint8, order="C"), highs.astype(np.uint8, order="C")
        self.low.flags.writeable = self.high.flags.writeable = False

    @classmethod
    def from_patches(
        cls, patches: Images, *, margin: ArrayLike = 0, trim: float = 0, circular: Circular = ()
    ) -> Templates:
        """One template for each uint8 patch: the range of its pixels on each channel.

        `trim` drops that percentage of the pixels at each end of a range, before `margin` widens it.
        On a circular channel the range is the shortest arc that holds the pixels.
        """
        batch = Batch(patches)
        if not 0 <= trim < 50:
            raise ValueError(f"trim is a percentage from 0 to under 50, not {trim}")
        for shape, dtype in batch.kinds:
            if dtype != np.uint8:
                raise TypeError(f"patches must be uint8, not {dtype}")
            if 0 in shape:
                raise ValueError(f"a patch of shape {shape} has no pixels")
        pixels = [patch.reshape(patch.shape[0] * patch.shape[1], -1) for patch in batch.images]
        channels = sorted({patch.shape[1] for patch in pixels})
        if len(channels) != 1:
            raise ValueError(f"the patches differ in channels: {channels}" if pixels else "no patches given")
        periods = _periods(circular, channels[0])
        ranges = np.array(
            [[_range(values, trim, periods.get(c)) for c, values in enumerate(patch.T)] for patch in pixels]
        )
        return cls(ranges[..., 0], ranges[..., 1], margin=margin, circular=periods)

    @classmethod
    def from_boxes(
        cls,
        image: ArrayLike,
        boxes: Iterable[Sequence[int]],
        *,
        margin: ArrayLike = 0,
        trim: float = 0,
        circular: Circular = (),
    ) -> Templates:
        """One template for each (top, left, bottom, right) box on an image, as in `from_patches`."""
        batch = Batch(image)
        if not batch.single:
            raise ValueError("boxes are cut from one image, not from a batch")
        patches = []
        for value in boxes:
            top, left, bottom, right = box = arguments.box(value, "box")
            arguments.require_inside(box, batch.images[0].shape, "box")
            patches.append(batch.images[0][top:bottom, left:right])
        return cls.from_patches(patches, margin=margin, trim=trim, circular=circular)

    @property
    def channels(self) -> int:
        return int(self.low.shape[1])

    def __len__(self) -> int:
        return len(self.low)

    def __getitem__(self, chosen: int | slice | Sequence[int] | Array) -> Templates:
        index: Any = list(chosen) if isinstance(chosen, tuple) else chosen
        return Templates(self.low[index], self.high[index], circular=self.circular)

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Templates)
            and np.array_equal(self.low, other.low)
            and np.array_equal(self.high, other.high)
            and self.circular == other.circular
        )

    def __repr__(self) -> str:
        circular = f", circular={self.circular}" if self.circular else ""
        return f"Templates({self.low.tolist()}, {self.high.tolist()}{circular})"


def _levels(values: ArrayLike, name: str) -> Array:
    array = np.asarray(values)
    if array.dtype.kind not in "uif":
        raise TypeError(f"{name} must hold numbers, not {array.dtype}")
    wrong = array[~((array >= 0) & (array <= 255) & (array == np.round(array)))]
    if wrong.size:
        raise ValueError(f"{name} must hold whole numbers from 0 to 255, not {wrong[0]}")
    return array.astype(np.int64)


def _periods(circular: Circular, channels: int) -> dict[int, int]:
    if not isinstance(circular, Mapping):
        circular = dict.fromkeys(circular if isinstance(circular, Iterable) else [circular], 256)
    if any(isinstance(channel, bool | np.bool_) for channel in circular):
        raise TypeError("circular takes channel numbers, such as [0], not booleans")
    return {
        arguments.whole(channel, "a circular channel", 0, channels - 1): arguments.whole(
            period, "a circular channel's period", 2, 256
        )
        for channel, period in circular.items()
    }


def _widen(low: Array, high: Array, margin: int, channel: int, period: int | None) -> None:
    """Check one channel's ranges, and widen them in place."""
    if period is None:
        for template in np.flatnonzero(low > high)[:1]:
            raise ValueError(
                f"template {template} has low {low[template]} above high {high[template]} on channel "
                f"{channel}; if the range wraps, pass circular=[{channel}]"
            )
        low[:], high[:] = np.maximum(low - margin, 0), np.minimum(high + margin, 255)
        return
    if (low >= period).any() or (high >= period).any():
        raise ValueError(f"channel {channel} has period {period}, so its bounds must be under {period}")
    full = (high - low) % period + 2 * margin >= period - 1
    low[:] = np.where(full, 0, (low - margin) % period)
    high[:] = np.where(full, period - 1, (high + margin) % period)


def _range(values: Array, trim: float, period: int | None) -> tuple[int, int]:
    ordered = np.sort(values).astype(np.int64)
    if period is not None:  # start after the widest empty arc
        if ordered[-1] >= period:
            raise ValueError(f"a patch holds {ordered[-1]} on a circular channel of period {period}")
        ordered = np.roll(ordered, -np.argmax(np.diff(ordered, prepend=ordered[-1] - period)))
    dropped = int(len(ordered) * trim / 100)
    return ordered[dropped], ordered[-1 - dropped]
