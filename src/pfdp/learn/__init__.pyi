# The public names. Type checkers read them here, and `pfdp.lazy` loads each on first use.

from .copies import near_copy_groups as near_copy_groups
from .evaluation import evaluate as evaluate
from .filter_transformer import FilterTransformer as FilterTransformer
from .finder.fitting import fit_finder as fit_finder
from .political import political_minimize as political_minimize
from .quantum import QuantumClassifier as QuantumClassifier
from .recipe import Recipe as Recipe
from .transformers import ColourTransformer as ColourTransformer
from .transformers import KazeTransformer as KazeTransformer
from .transformers import LbpTransformer as LbpTransformer
from .transformers import MatchTransformer as MatchTransformer
from .verdicts import Evaluation as Evaluation
