"""The transformer from images to filtered images."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Literal, NamedTuple, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn import get_config

from pfdp import arguments
from pfdp.array_types import Array, Pair
from pfdp.features.masking import painted_outside, usable_mask
from pfdp.features.texture import grey
from pfdp.io.images.photo import Photo
from pfdp.io.images.reading import Masked, Picture, Source
from pfdp.kernels.diffusion import diffuse
from pfdp.kernels.filters import frangi, gaussian
from pfdp.learn.transformer_base import Pixels, Stateless


class _Filter(NamedTuple):
    #: From pixels and a scale to floats from 0 to 255.
    apply: Callable[[Array, float], Array]
    pixels: Pixels


def _blurred(pixels: Array, sigma: float) -> Array:
    return np.asarray(gaussian(pixels, sigma, workers=1))


def _diffused(pixels: Array, sigma: float) -> Array:
    time = sigma**2 / 2  # in which linear diffusion blurs by sigma
    return np.asarray(diffuse(grey(pixels), time, workers=1))


def _vesselness(pixels: Array, sigma: float) -> Array:
    return np.asarray(255 * frangi(grey(pixels), sigma, workers=1))


_FILTERS = {
    "gaussian": _Filter(_blurred, Pixels.RGB),
    "diffuse": _Filter(_diffused, Pixels.ANY),
    "frangi": _Filter(_vesselness, Pixels.ANY),
}


@dataclass(eq=False, repr=False)
class FilterTransformer(Stateless):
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

    @overload
    def transform(self, X: Iterable[Picture | Array]) -> list[NDArray[np.float32]]: ...
    @overload
    def transform(self, X: Iterable[Source | Array]) -> Sequence[NDArray[np.float32] | Masked]: ...
    def transform(self, X: Iterable[Source | Array]) -> Sequence[NDArray[np.float32] | Masked]:
        """Resize each image to `size`, and filter it.

        Parameters
        ----------
        X : iterable of images
            Paths, bytes, binary files or arrays, or a table with one column of them. An array is grey or RGB,
            and uint8 or float from 0 to 255.

        Returns
        -------
        list of numpy.ndarray or pfdp.Masked
            float32 from 0 to 255: (H, W, 3) for ``"gaussian"``, and otherwise (H, W). A `pfdp.Masked` image is
            filtered without what lies outside its mask, and stays masked for the next step. Where ``set_output`` asks
            for a table, they are the cells of its one column, ``"image"``.

        Raises
        ------
        ValueError
            If `X` is a single image, or a parameter of the transformer is out of range.
        ImageError
            If an image cannot be read.
        Unusable
            If a mask is empty or inverted.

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

        def filtered(photo: Photo) -> Array | Masked:
            mask = usable_mask(photo)
            image = chosen.apply(painted_outside(photo.pixels, mask), self.sigma)
            return image if photo.mask is None else Masked(image, photo.mask)

        images = self._map(filtered, X, chosen.pixels)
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


def _as_column(images: Sequence[Array | Masked]) -> NDArray[np.object_]:
    """(N, 1) cells. They are filled one by one, since NumPy would stack a list of arrays."""
    column = np.empty((len(images), 1), object)
    for row, image in enumerate(images):
        column[row, 0] = image
    return column
