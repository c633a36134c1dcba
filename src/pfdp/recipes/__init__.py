"""One short file for each paper, which wires the shared parts together. Fitting needs the `learn` extra."""

from typing import TYPE_CHECKING

from pfdp.lazy import exports

#: Each recipe's estimator, by its name on the command line.
RECIPES = {"throat": "ThroatClassifier"}

if TYPE_CHECKING:
    from pfdp.recipes.throat import ThroatClassifier
else:
    __getattr__ = exports(__name__, {"throat": ["ThroatClassifier"]}, "learn")

__all__ = ["ThroatClassifier"]
