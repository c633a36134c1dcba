"""Fast, exact image matching and medical image screening on CPUs."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from pfdp.errors import ImageError, ModelError, TableError, Unusable
from pfdp.kernels.contrast import local_contrast
from pfdp.kernels.diffusion import diffuse, scale_space
from pfdp.kernels.filters import frangi, gaussian
from pfdp.kernels.kaze import kaze
from pfdp.kernels.keypoints import Keypoints
from pfdp.kernels.lbp import lbp, lbp_histogram
from pfdp.kernels.match import count_matches, match_map
from pfdp.kernels.resize import resize
from pfdp.kernels.templates import Templates
from pfdp.lazy import exports
from pfdp.runtime.entries import c_entry

if TYPE_CHECKING:
    from pfdp.features.finder import Finder, Found
    from pfdp.features.regions import segment_eye, segment_tongue
    from pfdp.input.cohort import Cohort, read_cohort
    from pfdp.input.image import Masked, read_image
    from pfdp.input.labelled import Labelled, read_labelled
    from pfdp.input.patients import Patient
    from pfdp.models.loading import load_model
    from pfdp.models.model import Model
    from pfdp.models.patients import PatientModel, PatientResult
    from pfdp.models.result import Result
    from pfdp.recipes.throat_rule import paper_rule

__all__ = [
    "Cohort",
    "Finder",
    "Found",
    "ImageError",
    "Keypoints",
    "Labelled",
    "Masked",
    "Model",
    "ModelError",
    "Patient",
    "PatientModel",
    "PatientResult",
    "Result",
    "TableError",
    "Templates",
    "Unusable",
    "c_entry",
    "count_matches",
    "diffuse",
    "frangi",
    "gaussian",
    "kaze",
    "lbp",
    "lbp_histogram",
    "load_model",
    "local_contrast",
    "match_map",
    "paper_rule",
    "read_cohort",
    "read_image",
    "read_labelled",
    "resize",
    "scale_space",
    "segment_eye",
    "segment_tongue",
]

# Loaded on first use, so that `import pfdp` brings in NumPy and nothing heavier.
_LAZY = {
    "input.image": ["Masked", "read_image"],
    "features.finder": ["Finder", "Found"],
    "features.regions": ["segment_eye", "segment_tongue"],
    "input.cohort": ["Cohort", "read_cohort"],
    "input.patients": ["Patient"],
    "models.patients": ["PatientModel", "PatientResult"],
    "input.labelled": ["Labelled", "read_labelled"],
    "models.model": ["Model"],
    "models.result": ["Result"],
    "models.loading": ["load_model"],
    "recipes.throat_rule": ["paper_rule"],
}

if not TYPE_CHECKING:
    _exported = exports(__name__, _LAZY)

    def __getattr__(name: str) -> Any:
        return import_module("importlib.metadata").version("pfdp") if name == "__version__" else _exported(name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
