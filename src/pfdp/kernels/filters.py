"""The Gaussian and Frangi filters."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from pfdp import arguments
from pfdp.array_types import Images
from pfdp.kernels import values
from pfdp.runtime import isa

MAX_SIGMA = 1000


def gaussian(image: Images, sigma: float, *, border: str = "mirror", workers: int | None = None) -> Any:
    """Blur each channel with a Gaussian cut at 4 sigma. Gives float32 in the image's shape and units.

    `border` is "mirror", "reflect", "nearest" or "constant" (zeros), as in SciPy.
    """
    batch = values.numeric(image)
    sigma = arguments.number(sigma, "sigma", 0, MAX_SIGMA)
    edge = arguments.choice(border, "border", arguments.BORDERS)
    out = batch.allocate(lambda shape: shape, np.float32, np.empty)
    batch.call(isa.core.gaussian, batch.largest * _blur_cost(sigma), workers, sigma, edge, batch.each(out))
    return batch.unwrap(out)


def frangi(
    gray: Images,
    sigmas: float | Iterable[float] = (1, 3, 5, 7, 9),
    *,
    beta: float = 0.5,
    gamma: float | None = None,
    black_ridges: bool = True,
    workers: int | None = None,
) -> Any:
    """Vesselness from 0 to 1 (Frangi et al. 1998): the highest over `sigmas`, as float32 (H, W).

    `beta` sets how much blobs are discounted. `gamma`, in the image's units, is the strength of
    Hessian that counts as structure. By default it is half the largest over all scales, but at least
    4 levels of an integer image, so that rounding noise is never taken for vessels.
    """
    batch = values.gray(gray)
    scales = [arguments.number(one, "sigma", 0.1, MAX_SIGMA) for one in arguments.several(sigmas, "sigmas")]
    beta = arguments.number(beta, "beta", 1e-6, 1e6)
    gamma = 0 if gamma is None else arguments.number(gamma, "gamma", 1e-30, 1e30)
    gains = values.gains(batch)
    floors = np.where([image.dtype.kind == "u" for image in batch.images], 4, 1e-3 / gains)
    out = batch.allocate(lambda shape: shape[:2], np.float32)
    cost = batch.largest * sum(2 * _blur_cost(scale) + 1 for scale in scales)
    options = np.array(scales), gains, floors, beta, gamma, bool(black_ridges)
    batch.call(isa.core.frangi, cost, workers, *options, batch.each(out))
    return batch.unwrap(out)


def _blur_cost(sigma: float) -> float:
    return 0.2 + 0.15 * sigma
