"""All that an analysis may look at."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mcmo.base import Floats
from mcmo.dataset import Dataset
from mcmo.learning import Cases, Plan, Predictor
from mcmo.study.crossvalidation import Design, FoldResult, Workers
from mcmo.study.options import StudyOptions
from mcmo.validation import Calibration, Validation


@dataclass(frozen=True)
class Inquiry:
    """What all of a study's outcomes share."""

    dataset: Dataset
    options: StudyOptions
    plan: Plan
    workers: Workers


@dataclass(frozen=True, kw_only=True)
class HeldOut:
    """One outcome's cases, with the scores that they got from models that never saw them."""

    inquiry: Inquiry
    outcome: str
    cases: Cases
    validation: Validation
    predictor: Predictor | None = None
    """The fit on every training case. None where a recorded study is added to without a refit."""
    rival_scores: Mapping[str, Floats] = field(default_factory=dict)

    # Cross-validation has these.
    design: Design | None = None
    fold_results: tuple[FoldResult, ...] = ()

    # A test set has these, from the model's development.
    confounders: tuple[str, ...] = ()
    rival_calibrations: Mapping[str, Calibration] = field(default_factory=dict)
    base_rate: float = 0.5
    seen: Mapping[str, Collection[str]] = field(default_factory=dict)
    """For each column of sites or scanners, the values that training had."""

    @property
    def is_test(self) -> bool:
        return self.design is None

    @property
    def patient_ids(self) -> NDArray[np.str_]:
        return np.array(self.inquiry.dataset.patient_ids)[self.cases.rows]

    def variable(self, column: str) -> NDArray[Any]:
        """A column of these cases, as numbers if it holds numbers and otherwise as categories."""
        return np.asarray(self.inquiry.dataset.variable(column))[self.cases.rows]

    def text(self, column: str) -> NDArray[np.str_]:
        return self.inquiry.dataset.columns[column].to_numpy(dtype=str)[self.cases.rows]

    def patients_by(self, names: NDArray[np.str_]) -> dict[str, int]:
        """How many patients have each of these values, which are one per case."""
        return {name: len(set(self.cases.patients[names == name])) for name in np.unique(names).tolist()}
