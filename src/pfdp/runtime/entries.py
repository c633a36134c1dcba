"""The core's C functions, for callers in Numba or C."""

from typing import Any

from pfdp.runtime import isa

# Each argument as p (pointer), n (pointer-sized integer), i (int) or d (double).
_ARGUMENTS = {"match_windows": "ppppnnnppp", "lbp_codes": "pppiiip", "gaussian_filter": "ppdip"}


def c_entry(name: str) -> Any:
    """A `ctypes` function for the build in use, which `numba.njit` code can call. It checks none of its arguments."""
    import ctypes

    if name not in _ARGUMENTS:
        raise ValueError(f"the C entries are {', '.join(_ARGUMENTS)}, not {name!r}")
    capsule, api = isa.core.__pyx_capi__[name], ctypes.pythonapi  # type: ignore[attr-defined]
    name_of = ctypes.PYFUNCTYPE(ctypes.c_char_p, ctypes.py_object)(("PyCapsule_GetName", api))
    address_of = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(("PyCapsule_GetPointer", api))
    types = {"p": ctypes.c_void_p, "n": ctypes.c_ssize_t, "i": ctypes.c_int, "d": ctypes.c_double}
    signature = ctypes.CFUNCTYPE(ctypes.c_int, *(types[letter] for letter in _ARGUMENTS[name]))
    return signature(address_of(capsule, name_of(capsule)))
