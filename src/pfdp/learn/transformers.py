"""pfdp's kernels as scikit-learn transformers, on lists of images: paths, bytes or arrays."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import KW_ONLY, dataclass
from enum import Enum, auto
from typing import Literal, NamedTuple, Self

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn import get_config
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags

from pfdp import arguments
from pfdp.array_types import Array, Pair
from pfdp.features.base import Features
from pfdp.features.counts import MatchCounts, Probe
from pfdp.features.segmentation.regions import ZoneColours
from pfdp.features.segmentation.sites import SiteName
from pfdp.features.texture import KazeCells, KazeStrongest, LbpCells, grey
from pfdp.io.images.photo import Photo
from pfdp.io.images.reading import Source, read_photo
from pfdp.kernels.batch import Batch
from pfdp.kernels.diffusion import diffuse
from pfdp.kernels.filters import frangi, gaussian
from pfdp.kernels.lbp import CodeMethod
from pfdp.kernels.templates import Templates
from pfdp.learn.inputs import image_list
from pfdp.runtime import pool


class _Pixels(Enum):
    """What a step takes. Floats run from 0 to 255, as `FilterTransformer` gives them."""

    #: Grey or RGB, and uint8 or float, as the image comes.
    ANY = auto()
    #: RGB, and uint8 or float as the image comes.
    RGB = auto()
    UINT8_RGB = auto()
    UINT8_GREY = auto()


def _read(image: Source | Array, size: tuple[int, int], wanted: _Pixels) -> Photo:
    if isinstance(image, np.ndarray) and image.dtype.kind == "f":
        if wanted in (_Pixels.ANY, _Pixels.RGB):
            return _read_floats(image, size, wanted)
        image = np.rint(image.clip(0, 255)).astype(np.uint8)
    stays_grey = wanted is _Pixels.ANY and isinstance(image, np.ndarray) and image.ndim == 2
    return read_photo(image, size, gray=stays_grey or wanted is _Pixels.UINT8_GREY)


def _read_floats(image: Array, size: tuple[int, int], wanted: _Pixels) -> Photo:
    [(shape, _)] = Batch([image]).kinds  # it refuses an array that is no image
    height, width = size
    pixels: Array = cv2.resize(image.astype(np.float32), (width, height), interpolation=cv2.INTER_AREA)
    if pixels.ndim == 3 and pixels.shape[2] in (3, 4):
        pixels = pixels[..., :3]
    elif wanted is _Pixels.RGB:
        pixels = np.dstack([grey(pixels)] * 3)
    else:
        pixels = grey(pixels)
    return Photo(pixels, (shape[0], shape[1]))


@dataclass(eq=False, repr=False)
class _Stateless(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """A transformer that learns nothing. Each subclass has the fields `size` and `workers`."""

    def fit(self, X: Iterable[Source | Array], y: ArrayLike | None = None) -> Self:
        """Do nothing: there is nothing to learn, and `transform` works without it.

        Parameters
        ----------
        X : iterable of images
            Not read.
        y : array_like, optional
            Not read.

        Returns
        -------
        self
            The transformer.

        Examples
        --------
        >>> from pfdp.learn import LbpTransformer
        >>> LbpTransformer(grid=2).fit([])
        LbpTransformer(grid=2)
        """
        return self

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.requires_fit = False
        return tags

    def _map(
        self, function: Callable[[Photo], Array], images: Iterable[Source | Array], wanted: _Pixels
    ) -> list[Array]:
        size = arguments.pair(self.size, "size")
        threads = pool.thread_count(self.workers)
        return list(pool.stream(lambda image: function(_read(image, size, wanted)), image_list(images), threads))


class _Measuring(_Stateless):
    """A transformer from images to rows of named values."""

    def _step(self) -> Features:
        raise NotImplementedError

    def _pixels(self, step: Features) -> _Pixels:
        """By default, what a model gives the step."""
        return _Pixels.UINT8_GREY if step.gray else _Pixels.UINT8_RGB

    def transform(self, X: Iterable[Source | Array]) -> Array:
        """Resize each image to `size`, and measure it.

        Parameters
        ----------
        X : iterable of images
            Paths, bytes, binary files or arrays, or a table with one column of them. An array is grey or RGB,
            and uint8 or float from 0 to 255.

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
            If a `ColourTransformer` does not find its site.

        Examples
        --------
        >>> from pfdp.cli.synthetic import draw_throat
        >>> from pfdp.learn import LbpTransformer
        >>> LbpTransformer().transform([draw_throat(False, 0), draw_throat(True, 1)]).shape
        (2, 10)
        """
        step = self._step()
        rows = self._map(step, X, self._pixels(step))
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

    def _pixels(self, step: Features) -> _Pixels:
        return _Pixels.ANY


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

    def _pixels(self, step: Features) -> _Pixels:
        return _Pixels.RGB if self.colour else _Pixels.ANY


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

    def _whole_image(self, height: int, width: int) -> Sequence[int]:
        if self.space == "local-contrast":
            return (0, 0, height // 2, width // 2)
        return (0, 0, height, width)


@dataclass(eq=False, repr=False, kw_only=True)
class ColourTransformer(_Measuring):
    """The lightness, redness, yellowness, hue and chroma of a tongue or an eye, which is found first.

    Colours are in CIE Lab and are absolute, so keep to one camera and light.

    Parameters
    ----------
    site : {"tongue", "eye"}, default "tongue"
        A tongue gives 125 values: five percentiles of each plane in the whole, the root, the middle, the tip and
        the sides. An eye gives 5: the medians of its conjunctiva.
    size : int or (int, int), default 125
        The height and width at which each image is read. It is measured at 125x125 in any case.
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

    site: SiteName = "tongue"
    size: Pair = 125
    workers: int | None = None

    def _step(self) -> Features:
        return ZoneColours(self.site)


