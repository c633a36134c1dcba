"""Heat maps for a report on any model. PyTorch is loaded only for one that has networks to explain."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from pfdp.array_types import Array
from pfdp.errors import MissingExtraError, require
from pfdp.models.base import ScreeningModel
from pfdp.models.patient.model import PatientModel
from pfdp.models.result import Result
from pfdp.models.views import View


@dataclass(frozen=True, kw_only=True)
class HeatMaps:
    #: For the reader: what the maps show, or why there are none.
    note: str = ""
    #: From a patient's frames, and whether the verdict is positive, to a map for each frame.
    mapper: Callable[[Sequence[Array], bool], Array] | None = None
    positive_class: str | None = None

    def over(self, views: Sequence[View], result: Result) -> list[Array | None]:
        """For each view, a map from 0 to 1, or None."""
        frames = [view.pixels for view in views if view.judged]
        if self.mapper is None or not frames:
            return [None] * len(views)
        maps = iter(self.mapper(frames, result.label == self.positive_class))
        return [next(maps) if view.judged else None for view in views]


def heat_maps_for(model: ScreeningModel[Result]) -> HeatMaps:
    """A failure gives no maps and a note, since the screening is worth having without them."""
    if not isinstance(model, PatientModel) or model.chooser is None:
        return HeatMaps()
    if not model.about.get("network"):
        return HeatMaps(note="There are no heat maps: the model does not record how its networks are built.")
    try:
        mapper = require("pfdp.recipes.influenza.heat", "deep", "drawing heat maps").HeatMapper(model)
    # The networks are rebuilt from the model's `about`, which nothing checks when a model is opened.
    except (MissingExtraError, ValueError, LookupError, TypeError, RuntimeError) as error:
        return HeatMaps(note=f"There are no heat maps: {error}.")
    return HeatMaps(
        note="The marks are Guided Grad-CAM: the pixels that speak for the verdict.",
        mapper=mapper,
        positive_class=model.classes[1],
    )
