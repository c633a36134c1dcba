# The public names. Type checkers read them here, and `pfdp.lazy` loads each on first use.

from . import learn as learn
from . import recipes as recipes
from .errors import ImageError as ImageError
from .errors import ModelError as ModelError
from .errors import TableError as TableError
from .errors import Unusable as Unusable
from .features.finder.finder import Finder as Finder
from .features.finder.finder import Found as Found
from .features.segmentation.regions import segment_eye as segment_eye
from .features.segmentation.regions import segment_tongue as segment_tongue
from .io.images.reading import Masked as Masked
from .io.images.reading import read_image as read_image
from .io.tables.cohort import Cohort as Cohort
from .io.tables.cohort import read_cohort as read_cohort
from .io.tables.labelled import Labelled as Labelled
from .io.tables.labelled import read_labelled as read_labelled
from .io.tables.patients import Patient as Patient
from .kernels.contrast import local_contrast as local_contrast
from .kernels.diffusion import diffuse as diffuse
from .kernels.diffusion import scale_space as scale_space
from .kernels.filters import frangi as frangi
from .kernels.filters import gaussian as gaussian
from .kernels.kaze import kaze as kaze
from .kernels.keypoints import Keypoints as Keypoints
from .kernels.lbp import lbp as lbp
from .kernels.lbp import lbp_histogram as lbp_histogram
from .kernels.match import count_matches as count_matches
from .kernels.match import match_map as match_map
from .kernels.resize import resize as resize
from .kernels.templates import Templates as Templates
from .models.base import ScreeningModel as ScreeningModel
from .models.image.model import Model as Model
from .models.loading import load_model as load_model
from .models.patient.model import PatientModel as PatientModel
from .models.patient.result import PatientResult as PatientResult
from .models.result import Result as Result
from .recipes.throat.rule import paper_rule as paper_rule
from .runtime.entries import c_entry as c_entry

__version__: str
