"""One folder for each paper, with all that only it fits with. Fitting needs the `learn` extra."""

from pfdp import lazy
from pfdp.recipes.registry import extra_for

__getattr__, __all__ = lazy.attach(__name__, __file__, extra_for)


def __dir__() -> list[str]:
    return list(__all__)
