"""One short file for each paper, which wires the shared parts together. Fitting needs the `learn` extra."""

from typing import TYPE_CHECKING

from pfdp.lazy import exports

#: Each recipe's estimator, by its name on the command line.
RECIPES = {
    "throat": "ThroatClassifier",
    "xray": "XrayClassifier",
    "tongue": "TongueClassifier",
    "pallor-eye": "EyePallorClassifier",
    "pallor-tongue": "TonguePallorClassifier",
    "influenza": "InfluenzaClassifier",
}

if TYPE_CHECKING:
    from pfdp.recipes.influenza import InfluenzaClassifier
    from pfdp.recipes.pallor import EyePallorClassifier, TonguePallorClassifier
    from pfdp.recipes.throat import ThroatClassifier
    from pfdp.recipes.tongue import TongueClassifier
    from pfdp.recipes.xray import XrayClassifier

_MODULES = {
    "throat": ["ThroatClassifier"],
    "influenza": ["InfluenzaClassifier"],
    "xray": ["XrayClassifier"],
    "tongue": ["TongueClassifier"],
    "pallor": ["EyePallorClassifier", "TonguePallorClassifier"],
}
if not TYPE_CHECKING:
    __getattr__ = exports(__name__, _MODULES, lambda module: "deep" if module == "influenza" else "learn")

__all__ = [
    "EyePallorClassifier",
    "InfluenzaClassifier",
    "ThroatClassifier",
    "TongueClassifier",
    "TonguePallorClassifier",
    "XrayClassifier",
]
