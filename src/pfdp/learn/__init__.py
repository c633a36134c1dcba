"""Fitting and evaluation, on scikit-learn. It needs the `learn` extra."""

from typing import TYPE_CHECKING

from pfdp.lazy import exports

if TYPE_CHECKING:
    from pfdp.learn.copies import near_copy_groups
    from pfdp.learn.evaluation import evaluate
    from pfdp.learn.finder.fitting import fit_finder
    from pfdp.learn.political import political_minimize
    from pfdp.learn.quantum import QuantumClassifier
    from pfdp.learn.transformers import (
        ColourTransformer,
        FilterTransformer,
        KazeTransformer,
        LbpTransformer,
        MatchTransformer,
    )
    from pfdp.learn.verdicts import Evaluation

_MODULES = {
    "copies": ["near_copy_groups"],
    "evaluation": ["evaluate"],
    "finder.fitting": ["fit_finder"],
    "political": ["political_minimize"],
    "quantum": ["QuantumClassifier"],
    "transformers": ["ColourTransformer", "FilterTransformer", "KazeTransformer", "LbpTransformer", "MatchTransformer"],
    "verdicts": ["Evaluation"],
}
if not TYPE_CHECKING:
    __getattr__ = exports(__name__, _MODULES, lambda module: "learn")

__all__ = [
    "ColourTransformer", "Evaluation", "FilterTransformer", "KazeTransformer", "LbpTransformer", "MatchTransformer",
    "QuantumClassifier", "evaluate", "fit_finder", "near_copy_groups", "political_minimize",
]  # fmt: skip
