"""pfdp's kernels as scikit-learn transformers, from lists of images to rows of named values."""

from collections.abc import Iterable, Sequence
from dataclasses import KW_ONLY, dataclass
from functools import partial
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pfdp import arguments
from pfdp.array_types import Array, Pair
from pfdp.features.base import Features
from pfdp.features.counts import MatchCounts, Probe
from pfdp.features.frame_colours import FrameColours
from pfdp.features.masking import painted_outside, usable_mask
from pfdp.features.segmentation.regions import ZoneColours
from pfdp.features.segmentation.sites import SiteName
from pfdp.features.texture import KazeCells, KazeStrongest, LbpCells
from pfdp.io.images import masks
from pfdp.io.images.photo import Photo
from pfdp.io.images.reading import Source
from pfdp.kernels.contrast import local_contrast
from pfdp.kernels.lbp import CodeMethod
from pfdp.kernels.match import count_matches
from pfdp.kernels.templates import Templates
from pfdp.learn.transformer_base import Pixels, Stateless


class _Measuring(Stateless):
    """A transformer from images to rows of named values."""

    def _step(self) -> Features:
        raise NotImplementedError

    def _pixels(self, step: Features) -> Pixels:
        """By default, what a model gives the step."""
        return Pixels.UINT8_GREY if step.gray else Pixels.UINT8_RGB

    def _measure(self, step: Features, photo: Photo) -> Array:
        return step(photo)

    def transform(self, X: Iterable[Source | Array]) -> Array:
        """Resize each image to `size`, and measure it.

        Parameters
        ----------
        X : iterable of images
            Paths, bytes, binary files or arrays, or a table with one column of them. An array is grey or RGB,
            and uint8 or float from 0 to 255. Of a `pfdp.Masked` image, only what lies inside the mask is measured.

        Returns
        -------
        numpy.ndarray
            (images, features), with the columns of `get_feature_names_out`; or the table that ``set_output`` asks for.

        Raises
        ------
        ValueError
            If `X` is a single image, or a parameter of the transformer is out of range.
        ImageError
            If an image cannot be read.
        Unusable
            If a mask is empty or inverted, or a `ColourTransformer` does not find its site.

        Examples
        --------
        >>> from pfdp.cli.synthetic import draw_throat
        >>> from pfdp.learn import LbpTransformer
        >>> LbpTransformer().transform([draw_throat(False, 0), draw_throat(True, 1)]).shape
        (2, 10)
        """
        step = self._step()
        rows = self._map(partial(self._measure, step), X, self._pixels(step))
        return np.reshape(rows, (len(rows), len(step.names)))

    def get_feature_names_out(self, input_features: ArrayLike | None = None) -> NDArray[np.object_]:
        """Name the columns of `transform`.

        Parameters
        ----------
        input_features : array_like, optional
            Not read.

        Returns
        -------
        numpy.ndarray
            A string for each column.

        Raises
        ------
        ValueError
            If a parameter of the transformer is out of range.

        Examples
        --------
        >>> from pfdp.learn import LbpTransformer
        >>> LbpTransformer(grid=2).get_feature_names_out()[13]
        'LBP at row 1, column 2: radius 1 code 3'
        """
        return np.array(self._step().names, object)


@dataclass(eq=False, repr=False, kw_only=True)
class KazeTransformer(_Measuring):
    """KAZE descriptors of the grey image: averaged in a grid of cells, or those of its strongest keypoints.

    Parameters
    ----------
    grid : int, default 4
        The cells along each side, from 1 to 32. Each gives 64 values.
    pooled : int, default 3
        The upright descriptors that are averaged along each side of a cell, from 1 to 8.
    point_size : float, default 4
        The size of the grid's keypoints, as in `pfdp.Keypoints`.
    strongest : int, optional
        In place of the grid, the descriptors of this many keypoints, from 1 to 4096, end to end and the strongest
        first. Zeros stand for those that an image lacks.
    size : int or (int, int), default 224
        The height and width to which each image is stretched, or one number for a square.
    workers : int, optional
        The most threads to use. By default, all usable cores.

    See Also
    --------
    pfdp.kaze

    Examples
    --------
    >>> from pfdp.cli.synthetic import draw_throat
    >>> from pfdp.learn import KazeTransformer
    >>> images = [draw_throat(False, 0), draw_throat(True, 1)]
    >>> KazeTransformer(grid=2).transform(images).shape
    (2, 256)
    >>> KazeTransformer(strongest=10).transform(images).shape
    (2, 640)
    """

    grid: int = 4
    pooled: int = 3
    point_size: float = 4
    strongest: int | None = None
    size: Pair = 224
    workers: int | None = None

    def _step(self) -> Features:
        if self.strongest is not None:
            return KazeStrongest(count=self.strongest)
        return KazeCells(grid=self.grid, pooled=self.pooled, point_size=self.point_size)

    def _pixels(self, step: Features) -> Pixels:
        return Pixels.ANY


