"""pfdp's kernels as scikit-learn transformers, on lists of images: paths, bytes or arrays."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import KW_ONLY, dataclass
from typing import Any, Self

import cv2
import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin

from pfdp import arguments
from pfdp.array_types import Array, Pair
from pfdp.features.base import Features
from pfdp.features.counts import MatchCounts, Probe
from pfdp.features.segmentation.regions import ZoneColours
from pfdp.features.texture import KazeCells, KazeStrongest, LbpCells, grey
from pfdp.io.images.photo import Photo
from pfdp.io.images.reading import Source, read_photo
from pfdp.kernels.batch import Batch
from pfdp.kernels.diffusion import diffuse
from pfdp.kernels.filters import frangi, gaussian
from pfdp.kernels.templates import Templates
from pfdp.learn.recipe import image_list
from pfdp.runtime import pool


@dataclass(eq=False, repr=False)
class _Stateless(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Images are resized to `size`. Float arrays, as `FilterTransformer` gives them, run from 0 to 255."""

    def fit(self, X: Iterable[Source], y: Any = None) -> Self:
        return self

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.requires_fit = False
        return tags

    def _each(
        self, function: Callable[[Photo], Array], images: Iterable[Source], gray: bool, colour: bool, floats: bool
    ) -> list[Array]:
        """The last three are as in `Features`."""
        size = arguments.pair(self.size, "size")

        def read(image: Any) -> Photo:
            if isinstance(image, np.ndarray) and image.dtype.kind == "f":
                if floats:
                    return _float_photo(image, size, colour)
                image = np.rint(image.clip(0, 255)).astype(np.uint8)
            return read_photo(image, size, gray=gray or (not colour and getattr(image, "ndim", 3) == 2))

        threads = pool.thread_count(self.workers)
        return list(pool.stream(lambda image: function(read(image)), image_list(images), threads))


def _float_photo(image: Array, size: tuple[int, int], colour: bool) -> Photo:
    [(shape, _)] = Batch([image]).kinds
    pixels = cv2.resize(image.astype(np.float32), size[::-1], interpolation=cv2.INTER_AREA)
    if pixels.shape[2:] in ((3,), (4,)):
        return Photo(pixels[..., :3], shape[:2])  # type: ignore[arg-type]
    return Photo(np.dstack([grey(pixels)] * 3) if colour else grey(pixels), shape[:2])  # type: ignore[arg-type]


class _Measuring(_Stateless):
    def _step(self) -> Features:
        raise NotImplementedError

    def transform(self, X: Iterable[Source]) -> Array:
        step = self._step()
        rows = self._each(step, X, step.gray, step.colour, step.floats)
        return np.reshape(rows, (len(rows), len(step.names)))

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        return np.array(self._step().names, object)


@dataclass(eq=False, repr=False, kw_only=True)
class KazeTransformer(_Measuring):
    """Dense descriptors pooled in a grid of cells or, with `strongest`, those of that many keypoints."""

    grid: int = 4
    pooled: int = 3
    point_size: float = 4
    strongest: int | None = None
    size: Pair = 224
    workers: int | None = None

    def _step(self) -> Features:
        return (
            KazeCells(self.grid, self.pooled, self.point_size)
            if self.strongest is None
            else KazeStrongest(self.strongest)
        )


@dataclass(eq=False, repr=False, kw_only=True)
class LbpTransformer(_Measuring):
    """Each cell's share of every LBP code, or with `root` its square root."""

    points: int = 8
    radius: float | tuple[float, ...] = 1
    method: str = "uniform"
    grid: int = 1
    square: bool = False
    colour: bool = False
    root: bool = False
    size: Pair = 224
    workers: int | None = None

    def _step(self) -> Features:
        radii = tuple(arguments.several(self.radius, "radius"))
        return LbpCells(radii, self.points, self.method, self.grid, self.square, self.colour, self.root)


@dataclass(eq=False, repr=False)
class MatchTransformer(_Measuring):
    """Match counts of RGB templates, or with `space="local-contrast"` of templates on `local_contrast`."""

    templates: Templates
    _: KW_ONLY
    window: Pair = 2
    roi: tuple[int, int, int, int] | None = None
    space: str = "rgb"
    size: Pair = 256
    workers: int | None = None

    def _step(self) -> Features:
        size, window = arguments.pair(self.size, "size"), arguments.pair(self.window, "window")
        zone = (0, 0, *(side >> (self.space != "rgb") for side in size)) if self.roi is None else self.roi
        bounds = enumerate(zip(self.templates.low, self.templates.high, strict=True), 1)
        probes = [Probe(f"template {number}", low, high, window, [zone]) for number, (low, high) in bounds]
        return MatchCounts(probes, size, list(self.templates.circular.items()), self.space)


@dataclass(eq=False, repr=False, kw_only=True)
class ColourTransformer(_Measuring):
    """Lab percentiles in the zones of a "tongue" or an "eye", which is found first."""

    site: str = "tongue"
    size: Pair = 125
    workers: int | None = None

    def _step(self) -> Features:
        return ZoneColours(self.site)


@dataclass(eq=False, repr=False)
class FilterTransformer(_Stateless):
    """Images to images: "gaussian", or in grey "diffuse" or "frangi", at the scale `sigma`."""

    kind: str = "gaussian"
    _: KW_ONLY
    sigma: float = 1
    size: Pair = 224
    workers: int | None = None

    def transform(self, X: Iterable[Source]) -> list[Array]:
        filters = {
            "gaussian": lambda photo: gaussian(photo.pixels, self.sigma, workers=1),
            "diffuse": lambda photo: diffuse(grey(photo.pixels), self.sigma**2 / 2, workers=1),
            "frangi": lambda photo: 255 * frangi(grey(photo.pixels), self.sigma, workers=1),
        }
        arguments.choice(self.kind, "kind", list(filters))
        return self._each(filters[self.kind], X, gray=False, colour=self.kind == "gaussian", floats=True)

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        return np.array(["image"], object)
