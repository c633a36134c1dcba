"""Builds a model from its file."""

import os
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

from pfdp.errors import ModelError
from pfdp.features.checks import Checks
from pfdp.features.finder.finder import Finder
from pfdp.models import file
from pfdp.models.band import Band
from pfdp.models.image.model import Model, checked_size

BUNDLED = {"throat": Path(__file__).with_name("throat.json")}
# A file names its parts by kind alone, so it can build nothing but these.
_PARTS = {
    "match-counts": "features.counts.MatchCounts",
    "kaze-cells": "features.texture.KazeCells",
    "kaze-strongest": "features.texture.KazeStrongest",
    "lbp-cells": "features.texture.LbpCells",
    "embedding": "features.embedding.Embedding",
    "zone-colours": "features.segmentation.regions.ZoneColours",
    "pallor-m1": "features.segmentation.regions.RegionStatistics",
    "pallor-m2": "features.segmentation.regions.PlaneStatistics",
    "joined": "features.base.Joined",
    "rules": "models.image.decisions.Rules",
    "linear": "models.image.decisions.Linear",
    "onnx": "models.image.decisions.Exported",
    "hierarchy": "models.image.decisions.Hierarchy",
}


def load_model(name: str | os.PathLike[str]) -> Any:
    """Open a bundled model by its name, such as "throat", or a model file. No code in it is ever run.

    Gives a `Model` or, for the influenza recipe, a `PatientModel`.
    """
    try:
        with open(BUNDLED.get(name, name) if isinstance(name, str) else os.fspath(name), "rb") as opened:
            content = file.read(opened)
    except FileNotFoundError:
        raise ModelError(f"cannot open model {name}: no such file; bundled: {', '.join(BUNDLED)}") from None
    except (OSError, ValueError, MemoryError, NotImplementedError) as error:
        raise ModelError(f"cannot open model {name}: {getattr(error, 'strerror', None) or error}") from None
    try:
        if content.pop("kind", None) == "patients":
            return import_module("pfdp.models.patient.model").PatientModel.from_json(content)
        return _model(content)
    except (LookupError, TypeError, ValueError, AttributeError, ArithmeticError, RecursionError, MemoryError) as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else error
        raise ModelError(f"cannot open model {name}: it is damaged: {str(cause)[:300]}") from None


def chosen_finder(option: Finder | bool) -> Finder | None:
    """The finder that a recipe's option stands for."""
    if isinstance(option, Finder):
        return option
    if option not in (True, False):
        raise TypeError(f"finder must be True, False or a pfdp.Finder, not {option!r}")
    return _throat_finder() if option else None


@cache
def _throat_finder() -> Finder | None:
    model: Model = load_model("throat")
    return model.finder


def _model(content: dict[str, Any]) -> Model:
    size = checked_size(content.pop("size"))
    features, decision = (_part(content.pop(key), size) for key in ("features", "decision"))
    checks, classes = content.pop("checks"), tuple(content.pop("classes"))
    finder, uncertain = content.pop("finder"), Band(**content.pop("uncertain"))
    model = Model(
        size,
        features,
        decision,
        classes,
        checks=None if checks is None else Checks(**checks),
        finder=None if finder is None else Finder.from_json(finder),
        uncertain=uncertain,
        **content,
    )
    model.try_out()
    return model


def _part(data: dict[str, Any], size: tuple[int, int]) -> Any:
    kind = data.pop("kind")
    if kind not in _PARTS:
        raise ValueError(f"{kind!r} is not one of {', '.join(_PARTS)}")
    if "steps" in data:
        data["steps"] = [_part(step, size) for step in data["steps"]]
    module, _, name = _PARTS[kind].rpartition(".")
    return getattr(import_module(f"pfdp.{module}"), name).from_json(data, size)
