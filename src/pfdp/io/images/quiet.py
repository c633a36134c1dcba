"""Keeps the warnings of Pillow and pydicom from the host program, whose own warnings go on as before.

They warn of oddities that the readers handle, and may quote a DICOM header. A host that turns warnings into errors
would also lose whole pictures to them. `warnings.catch_warnings` will not do, since it acts on every thread at once.
"""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_is_decoding = ContextVar("is_decoding", default=False)


class _MatchesWhileDecoding(type):
    def __subclasscheck__(cls, category: type) -> bool:
        return _is_decoding.get() and issubclass(category, UserWarning | RuntimeWarning)


class DecoderWarning(Warning, metaclass=_MatchesWhileDecoding):
    """Never raised. As a filter's category, it stands for the warnings about data in a thread that is decoding."""


_FILTER = ("ignore", None, DecoderWarning, None, 0)


@contextmanager
def quietly() -> Iterator[None]:
    if _FILTER not in warnings.filters[:1]:  # the first that fits decides, and the host may have added its own
        warnings.simplefilter("ignore", DecoderWarning)
    token = _is_decoding.set(True)
    try:
        yield
    finally:
        _is_decoding.reset(token)