class _Filter(NamedTuple):
    #: From pixels and a scale to floats from 0 to 255.
    apply: Callable[[Array, float], Array]
    pixels: _Pixels


def _blurred(pixels: Array, sigma: float) -> Array:
    return np.asarray(gaussian(pixels, sigma, workers=1))


def _diffused(pixels: Array, sigma: float) -> Array:
    time = sigma**2 / 2  # in which linear diffusion blurs by sigma
    return np.asarray(diffuse(grey(pixels), time, workers=1))


def _vesselness(pixels: Array, sigma: float) -> Array:
    return np.asarray(255 * frangi(grey(pixels), sigma, workers=1))


_FILTERS = {
    "gaussian": _Filter(_blurred, _Pixels.RGB),
    "diffuse": _Filter(_diffused, _Pixels.ANY),
    "frangi": _Filter(_vesselness, _Pixels.ANY),
}


@dataclass(eq=False, repr=False)
class FilterTransformer(_Stateless):
    """Images to filtered images, as a step before another of pfdp's transformers.

    Parameters
    ----------
    kind : {"gaussian", "diffuse", "frangi"}, default "gaussian"
        A blur of the RGB image; or, of the grey image, a blur that keeps edges or a map of ridges.
    sigma : float, default 1
        The filter's scale in pixels. Diffusion runs for a time of ``sigma**2 / 2``.
    size : int or (int, int), default 224
        The height and width to which each image is first stretched, or one number for a square.
    workers : int, optional
        The most threads to use. By default, all usable cores.

    See Also
    --------
    pfdp.gaussian, pfdp.diffuse, pfdp.frangi

    Examples
    --------
    >>> from sklearn.pipeline import make_pipeline
    >>> from pfdp.cli.synthetic import draw_throat
    >>> from pfdp.learn import FilterTransformer, LbpTransformer
    >>> pipeline = make_pipeline(FilterTransformer("diffuse", sigma=2), LbpTransformer())
    >>> pipeline.fit_transform([draw_throat(True, 0)]).shape
    (1, 10)
    """

    kind: Literal["gaussian", "diffuse", "frangi"] = "gaussian"
    _: KW_ONLY
    sigma: float = 1
    size: Pair = 224
    workers: int | None = None

    def transform(self, X: Iterable[Source | Array]) -> list[NDArray[np.float32]]:
        """Resize each image to `size`, and filter it.

        Parameters
        ----------
        X : iterable of images
            Paths, bytes, binary files or arrays, or a table with one column of them. An array is grey or RGB,
            and uint8 or float from 0 to 255.

        Returns
        -------
        list of numpy.ndarray
            float32 from 0 to 255: (H, W, 3) for ``"gaussian"``, and otherwise (H, W). Where ``set_output`` asks for
            a table, they are the cells of its one column, ``"image"``.

        Raises
        ------
        ValueError
            If `X` is a single image, or a parameter of the transformer is out of range.
        ImageError
            If an image cannot be read.

        Examples
        --------
        >>> from pfdp.cli.synthetic import draw_throat
        >>> from pfdp.learn import FilterTransformer
        >>> [ridges] = FilterTransformer("frangi", size=64).transform([draw_throat(True, 0)])
        >>> ridges.shape, ridges.dtype.name
        ((64, 64), 'float32')
        """
        arguments.choice(self.kind, "kind", list(_FILTERS))
        chosen = _FILTERS[self.kind]
        images = self._map(lambda photo: chosen.apply(photo.pixels, self.sigma), X, chosen.pixels)
        if self._gives_table():
            return _as_column(images)  # type: ignore[return-value]  # scikit-learn turns it into the table
        return images

    def _gives_table(self) -> bool:
        """scikit-learn has no public way to ask. What `set_output` stored comes before the global setting."""
        stored = getattr(self, "_sklearn_output_config", {})
        container: str = stored.get("transform", get_config()["transform_output"])
        return container != "default"

    def get_feature_names_out(self, input_features: ArrayLike | None = None) -> NDArray[np.object_]:
        """Name the one column that `transform` gives as a table.

        Parameters
        ----------
        input_features : array_like, optional
            Not read.

        Returns
        -------
        numpy.ndarray
            The string ``"image"``.

        Examples
        --------
        >>> from pfdp.learn import FilterTransformer
        >>> FilterTransformer().get_feature_names_out().tolist()
        ['image']
        """
        return np.array(["image"], object)


def _as_column(images: Sequence[Array]) -> NDArray[np.object_]:
    """(N, 1) cells. They are filled one by one, since NumPy would stack a list of arrays."""
    column = np.empty((len(images), 1), object)
    for row, image in enumerate(images):
        column[row, 0] = image
    return column
