"""The core's C functions, for callers in Numba or C."""

import ctypes
from collections.abc import Callable
from ctypes import c_double, c_int, c_ssize_t, c_void_p
from typing import Any, Literal

from pfdp.runtime import isa

type EntryName = Literal["match_windows", "lbp_codes", "gaussian_filter"]

#: The parameters of each `cdef api` function, in order.
_PARAMETERS: dict[EntryName, dict[str, Any]] = {
    "match_windows": {
        "image": c_void_p,
        "mask": c_void_p,
        "low": c_void_p,
        "high": c_void_p,
        "templates": c_ssize_t,
        "height": c_ssize_t,
        "width": c_ssize_t,
        "next_image": c_void_p,
        "counts": c_void_p,
        "found": c_void_p,
    },
    "lbp_codes": {
        "queue": c_void_p,
        "image": c_void_p,
        "offsets": c_void_p,
        "points": c_int,
        "method": c_int,
        "border": c_int,
        "out": c_void_p,
    },
    "gaussian_filter": {"queue": c_void_p, "image": c_void_p, "sigma": c_double, "border": c_int, "out": c_void_p},
}


def c_entry(name: EntryName) -> Callable[..., int]:
    """Get a C function of the compiled core, which Numba can call without the GIL.

    The function checks none of its arguments: a wrong size corrupts memory. It takes an image as the address of
    eight pointer-sized integers: the pixels' address, the rows, columns and channels, their three strides in bytes,
    and the item size. Item sizes 1, 2, 4 and 8 stand for uint8, uint16, float32 and float64.

    Parameters
    ----------
    name : {"match_windows", "lbp_codes", "gaussian_filter"}
        Which function. These are its arguments, where 0 stands for none:

        - "match_windows": image, mask, low, high (contiguous uint8), templates, window height, window width, 0,
          int64 counts to add to, map.
        - "lbp_codes": 0, image, samples (float64 pairs), points, method, border, output with contiguous rows.
        - "gaussian_filter": 0, image, sigma, border, contiguous float32 output.

        Methods and borders count from 0, in the order in which `lbp` lists them.

    Returns
    -------
    callable
        A `ctypes` function for the instruction set in use. It returns 0, or -1 if memory ran out.

    Raises
    ------
    ValueError
        If there is no such entry.

    Examples
    --------
    >>> import numpy as np, pfdp
    >>> image = np.full((4, 6, 1), 7, np.uint8)
    >>> view = np.array([image.ctypes.data, *image.shape, *image.strides, image.itemsize], np.intp)
    >>> blurred = np.empty(image.shape, np.float32)
    >>> pfdp.c_entry("gaussian_filter")(0, view.ctypes, 1.5, 0, blurred.ctypes)
    0
    >>> np.allclose(blurred, 7)
    True
    """
    if name not in _PARAMETERS:
        raise ValueError(f"the C entries are {', '.join(_PARAMETERS)}, not {name!r}")
    capsule = isa.core.__pyx_capi__[name]
    prototype = ctypes.CFUNCTYPE(c_int, *_PARAMETERS[name].values())
    return prototype(_address_in(capsule))


def _address_in(capsule: object) -> int:
    """With prototypes of our own, since those on `ctypes.pythonapi` are shared with every other package."""
    get_name = ctypes.PYFUNCTYPE(ctypes.c_char_p, ctypes.py_object)
    get_pointer = ctypes.PYFUNCTYPE(c_void_p, ctypes.py_object, ctypes.c_char_p)
    name = get_name(("PyCapsule_GetName", ctypes.pythonapi))(capsule)
    address: int = get_pointer(("PyCapsule_GetPointer", ctypes.pythonapi))(capsule, name)
    return address
