"""All that an analysis may look at."""

from dataclasses import dataclass
from typing import Any

from numpy.typing import NDArray

from mcmo.dataset import Dataset
from mcmo.learning import Cases, Plan
from mcmo.study.crossvalidation import Design, Fits, Workers
from mcmo.study.options import StudyOptions
from mcmo.validation import Validation


@dataclass(frozen=True, kw_only=True)
class HeldOut:
    """One outcome's cases, with the scores that they got from models that never saw them."""

    outcome: str
    dataset: Dataset
    options: StudyOptions
    plan: Plan
    cases: Cases
    validation: Validation
    workers: Workers
    design: Design | None = None
    """None for a test set, as is `fits`."""
    fits: Fits | None = None

    def text(self, column: str) -> NDArray[Any]:
        return self.dataset.columns[column].to_numpy(dtype=str)[self.cases.rows]
