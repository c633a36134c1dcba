# A line for each classifier. Type checkers read them here, and `pfdp.lazy` loads each on first use.

from .custom.classifier import CustomClassifier as CustomClassifier
from .influenza.classifier import InfluenzaClassifier as InfluenzaClassifier
from .pallor.classifier import EyePallorClassifier as EyePallorClassifier
from .pallor.classifier import TonguePallorClassifier as TonguePallorClassifier
from .throat.classifier import ThroatClassifier as ThroatClassifier
from .tongue.classifier import TongueClassifier as TongueClassifier
from .xray.classifier import XrayClassifier as XrayClassifier
