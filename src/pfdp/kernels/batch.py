"""One image or many: the shapes that every kernel takes and gives."""

import math
import os
from collections.abc import Callable, Collection
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from pfdp.array_types import Array, Images, Shape
from pfdp.runtime import pool


class Batch:
    """Checked images. `images` is a list of arrays or one (N, H, W, C) array, never a copy."""

    __slots__ = ("images", "kinds", "single")

    def __init__(self, images: Images) -> None:
        self.images: Array | list[Array]
        #: The distinct shapes and types, which are all that checks need to look at.
        self.kinds: Collection[tuple[Shape, np.dtype[Any]]]
        # A plain array is tested for first, and by its exact type, since that is the quickest test.
        if type(images) is not np.ndarray and isinstance(images, list | tuple):
            self.single = False
            self.images = [image if type(image) is np.ndarray else _as_array(image) for image in images]
            self.kinds = {(image.shape, image.dtype) for image in self.images}
        else:
            array = images if type(images) is np.ndarray else _as_array(images)
            shape = array.shape
            self.single = len(shape) != 4
            if self.single:
                self.images = [array]
                self.kinds = [(shape, array.dtype)]
            else:
                self.images = array
                self.kinds = [(shape[1:], array.dtype)]
        for shape, _ in self.kinds:
            if not (len(shape) == 2 or (len(shape) == 3 and 1 <= shape[2] <= 4)):
                raise ValueError(
                    f"an image is (H, W) or (H, W, C) with 1 to 4 channels, not {shape}; "
                    "a batch is a list of images or an (N, H, W, C) array"
                )

    def __len__(self) -> int:
        return len(self.images)

    def masks(self, mask: Images | None) -> Array | list[Array] | None:
        """One (H, W) mask for all images or a list with one for each, a byte a pixel, non-zero inside."""
        if mask is None:
            return None
        if not self.single and (isinstance(mask, list | tuple) or _as_array(mask).ndim > 2):
            masks = list(mask)  # type: ignore[arg-type]
            if len(masks) != len(self):
                raise ValueError(f"there are {len(masks)} masks for {len(self)} images")
            return [_as_mask(masks[index], image.shape) for index, image in enumerate(self.images)]
        checked = None
        for shape, _ in self.kinds:  # the one mask must fit them all
            checked = _as_mask(mask, shape)
        return checked

    def allocate(
        self, shape_for: Callable[[Shape], Shape], dtype: DTypeLike, make: Callable[..., Array] = np.zeros
    ) -> Array | list[Array]:
        """Room for each image's result: one stack for a batch of equal shapes, or else a list."""
        shapes = {shape_for(shape) for shape, _ in self.kinds}
        if len(shapes) == 1 and not self.single:
            return make((len(self), *shapes.pop()), dtype)
        return [make(shape_for(image.shape), dtype) for image in self.images]

    def outputs(self, results: Array | list[Array]) -> Array | list[Array]:
        """What `allocate` gave, as the core takes it: there, a stack always has four axes."""
        if isinstance(results, list) or results.ndim == 4:
            return results
        return results[..., None]

    def converted(self, convert: Callable[[Array], Array]) -> Batch:
        """A batch of `convert`'s results. It is given each image of a list, or a whole stack at once."""
        if isinstance(self.images, list):
            batch = Batch([convert(image) for image in self.images])
        else:
            batch = Batch(convert(self.images))
        batch.single = self.single
        return batch

    def call[R](self, entry: Callable[..., R], cost: float, workers: int | None, *arguments: object) -> R:
        """Run an entry of the core on the images. `cost` is roughly the nanoseconds that the largest takes."""
        return pool.call(entry, self.images, cost, workers, arguments)

    @property
    def largest(self) -> int:
        """The values in the largest image."""
        return max([math.prod(shape) for shape, _ in self.kinds], default=0)

    def unwrap(self, results: Array | list[Array]) -> Array | list[Array]:
        """The one result where one image was given, or else them all."""
        return results[0] if self.single else results


def channels_last(planes: Array | list[Array]) -> Array | list[Array]:
    """Views of (C, H, W) results, in a list or a stack, as (H, W, C)."""
    if isinstance(planes, list):
        return [result.transpose(1, 2, 0) for result in planes]
    return planes.transpose(0, 2, 3, 1)


def _as_array(image: Any) -> Array:
    if isinstance(image, str | bytes | os.PathLike):
        raise TypeError("expected an image as an array; read a file with pfdp.read_image first")
    if getattr(image, "mode", None) in ("P", "PA", "CMYK"):
        raise TypeError(f"a Pillow image of mode {image.mode} does not hold RGB; use pfdp.read_image")
    return np.asarray(image)


def _as_mask(mask: Any, shape: Shape) -> Array:
    array = _as_array(mask)
    if array.shape not in (shape[:2], (*shape[:2], 1)):
        raise ValueError(f"the mask must have the image's height and width {shape[:2]}, not {array.shape}")
    if array.dtype.kind not in "buif":
        raise TypeError(f"the mask must hold booleans or numbers, not {array.dtype}")
    if array.itemsize > 1:
        array = array != 0
    return array.view(np.uint8).reshape(shape[:2])
