"""A finished model's calls against the truth, and how well its probabilities hold in new patients."""

from dataclasses import dataclass
from typing import Any, ClassVar, Self

from mcmo.base import Stored
from mcmo.study.held_out import HeldOut
from mcmo.validation import Confusion, Interval, calibration_line, confusion, intervals_json


@dataclass(frozen=True)
class Calls(Stored):
    kind: ClassVar[str] = "calls"
    confusion: Confusion
    slope: Interval
    intercept: Interval

    @classmethod
    def of(cls, held_out: HeldOut) -> Self | None:
        if not held_out.is_test:  # cross-validation calibrates on these very patients, so it would pass
            return None
        validation, cases = held_out.validation, held_out.cases
        slope, intercept = calibration_line(cases.labels, validation.probabilities[0], cases.patients)
        return cls(confusion(cases.labels, validation.scores), slope, intercept)

    def to_json(self) -> dict[str, Any]:
        line = intervals_json({"slope": self.slope, "intercept": self.intercept})
        return {"confusion": vars(self.confusion), "calibration": line}
