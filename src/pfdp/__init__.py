"""Fast, exact image matching and medical image screening on CPUs."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from pfdp.errors import ImageError, ModelError, TableError
from pfdp.kernels.contrast import local_contrast
from pfdp.kernels.diffusion import diffuse, scale_space
from pfdp.kernels.filters import frangi, gaussian
from pfdp.kernels.kaze import kaze
from pfdp.kernels.keypoints import Keypoints
from pfdp.kernels.lbp import lbp, lbp_histogram
from pfdp.kernels.match import count_matches, match_map
from pfdp.kernels.templates import Templates
from pfdp.lazy import exports

if TYPE_CHECKING:
    from pfdp.features.base import Unusable
    from pfdp.features.regions import segment_eye, segment_tongue
    from pfdp.input.image import Masked, read_image
    from pfdp.input.labelled import read_labelled
    from pfdp.models.loading import load_model
    from pfdp.models.model import Model, Result
    from pfdp.recipes.throat_rule import paper_rule

__all__ = [
    "ImageError",
    "Keypoints",
    "Masked",
    "Model",
    "ModelError",
    "Result",
    "TableError",
    "Templates",
    "Unusable",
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
    "read_image",
    "read_labelled",
    "scale_space",
    "segment_eye",
    "segment_tongue",
]

# Loaded on first use, so that `import pfdp` brings in NumPy and nothing heavier.
_LAZY = {
    "input.image": ["Masked", "read_image"],
    "features.base": ["Unusable"],
    "features.regions": ["segment_eye", "segment_tongue"],
    "input.labelled": ["read_labelled"],
    "models.model": ["Model", "Result"],
    "models.loading": ["load_model"],
    "recipes.throat_rule": ["paper_rule"],
}

if not TYPE_CHECKING:
    _exported = exports(__name__, _LAZY)

    def __getattr__(name: str) -> Any:
        return import_module("importlib.metadata").version("pfdp") if name == "__version__" else _exported(name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
