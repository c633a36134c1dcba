"""Fitting and evaluation, on scikit-learn. It needs the `learn` extra."""

from typing import TYPE_CHECKING

from pfdp.lazy import exports

if TYPE_CHECKING:
    from pfdp.learn.copies import near_copy_groups
    from pfdp.learn.evaluation import evaluate
    from pfdp.learn.verdicts import Evaluation
else:
    __getattr__ = exports(
        __name__,
        {
            "copies": ["near_copy_groups"],
            "evaluation": ["evaluate"],
            "verdicts": ["Evaluation"],
        },
        "learn",
    )

__all__ = ["Evaluation", "evaluate", "near_copy_groups"]
