"""Builds a model from its file."""

from __future__ import annotations

import os
from collections.abc import Callable
from functools import cache, partial
from importlib import import_module
from pathlib import Path
from typing import Any, Literal, TypeVar, overload

from pfdp.errors import ModelError
from pfdp.features.checks import Checks
from pfdp.features.finder.finder import Finder
from pfdp.models import file
from pfdp.models.band import Band
from pfdp.models.base import ScreeningModel
from pfdp.models.image.model import Model, checked_size
from pfdp.models.patient.clinical import Column
from pfdp.models.patient.ensemble import Stack
from pfdp.models.patient.frames import FrameChooser
from pfdp.models.patient.model import KIND, PatientModel
from pfdp.models.result import Result
from pfdp.records import from_record

T = TypeVar("T")
BUNDLED = {"throat": Path(__file__).with_name("throat.json")}
# A file names its parts by kind alone, so it can build nothing but these. Each module loads only if it is needed.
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
#: What Python raises where a value of the wrong kind is used. Its messages speak of the code, not of the file.
_WRONG_KIND = (LookupError, TypeError, AttributeError, ArithmeticError, RecursionError, MemoryError)
#: A damaged file may put any amount of text into a message.
_LONGEST_CAUSE = 300


@overload
def load_model(name: Literal["throat"]) -> Model: ...
@overload
def load_model(name: str | os.PathLike[str]) -> ScreeningModel[Result]: ...
def load_model(name: str | os.PathLike[str]) -> ScreeningModel[Result]:
    """Open a bundled model, or a model file. No code in it is ever run.

    Parameters
    ----------
    name : str or path
        "throat" for the bundled model, or the path of a file that `pfdp fit` or ``save`` wrote.

    Returns
    -------
    ScreeningModel
        A `Model` or, for the influenza recipe, a `PatientModel`.

    Raises
    ------
    ModelError
        If the file is missing, damaged, no model, or of a newer format.
    ImportError
        If the model needs an extra that is not installed. The message names it.

    Examples
    --------
    >>> import pfdp
    >>> pfdp.load_model("throat")
    <pfdp.Model for normal, pharyngitis>
    """
    path = BUNDLED.get(name, name) if isinstance(name, str) else os.fspath(name)
    try:
        with open(path, "rb") as opened:
            content = file.read(opened)
    except FileNotFoundError:
        raise ModelError(f"cannot open model {name}: no such file; bundled: {', '.join(BUNDLED)}") from None
    except (OSError, ValueError, MemoryError, NotImplementedError) as error:
        raise ModelError(f"cannot open model {name}: {getattr(error, 'strerror', None) or error}") from None
    try:
        model = _patient_model(content) if content.pop("kind", None) == KIND else _image_model(content)
        model.try_out()
    except ValueError as error:
        raise ModelError(f"cannot open model {name}: it is damaged: {str(error)[:_LONGEST_CAUSE]}") from None
    except _WRONG_KIND:
        raise ModelError(f"cannot open model {name}: it is damaged: its parts do not fit together") from None
    return model


def chosen_finder(option: Finder | bool) -> Finder | None:
    """The finder that a recipe's option stands for."""
    if isinstance(option, Finder):
        return option
    if option not in (True, False):
        raise TypeError(f"finder must be True, False or a pfdp.Finder, not {option!r}")
    return _throat_finder() if option else None


@cache
def _throat_finder() -> Finder | None:
    return load_model("throat").finder


def _image_model(content: dict[str, Any]) -> Model:
    size = _build(content, "size", checked_size)
    _build(content, "features", partial(_part, size=size))
    _build(content, "decision", partial(_part, size=size))
    _build(content, "checks", Checks.from_json, may_be_null=True)
    _build(content, "finder", Finder.from_json, may_be_null=True)
    _build_shared(content)
    return from_record(Model, content, "the model")


def _patient_model(content: dict[str, Any]) -> PatientModel:
    _build(content, "columns", lambda columns: [from_record(Column, column, "a column") for column in columns])
    content["clinical_columns"] = content.pop("columns")
    _build(content, "chooser", FrameChooser.from_json, may_be_null=True)
    _build(content, "folds", lambda folds: [Stack.from_json(fold) for fold in folds])
    _build_shared(content)
    return from_record(PatientModel, content, "the model")


def _build_shared(content: dict[str, Any]) -> None:
    _build(content, "classes", tuple)
    _build(content, "uncertain", lambda band: from_record(Band, band, "the uncertain band"))


def _build(content: dict[str, Any], key: str, build: Callable[[Any], T], *, may_be_null: bool = False) -> Any:
    """Replace the plain value of a key by the object that it stands for, and return that."""
    if key not in content:
        raise ValueError(f"{key!r} is missing")
    if content[key] is None and may_be_null:
        return None
    try:
        content[key] = build(content[key])
    except KeyError as error:
        raise ValueError(f"in {key!r}, {error} is missing") from None
    except _WRONG_KIND:
        raise ValueError(f"in {key!r}, a value is of the wrong kind") from None
    return content[key]


def _part(data: dict[str, Any], size: tuple[int, int]) -> Any:
    kind = data.pop("kind")
    if kind not in _PARTS:
        raise ValueError(f"{kind!r} is not one of {', '.join(_PARTS)}")
    if "steps" in data:
        data["steps"] = [_part(step, size) for step in data["steps"]]
    module, _, name = _PARTS[kind].rpartition(".")
    return getattr(import_module(f"pfdp.{module}"), name).from_json(data, size)
