"""All that a study found for one outcome."""

from dataclasses import dataclass, replace
from typing import Any, Self, TypeVar

from mcmo.base import Stored
from mcmo.study.analyses import Finding, analyse
from mcmo.study.analyses.confounders import Confounders
from mcmo.study.analyses.permutation import Permutation
from mcmo.study.analyses.rivals import Rival, Rivals
from mcmo.study.analyses.subgroups import Subgroup, Subgroups
from mcmo.study.held_out import HeldOut
from mcmo.validation import ColumnCheck, Interval, PermutationTest, Validation

T = TypeVar("T")


@dataclass(frozen=True, repr=False, eq=False)
class Evaluation(Stored):
    case_ids: tuple[str, ...]
    patient_ids: tuple[str, ...]
    validation: Validation
    """By cross-validation or, for a finished model, on cases that it never saw."""
    findings: tuple[Finding, ...] = ()
    test_set: "Evaluation | None" = None
    """The same for the cases that a split column held out."""

    @classmethod
    def of(cls, held_out: HeldOut) -> Self:
        dataset, rows = held_out.dataset, held_out.cases.rows
        return cls(
            case_ids=tuple(dataset.case_ids[row] for row in rows),
            patient_ids=tuple(dataset.patient_ids[row] for row in rows),
            validation=held_out.validation,
            findings=analyse(held_out),
        )

    def __repr__(self) -> str:
        return f"<Evaluation: AUC {self.auc}, beats_chance={self.beats_chance}>"

    def finding(self, analysis: type[T]) -> T | None:
        return next((found for found in self.findings if isinstance(found, analysis)), None)

    def with_findings(self, findings: tuple[Finding, ...]) -> Self:
        """Each replaces any earlier one of its kind."""
        by_kind = {found.kind: found for found in (*self.findings, *findings)}
        return replace(self, findings=tuple(by_kind.values()))

    @property
    def metrics(self) -> dict[str, Interval]:
        return self.validation.metrics

    @property
    def auc(self) -> Interval:
        return self.metrics["auc"]

    @property
    def beats_chance(self) -> bool:
        return self.validation.beats_chance

    @property
    def confounders(self) -> tuple[str, ...]:
        """The columns that predict the label, and within which the model does not."""
        return tuple(name for name, check in self.sites.items() if check.explains_model)

    @property
    def test(self) -> Validation | None:
        return self.test_set.validation if self.test_set else None

    @property
    def rivals(self) -> dict[str, Rival]:
        found = self.finding(Rivals)
        return found.models if found else {}

    @property
    def permutation(self) -> PermutationTest | None:
        found = self.finding(Permutation)
        return found.test if found else None

    @property
    def sites(self) -> dict[str, ColumnCheck]:
        found = self.finding(Confounders)
        return found.checks if found else {}

    @property
    def subgroups(self) -> dict[str, dict[str, Subgroup]]:
        found = self.finding(Subgroups)
        return found.by_column if found else {}

    def to_json(self) -> dict[str, Any]:
        result = self.validation.to_json()
        for found in self.findings:
            result |= found.to_json()
        if self.test_set:
            result["test"] = self.test_set.to_json()
        return result
