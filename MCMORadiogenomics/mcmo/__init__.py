"""Predict gene mutations from CT radiomics. For research, not for diagnosis.

Public names load on first use, so that a prediction does not pay for what training imports.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from mcmo.base.errors import InputError
from mcmo.base.version import VERSION as __version__

if TYPE_CHECKING:
    from mcmo.cohort.labels import read_labels
    from mcmo.features.extract import extract_features
    from mcmo.features.settings import FeatureSettings
    from mcmo.learning.estimator import MCMOClassifier
    from mcmo.learning.fusion import fuse
    from mcmo.model.model import Model, load_model
    from mcmo.model.prediction import Prediction
    from mcmo.report.study_report import export_study, write_report
    from mcmo.study.api import evaluate, train
    from mcmo.study.evaluation import Evaluation
    from mcmo.study.record import Study

_HOMES = {
    "Evaluation": "study.evaluation",
    "FeatureSettings": "features.settings",
    "MCMOClassifier": "learning.estimator",
    "Model": "model.model",
    "Prediction": "model.prediction",
    "Study": "study.record",
    "evaluate": "study.api",
    "export_study": "report.study_report",
    "extract_features": "features.extract",
    "fuse": "learning.fusion",
    "load_model": "model.model",
    "read_labels": "cohort.labels",
    "train": "study.api",
    "write_report": "report.study_report",
}

__all__ = [
    "Evaluation",
    "FeatureSettings",
    "InputError",
    "MCMOClassifier",
    "Model",
    "Prediction",
    "Study",
    "__version__",
    "evaluate",
    "export_study",
    "extract_features",
    "fuse",
    "load_model",
    "read_labels",
    "train",
    "write_report",
]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'mcmo' has no attribute {name!r}")
    return getattr(import_module(f"mcmo.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
