"""The Gaussian and Frangi filters."""

from collections.abc import Iterable, Sequence
from typing import overload

import numpy as np
from numpy.typing import NDArray

from pfdp import arguments
from pfdp.arguments import Border
from pfdp.array_types import ImageLike, Images
from pfdp.kernels import values
from pfdp.runtime import isa

#: Time and working memory grow with sigma, so a mistaken one is refused.
MAX_SIGMA = 1000
#: Frangi's filter multiplies the Hessian by sigma squared, so a sigma near 0 leaves nothing to score.
_MIN_RIDGE_SIGMA = 0.1
#: Within these, 1 / beta squared stays far inside float32's range.
_MIN_BETA, _MAX_BETA = 1e-6, 1e6
#: The least automatic gamma, so that rounding noise is never taken for vessels: in levels of an integer image,
#: and as a share of a float image's range.
_INTEGER_GAMMA_FLOOR = 4
_FLOAT_GAMMA_FLOOR = 1e-3
#: Nanoseconds for each value, roughly: of any blur, for each unit of its sigma, and of scoring one scale.
_BLUR_COST, _SIGMA_COST, _RIDGE_COST = 0.2, 0.15, 1


@overload
def gaussian(
    image: ImageLike, sigma: float, *, border: Border = "mirror", workers: int | None = None
) -> NDArray[np.float32]: ...
@overload
def gaussian(
    image: Sequence[ImageLike], sigma: float, *, border: Border = "mirror", workers: int | None = None
) -> NDArray[np.float32] | list[NDArray[np.float32]]: ...
def gaussian(
    image: Images, sigma: float, *, border: Border = "mirror", workers: int | None = None
) -> NDArray[np.float32] | list[NDArray[np.float32]]:
    """Blur each channel with a Gaussian that is cut at 4 sigma.

    Parameters
    ----------
    image : array_like
        (H, W) or (H, W, C) of any real dtype, or a batch: a list of such images or an (N, H, W, C) array.
        A NaN spreads as far as the kernel reaches.
    sigma : float
        The standard deviation in pixels, from 0 to 1000.
    border : {"mirror", "reflect", "nearest", "constant"}, default "mirror"
        What lies left of ``a b c``, as in SciPy: ``c b``, ``b a``, ``a a`` or zeros.
    workers : int, optional
        The most threads to use. By default, all usable cores.

    Returns
    -------
    numpy.ndarray or list of numpy.ndarray
        float32 in the image's shape and units. A batch is stacked, or is a list if its shapes differ.

    Raises
    ------
    TypeError
        If the image does not hold real numbers, or an option has the wrong type.
    ValueError
        If the array has no image's shape, or an option is out of range.

    Examples
    --------
    >>> import numpy as np, pfdp
    >>> step = np.array([[0, 0, 0, 100, 100, 100]], np.uint8)
    >>> pfdp.gaussian(step, sigma=1).round().tolist()
    [[1.0, 6.0, 30.0, 70.0, 94.0, 99.0]]
    """
    batch = values.numeric(image)
    sigma = arguments.number(sigma, "sigma", 0, MAX_SIGMA)
    border_code = arguments.choice(border, "border", arguments.BORDERS)
    out = batch.allocate(lambda shape: shape, np.float32, np.empty)
    cost = batch.largest * _blur_cost(sigma)
    batch.call(isa.core.gaussian, cost, workers, sigma, border_code, batch.outputs(out))
    return batch.unwrap(out)


@overload
def frangi(
    gray: ImageLike,
    sigmas: float | Iterable[float] = (1, 3, 5, 7, 9),
    *,
    beta: float = 0.5,
    gamma: float | None = None,
    black_ridges: bool = True,
    workers: int | None = None,
) -> NDArray[np.float32]: ...
@overload
def frangi(
    gray: Sequence[ImageLike],
    sigmas: float | Iterable[float] = (1, 3, 5, 7, 9),
    *,
    beta: float = 0.5,
    gamma: float | None = None,
    black_ridges: bool = True,
    workers: int | None = None,
) -> NDArray[np.float32] | list[NDArray[np.float32]]: ...
def frangi(
    gray: Images,
    sigmas: float | Iterable[float] = (1, 3, 5, 7, 9),
    *,
    beta: float = 0.5,
    gamma: float | None = None,
    black_ridges: bool = True,
    workers: int | None = None,
) -> NDArray[np.float32] | list[NDArray[np.float32]]:
    """Score each pixel for how much it looks like part of a vessel or another ridge.

    Parameters
    ----------
    gray : array_like
        (H, W) of any real dtype, or a batch: a list of images or an (N, H, W, C) array. RGB is turned to grey.
    sigmas : float or iterable of float, default (1, 3, 5, 7, 9)
        The scales to try, in pixels, each from 0.1 to 1000. The highest score among them is kept.
    beta : float, default 0.5
        How much blobs are discounted: the smaller, the more.
    gamma : float, optional
        The strength of Hessian that counts as structure, in the image's units. By default it is half the largest
        over all scales, but at least 4 levels of an integer image. Fix it to compare images; that is also faster.
    black_ridges : bool, default True
        Whether to find dark lines on a lighter ground, or else light ones on a darker.
    workers : int, optional
        The most threads to use. By default, all usable cores.

    Returns
    -------
    numpy.ndarray or list of numpy.ndarray
        float32 (H, W), from 0 to 1. A batch is stacked, or is a list if its shapes differ.

    Raises
    ------
    TypeError
        If the image does not hold real numbers, or an option has the wrong type.
    ValueError
        If the image holds NaN or infinity, `sigmas` is empty, or an option is out of range.

    References
    ----------
    .. [1] Frangi et al. 1998.

    Examples
    --------
    >>> import numpy as np, pfdp
    >>> gray = np.full((40, 40), 200, np.uint8)
    >>> gray[:, 19:22] = 80  # a dark line
    >>> vesselness = pfdp.frangi(gray, sigmas=(1, 2))
    >>> int(vesselness[20].argmax()), float(vesselness[20, 0])
    (20, 0.0)
    """
    batch = values.gray(gray)
    listed = arguments.several(sigmas, "sigmas")
    scales = [arguments.number(sigma, "sigma", _MIN_RIDGE_SIGMA, MAX_SIGMA) for sigma in listed]
    beta = arguments.number(beta, "beta", _MIN_BETA, _MAX_BETA)
    # The core takes 0 for automatic.
    gamma = 0 if gamma is None else arguments.number(gamma, "gamma", values.MIN_POSITIVE, values.MAX_VALUE)
    gains = values.gains(batch)
    is_integer = [image.dtype.kind == "u" for image in batch.images]
    gamma_floors = np.where(is_integer, _INTEGER_GAMMA_FLOOR, _FLOAT_GAMMA_FLOOR / gains)
    out = batch.allocate(lambda shape: shape[:2], np.float32)
    # An automatic gamma blurs each scale twice.
    cost = batch.largest * sum(2 * _blur_cost(scale) + _RIDGE_COST for scale in scales)
    options = (np.array(scales), gains, gamma_floors, beta, gamma, bool(black_ridges))
    batch.call(isa.core.frangi, cost, workers, *options, batch.outputs(out))
    return batch.unwrap(out)


def _blur_cost(sigma: float) -> float:
    return _BLUR_COST + _SIGMA_COST * sigma
