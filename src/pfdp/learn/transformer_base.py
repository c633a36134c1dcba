"""How every transformer reads its images."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from enum import Enum, auto
from typing import Self

import cv2
import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags

from pfdp import arguments
from pfdp.array_types import Array
from pfdp.features.texture import grey
from pfdp.io.images.photo import Photo
from pfdp.io.images.reading import Masked, Source, read_photo
from pfdp.kernels.batch import Batch
from pfdp.learn.inputs import image_list
from pfdp.runtime import pool


class Pixels(Enum):
    """What a step takes. Floats run from 0 to 255, as `FilterTransformer` gives them."""

    #: Grey or RGB, and uint8 or float, as the image comes.
    ANY = auto()
    #: RGB, and uint8 or float as the image comes.
    RGB = auto()
    UINT8_RGB = auto()
    UINT8_GREY = auto()


def _read(image: Source | Array, size: tuple[int, int], wanted: Pixels) -> Photo:
    if isinstance(image, Masked) and isinstance(image.image, np.ndarray):
        # The array is read as it would be alone. A blank of its shape stands for it while the mask is read.
        photo = _read(image.image, size, wanted)
        blank = np.zeros(photo.original, np.uint8)
        return replace(photo, mask=read_photo(Masked(blank, image.mask), size, gray=True).mask)
    if isinstance(image, np.ndarray) and image.dtype.kind == "f":
        if wanted in (Pixels.ANY, Pixels.RGB):
            return _read_floats(image, size, wanted)
        image = np.rint(image.clip(0, 255)).astype(np.uint8)
    stays_grey = wanted is Pixels.ANY and isinstance(image, np.ndarray) and image.ndim == 2
    return read_photo(image, size, gray=stays_grey or wanted is Pixels.UINT8_GREY)


def _read_floats(image: Array, size: tuple[int, int], wanted: Pixels) -> Photo:
    [(shape, _)] = Batch([image]).kinds  # it refuses an array that is no image
    height, width = size
    pixels: Array = cv2.resize(image.astype(np.float32), (width, height), interpolation=cv2.INTER_AREA)
    if pixels.ndim == 3 and pixels.shape[2] in (3, 4):
        pixels = pixels[..., :3]
    elif wanted is Pixels.RGB:
        pixels = np.dstack([grey(pixels)] * 3)
    else:
        pixels = grey(pixels)
    return Photo(pixels, (shape[0], shape[1]))


@dataclass(eq=False, repr=False)
class Stateless(TransformerMixin, BaseEstimator):  # type: ignore[misc]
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

    def _map[T](self, function: Callable[[Photo], T], images: Iterable[Source | Array], wanted: Pixels) -> list[T]:
        size = arguments.pair(self.size, "size")
        threads = pool.thread_count(self.workers)
        return list(pool.stream(lambda image: function(_read(image, size, wanted)), image_list(images), threads))
