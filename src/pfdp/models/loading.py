"""Builds a model from its file."""

import os
from functools import cache, partial
from importlib import import_module
from pathlib import Path
from typing import Any, Literal, overload

from pfdp.errors import ModelError
from pfdp.features.checks import Checks
from pfdp.features.finder.finder import Finder
from pfdp.models import file
from pfdp.models.base import ScreeningModel
from pfdp.models.building import WRONG_KIND, build_part, build_shared
from pfdp.models.image.model import Model, checked_size
from pfdp.models.result import Result
from pfdp.records import from_record

BUNDLED = {"throat": Path(__file__).with_name("throat.json")}
# A file names its parts by kind alone, so it can build nothing but these. Each module loads only if it is needed.
_PARTS = {
    "match-counts": "features.counts.MatchCounts",
    "kaze-cells": "features.texture.KazeCells",
    "kaze-strongest": "features.texture.KazeStrongest",
    "lbp-cells": "features.texture.LbpCells",
    "frame-colours": "features.frame_colours.FrameColours",
    "ridge-cells": "features.ridges.RidgeCells",
    "log-counts": "features.log_counts.LogCounts",
    "in-region": "features.region.InRegion",
    "embedding": "features.embedding.Embedding",
    "zone-colours": "features.segmentation.regions.ZoneColours",
    "erythema": "features.segmentation.erythema.Erythema",
    "pallor-m1": "features.segmentation.regions.RegionStatistics",
    "pallor-m2": "features.segmentation.regions.PlaneStatistics",
    "joined": "features.base.Joined",
    "rules": "models.image.decisions.Rules",
    "linear": "models.image.decisions.Linear",
    "onnx": "models.image.decisions.Exported",
    "hierarchy": "models.image.decisions.Hierarchy",
}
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
        model = _model(content)
        model.try_out()
    except ValueError as error:
        raise ModelError(f"cannot open model {name}: it is damaged: {str(error)[:_LONGEST_CAUSE]}") from None
    except WRONG_KIND:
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


def _model(content: dict[str, Any]) -> ScreeningModel[Result]:
    if content.pop("kind", None) != file.PATIENTS:
        return _image_model(content)
    from pfdp.models.patient.loading import patient_model  # not at the top, to keep a screening's start short

    return patient_model(content)


def _image_model(content: dict[str, Any]) -> Model:
    size = build_part(content, "size", checked_size)
    build_part(content, "features", partial(_part, size=size))
    build_part(content, "decision", partial(_part, size=size))
    build_part(content, "checks", Checks.from_json, may_be_null=True)
    build_part(content, "finder", Finder.from_json, may_be_null=True)
    build_shared(content)
    return from_record(Model, content, "the model")


def _part(data: dict[str, Any], size: tuple[int, int]) -> Any:
    kind = data.pop("kind")
    if kind not in _PARTS:
        raise ValueError(f"{kind!r} is not one of {', '.join(_PARTS)}")
    if "steps" in data:
        data["steps"] = [_part(step, size) for step in data["steps"]]
    module, _, name = _PARTS[kind].rpartition(".")
    return getattr(import_module(f"pfdp.{module}"), name).from_json(data, size)
