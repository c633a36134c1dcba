"""Colour ranges, and the ways to make them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pfdp import arguments
from pfdp.array_types import Array, ImageLike, Images
from pfdp.kernels.batch import Batch

#: Channels with a period of 256, or a mapping from each channel to its period.
type Circular = int | Iterable[int] | Mapping[int, int]


class Templates:
    """Colour ranges to match: an inclusive low and high for each template and channel.

    It has a length, and indexing it as an array gives the chosen templates.

    Parameters
    ----------
    low, high : array_like
        (T, C) whole numbers from 0 to 255, or (C,) for one template. There are 1 to 4 channels.
    margin : int or array_like, default 0
        Widens every range at both ends, by one number or by one for each channel.
    circular : int, iterable of int or mapping, optional
        The channels on which a range may wrap, so that low > high means "from low up, and from 0 to high".
        Give channel numbers for a period of 256, or a mapping such as ``{0: 180}`` for OpenCV's hue.

    Attributes
    ----------
    low, high : numpy.ndarray
        Read-only uint8 (T, C), with the margin applied.
    circular : dict
        The period of each circular channel.

    Raises
    ------
    TypeError
        If a bound or the margin is not a number.
    ValueError
        If a bound is not a whole number from 0 to 255, the shapes differ, or low is above high on a channel
        that is not circular.

    Examples
    --------
    >>> import pfdp
    >>> pfdp.Templates([150, 40, 40], [250, 90, 90], margin=10)
    Templates([[140, 30, 30]], [[255, 100, 100]])

    Red lies at both ends of OpenCV's hue.

    >>> pfdp.Templates([170, 80, 80], [3, 255, 255], margin=[5, 0, 0], circular={0: 180})
    Templates([[165, 80, 80]], [[8, 255, 255]], circular={0: 180})
    """

    __slots__ = ("circular", "high", "low")
    low: NDArray[np.uint8]
    high: NDArray[np.uint8]
    circular: dict[int, int]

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
        self.low = lows.astype(np.uint8, order="C")
        self.high = highs.astype(np.uint8, order="C")
        self.low.flags.writeable = self.high.flags.writeable = False

    @classmethod
    def from_patches(
        cls, patches: Images, *, margin: ArrayLike = 0, trim: float = 0, circular: Circular = ()
    ) -> Templates:
        """Make one template for each patch: the range of its pixels on each channel.

        Parameters
        ----------
        patches : array_like or list of array_like
            One uint8 image, or a batch of them. Their sizes may differ, but not their channels.
        margin : int or array_like, default 0
            Widens every range at both ends, by one number or by one for each channel.
        trim : float, default 0
            The percentage of the pixels, under 50, to drop at each end of a range before `margin` widens it.
        circular : int, iterable of int or mapping, optional
            The channels that wrap, as in `Templates`. On these, the range is the shortest arc that holds the pixels.

        Returns
        -------
        Templates
            In the order of the patches.

        Raises
        ------
        TypeError
            If a patch is not uint8.
        ValueError
            If there is no patch, one is empty, their channels differ, or an option is out of range.

        Examples
        --------
        >>> import numpy as np, pfdp
        >>> patch = np.array([[10, 50, 52, 54, 250]], np.uint8)
        >>> pfdp.Templates.from_patches(patch)
        Templates([[10]], [[250]])
        >>> pfdp.Templates.from_patches(patch, trim=20, margin=1)
        Templates([[49]], [[55]])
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
        if not channels:
            raise ValueError("no patches given")
        if len(channels) > 1:
            raise ValueError(f"the patches differ in channels: {channels}")
        periods = _periods(circular, channels[0])
        ranges = np.empty((len(pixels), channels[0], 2), np.int64)
        for index, patch in enumerate(pixels):
            for channel, values in enumerate(patch.T):
                ranges[index, channel] = _range(values, trim, periods.get(channel))
        return cls(ranges[..., 0], ranges[..., 1], margin=margin, circular=periods)

    @classmethod
    def from_boxes(
        cls,
        image: ImageLike,
        boxes: Iterable[Sequence[int]],
        *,
        margin: ArrayLike = 0,
        trim: float = 0,
        circular: Circular = (),
    ) -> Templates:
        """Make one template for each box on an image, as `from_patches` does.

        Parameters
        ----------
        image : array_like
            One uint8 image.
        boxes : iterable of (int, int, int, int)
            Each is (top, left, bottom, right), half open.
        margin : int or array_like, default 0
            Widens every range at both ends, by one number or by one for each channel.
        trim : float, default 0
            The percentage of the pixels, under 50, to drop at each end of a range before `margin` widens it.
        circular : int, iterable of int or mapping, optional
            The channels that wrap, as in `Templates`. On these, the range is the shortest arc that holds the pixels.

        Returns
        -------
        Templates
            In the order of the boxes.

        Raises
        ------
        TypeError
            If the image is not uint8.
        ValueError
            If `image` is a batch, there is no box, or one is empty or reaches outside the image.

        Examples
        --------
        >>> import numpy as np, pfdp
        >>> gray = np.arange(16, dtype=np.uint8).reshape(4, 4)
        >>> pfdp.Templates.from_boxes(gray, [(0, 0, 2, 2), (3, 0, 4, 4)])
        Templates([[0], [12]], [[5], [15]])
        """
        batch = Batch(image)
        if not batch.single:
            raise ValueError("boxes are cut from one image, not from a batch")
        patches = []
        for value in boxes:
            box = arguments.box(value, "box")
            arguments.require_inside(box, batch.images[0].shape, "box")
            top, left, bottom, right = box
            patches.append(batch.images[0][top:bottom, left:right])
        return cls.from_patches(patches, margin=margin, trim=trim, circular=circular)

    @property
    def channels(self) -> int:
        """The number of channels that a matched image must have.

        Examples
        --------
        >>> import pfdp
        >>> pfdp.Templates([150, 0, 0], [255, 80, 80]).channels
        3
        """
        return int(self.low.shape[1])

    def __len__(self) -> int:
        return len(self.low)

    def __getitem__(self, chosen: int | np.integer | slice | Sequence[int] | Array) -> Templates:
        index: Any = list(chosen) if isinstance(chosen, tuple) else chosen
        return Templates(self.low[index], self.high[index], circular=self.circular)

    def __iter__(self) -> Iterator[Templates]:
        return (self[index] for index in range(len(self)))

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
    is_level = (array >= 0) & (array <= 255) & (array == np.round(array))
    wrong = array[~is_level]
    if wrong.size:
        raise ValueError(f"{name} must hold whole numbers from 0 to 255, not {wrong[0]}")
    return array.astype(np.int64)


