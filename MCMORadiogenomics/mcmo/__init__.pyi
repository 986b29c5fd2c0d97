from .base import InputError as InputError
from .cohort import extract_cohort as extract_cohort
from .features import FeatureSettings as FeatureSettings
from .features import extract_features as extract_features
from .labels import read_labels as read_labels
from .learning import MCMOClassifier as MCMOClassifier
from .learning import fuse as fuse
from .model import Model as Model
from .model import Prediction as Prediction
from .model import load_model as load_model
from .report import export_study as export_study
from .report import write_report as write_report
from .study import Evaluation as Evaluation
from .study import Study as Study
from .study import evaluate as evaluate
from .study import train as train

__version__: str
from .report import figures as figures
