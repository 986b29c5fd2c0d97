"""All that a study found for one gene."""

from dataclasses import dataclass, field
from typing import Any

from mcmo.study.characteristics import Characteristic, Subgroup
from mcmo.study.rivals import Rival
from mcmo.study.selection import Selection
from mcmo.study.sites import SiteCheck
from mcmo.validation import Interval, PermutationTest, Validation


@dataclass(frozen=True, repr=False, eq=False)
class Evaluation:
    case_ids: tuple[str, ...]
    patient_ids: tuple[str, ...]
    validation: Validation
    """By cross-validation or, for a saved model, on the external cohort."""
    characteristics: tuple[Characteristic, ...]
    sites: dict[str, SiteCheck]
    subgroups: dict[str, dict[str, Subgroup]]
    selection: Selection | None = None
    training: dict[str, float] = field(default_factory=dict)
    """The figures on the folds' own training cases, where there are rivals."""
    rivals: dict[str, Rival] = field(default_factory=dict)
    permutation: PermutationTest | None = None
    test_case_ids: tuple[str, ...] = ()
    test: Validation | None = None

    def __repr__(self) -> str:
        return f"<Evaluation: AUC {self.auc}, beats_chance={self.beats_chance}>"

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
        """The site or scanner columns that predict the label, and within which the model does not."""
        return tuple(name for name, check in self.sites.items() if check.explains_model)

    def to_json(self) -> dict[str, Any]:
        result = self.validation.to_json()
        if self.test:
            result["test"] = self.test.to_json()
        if self.rivals:
            result["comparisons"] = {name: _rival_json(rival) for name, rival in self.rivals.items()}
        if self.permutation:
            result["permutation"] = {
                "p_value": self.permutation.p_value,
                "auc": self.permutation.real_auc,
                "shuffles": len(self.permutation.shuffled_aucs),
            }
        if self.sites:
            result["sites"] = {name: _intervals_json(vars(check)) for name, check in self.sites.items()}
        if self.subgroups:
            result["subgroups"] = {
                column: {name: {"cases": g.cases} | _intervals_json(g.metrics) for name, g in groups.items()}
                for column, groups in self.subgroups.items()
            }
        return result


def _rival_json(rival: Rival) -> dict[str, Any]:
    comparison = rival.comparison
    return _intervals_json(comparison.metrics) | {
        "mcmo_advantage": _intervals_json(comparison.advantage),
        "mcmo_is": comparison.outcome,
    }


def _intervals_json(intervals: dict[str, Interval]) -> dict[str, Any]:
    return {name: interval.to_json() for name, interval in intervals.items()}