def _periods(circular: Circular, channels: int) -> dict[int, int]:
    if not isinstance(circular, Mapping):
        listed = circular if isinstance(circular, Iterable) else [circular]
        circular = dict.fromkeys(listed, 256)
    if any(isinstance(channel, bool | np.bool_) for channel in circular):
        raise TypeError("circular takes channel numbers, such as [0], not booleans")
    periods = {}
    for channel, period in circular.items():
        index = arguments.whole(channel, "a circular channel", 0, channels - 1)
        periods[index] = arguments.whole(period, "a circular channel's period", 2, 256)
    return periods


def _widen(low: Array, high: Array, margin: int, channel: int, period: int | None) -> None:
    """Check one channel's ranges, and widen them in place."""
    if period is None:
        reversed_ranges = np.flatnonzero(low > high)
        if reversed_ranges.size:
            template = reversed_ranges[0]
            raise ValueError(
                f"template {template} has low {low[template]} above high {high[template]} on channel "
                f"{channel}; if the range wraps, pass circular=[{channel}]"
            )
        low[:] = np.maximum(low - margin, 0)
        high[:] = np.minimum(high + margin, 255)
        return
    if (low >= period).any() or (high >= period).any():
        raise ValueError(f"channel {channel} has period {period}, so its bounds must be under {period}")
    full = (high - low) % period + 2 * margin >= period - 1  # the widened ends meet
    low[:] = np.where(full, 0, (low - margin) % period)
    high[:] = np.where(full, period - 1, (high + margin) % period)


def _range(values: Array, trim: float, period: int | None) -> tuple[int, int]:
    ordered = np.sort(values).astype(np.int64)
    if period is not None:  # start after the widest empty arc
        if ordered[-1] >= period:
            raise ValueError(f"a patch holds {ordered[-1]} on a circular channel of period {period}")
        gaps_before = np.diff(ordered, prepend=ordered[-1] - period)
        ordered = np.roll(ordered, -np.argmax(gaps_before))
    dropped = int(len(ordered) * trim / 100)
    return ordered[dropped], ordered[-1 - dropped]
