"""Fast, exact image matching and medical image screening on CPUs."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from pfdp.errors import ImageError, ModelError
from pfdp.kernels.diffusion import diffuse, scale_space
from pfdp.kernels.filters import frangi, gaussian
from pfdp.kernels.kaze import kaze
from pfdp.kernels.keypoints import Keypoints
from pfdp.kernels.lbp import lbp, lbp_histogram
from pfdp.kernels.match import count_matches, match_map
from pfdp.kernels.templates import Templates

if TYPE_CHECKING:
    from pfdp.input.image import read_image
    from pfdp.models.model import Model, Result, load_model
    from pfdp.recipes.throat import paper_rule

__all__ = [
    "ImageError",
    "Keypoints",
    "Model",
    "ModelError",
    "Result",
    "Templates",
    "count_matches",
    "diffuse",
    "frangi",
    "gaussian",
    "kaze",
    "lbp",
    "lbp_histogram",
    "load_model",
    "match_map",
    "paper_rule",
    "read_image",
    "scale_space",
]

# Loaded on first use, so that `import pfdp` brings in NumPy and nothing heavier.
_LAZY = {
    "read_image": "input.image",
    "Model": "models.model",
    "Result": "models.model",
    "load_model": "models.model",
    "paper_rule": "recipes.throat",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name == "__version__":
            return import_module("importlib.metadata").version("pfdp")
        if name not in _LAZY:
            raise AttributeError(f"module 'pfdp' has no attribute {name!r}")
        globals()[name] = getattr(import_module(f"pfdp.{_LAZY[name]}"), name)
        return globals()[name]


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
