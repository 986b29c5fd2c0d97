"""Whether a site or scanner, and not the tumour, could be what a model has learned."""

from dataclasses import dataclass
from typing import Any, ClassVar, Self

from mcmo.base import Stored, numbered
from mcmo.dataset import Dataset
from mcmo.study.held_out import HeldOut
from mcmo.validation import CHANCE, Interval, estimate_auc, intervals_json, level_scores, repeated_folds

SITE_COLUMNS = ("site", "centre", "center", "institution", "hospital", "scanner")


@dataclass(frozen=True)
class ColumnCheck(Stored):
    alone: Interval
    """The cross-validated AUC of the column alone."""
    within: Interval
    """The model's AUC when cases are only ranked against others with the same value."""

    @property
    def predicts_label(self) -> bool:
        return bool(self.alone.low > CHANCE)

    @property
    def explains_model(self) -> bool:
        return self.predicts_label and not self.within.low > CHANCE


@dataclass(frozen=True)
class Confounders(Stored):
    kind: ClassVar[str] = "confounders"
    checks: dict[str, ColumnCheck]

    @classmethod
    def of(cls, held_out: HeldOut) -> Self | None:
        cases, validation = held_out.cases, held_out.validation
        # Its own folds, since folds that leave a whole site out could never show this.
        folds = repeated_folds(
            cases.labels, cases.patients, None, rounds=4, n_folds=5, seed=held_out.plan.seed
        )
        checks = {}
        for column in site_columns(held_out.dataset, held_out.plan.harmonize):
            levels = numbered(held_out.text(column))
            checks[column] = ColumnCheck(
                alone=estimate_auc(folds, level_scores(folds, levels)).interval(),
                within=estimate_auc(validation.folds.within(levels), validation.scores).interval(),
            )
        return cls(checks) if checks else None

    def to_json(self) -> dict[str, Any]:
        return {"sites": {name: intervals_json(vars(check)) for name, check in self.checks.items()}}


def site_columns(dataset: Dataset, harmonized: str | None) -> list[str]:
    """The columns that name a site or scanner and hold more than one."""
    named = {name.casefold(): name for name in dataset.columns if name.casefold() in SITE_COLUMNS}
    if harmonized:
        named[harmonized.casefold()] = harmonized
    return [name for name in named.values() if len(set(dataset.columns[name]) - {""}) > 1]