@dataclass(eq=False, repr=False, kw_only=True)
class LbpTransformer(_Measuring):
    """Histograms of local binary patterns: each cell's share of every code.

    Parameters
    ----------
    points : int, default 8
        The neighbours on the circle around each pixel.
    radius : float or sequence of float, default 1
        The circle's radius in pixels. Each of up to 16 radii gives histograms of its own.
    method : {"uniform", "nri_uniform", "ror", "default"}, default "uniform"
        How patterns become codes, as in `pfdp.lbp`.
    grid : int, default 1
        The cells along each side, from 1 to 32.
    square : bool, default False
        Take the neighbours from a square around the pixel, as in `pfdp.lbp`.
    colour : bool, default False
        Count red, green and blue apart, in place of grey.
    root : bool, default False
        Give the square root of each share, which suits a linear classifier.
    size : int or (int, int), default 224
        The height and width to which each image is stretched, or one number for a square.
    workers : int, optional
        The most threads to use. By default, all usable cores.

    See Also
    --------
    pfdp.lbp_histogram

    Examples
    --------
    >>> from pfdp.cli.synthetic import draw_throat
    >>> from pfdp.learn import LbpTransformer
    >>> [shares] = LbpTransformer(radius=(1, 2)).transform([draw_throat(True, 0)])
    >>> len(shares), round(float(shares.sum()), 3)
    (20, 2.0)
    """

    points: int = 8
    radius: float | Sequence[float] = 1
    method: CodeMethod = "uniform"
    grid: int = 1
    square: bool = False
    colour: bool = False
    root: bool = False
    size: Pair = 224
    workers: int | None = None

    def _step(self) -> Features:
        return LbpCells(
            radii=tuple(arguments.several(self.radius, "radius")),
            points=self.points,
            method=self.method,
            grid=self.grid,
            square=self.square,
            colour=self.colour,
            root=self.root,
        )

    def _pixels(self, step: Features) -> Pixels:
        return Pixels.RGB if self.colour else Pixels.ANY


@dataclass(eq=False, repr=False)
class MatchTransformer(_Measuring):
    """For each template, the number of windows whose pixels all lie within its ranges.

    Parameters
    ----------
    templates : Templates
        Ranges of one channel, for which images are read as grey, or of three.
    window : int or (int, int), default 2
        The window's height and width, or one number for a square.
    roi : (int, int, int, int), optional
        Count only in this part of the resized image: (top, left, bottom, right), half open.
    space : {"rgb", "local-contrast"}, default "rgb"
        What the templates are ranges of: the pixels, or `pfdp.local_contrast` of them. That has half the height
        and width, and `window` and `roi` are then in its pixels.
    size : int or (int, int), default 256
        The height and width to which each image is stretched, or one number for a square.
    workers : int, optional
        The most threads to use. By default, all usable cores.

    See Also
    --------
    pfdp.count_matches

    Examples
    --------
    >>> import numpy as np, pfdp
    >>> from pfdp.learn import MatchTransformer
    >>> image = np.zeros((8, 8, 3), np.uint8)
    >>> image[:3, :4] = (200, 30, 30)
    >>> red = pfdp.Templates([[150, 0, 0]], [[255, 60, 60]])
    >>> MatchTransformer(red, size=8).transform([image]).tolist()
    [[6]]
    """

    templates: Templates
    _: KW_ONLY
    window: Pair = 2
    roi: Sequence[int] | None = None
    space: Literal["rgb", "local-contrast"] = "rgb"
    size: Pair = 256
    workers: int | None = None

    def _step(self) -> Features:
        size = arguments.pair(self.size, "size")
        window = arguments.pair(self.window, "window")
        zone = self._whole_image(*size) if self.roi is None else self.roi
        ranges = zip(self.templates.low, self.templates.high, strict=True)
        probes = [
            Probe(name=f"template {number}", low=low, high=high, window=window, zones=[zone])
            for number, (low, high) in enumerate(ranges, start=1)
        ]
        return MatchCounts(probes, size, list(self.templates.circular.items()), self.space)

    def _measure(self, step: Features, photo: Photo) -> Array:
        mask = usable_mask(photo)
        if mask is None:
            return step(photo)
        pixels = photo.pixels
        if self.space == "local-contrast":
            pixels = local_contrast(painted_outside(pixels, mask), workers=1)
            mask = masks.resized(mask, (pixels.shape[0], pixels.shape[1]), "pfdp")
        return count_matches(pixels, self.templates, window=self.window, roi=self.roi, mask=mask, workers=1)

    def _whole_image(self, height: int, width: int) -> Sequence[int]:
        if self.space == "local-contrast":
            return (0, 0, height // 2, width // 2)
        return (0, 0, height, width)


@dataclass(eq=False, repr=False, kw_only=True)
class ColourTransformer(_Measuring):
    """Lightness, redness, yellowness, hue and chroma: of a tongue or an eye, which is found first, or of any image.

    Colours are in CIE Lab and are absolute, so keep to one camera and light.

    Parameters
    ----------
    site : {"tongue", "eye", None}, default "tongue"
        A tongue gives 125 values: five percentiles of each plane in the whole, the root, the middle, the tip and
        the sides. An eye gives 5: the medians of its conjunctiva. None seeks nothing, and gives 200: five
        percentiles of each plane in eight zones of the frame.
    size : int or (int, int), default 125
        The height and width at which each image is read. A tongue or an eye is measured at 125x125 in any case.
    workers : int, optional
        The most threads to use. By default, all usable cores.

    See Also
    --------
    pfdp.segment_tongue, pfdp.segment_eye

    Examples
    --------
    >>> import numpy as np
    >>> from pfdp.learn import ColourTransformer
    >>> y, x = np.mgrid[:200, :250]
    >>> photo = np.full((200, 250, 3), (110, 80, 60), np.uint8)
    >>> photo[np.hypot(y - 95, x - 125) < 60] = (205, 110, 120)
    >>> transformer = ColourTransformer()
    >>> colours = dict(zip(transformer.get_feature_names_out(), transformer.transform([photo])[0]))
    >>> round(colours["lightness of the tip: 50%"])
    57
    """

    site: SiteName | None = "tongue"
    size: Pair = 125
    workers: int | None = None

    def _step(self) -> Features:
        return FrameColours() if self.site is None else ZoneColours(self.site)
