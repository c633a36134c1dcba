"""Fitting and evaluation, on scikit-learn. It needs the `learn` extra."""

from pfdp import lazy

__getattr__, __all__ = lazy.attach(__name__, __file__, lambda name: "learn")


def __dir__() -> list[str]:
    return list(__all__)
