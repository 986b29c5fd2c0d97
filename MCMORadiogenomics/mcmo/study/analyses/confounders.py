"""Whether a site or scanner, and not the tumour, could be what a model has learned."""

from dataclasses import dataclass
from typing import Any, ClassVar, Self

from mcmo.base import Stored
from mcmo.dataset import Dataset
from mcmo.study.held_out import HeldOut
from mcmo.validation import (
    ColumnCheck,
    check_column,
    intervals_json,
    repeated_folds,
)

SITE_COLUMNS = ("site", "centre", "center", "institution", "hospital", "scanner")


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
            checks[column] = check_column(held_out.text(column), validation, folds)
        return cls(checks) if checks else None

    def to_json(self) -> dict[str, Any]:
        return {
            "sites": {
                name: intervals_json({"alone": check.alone, "within": check.within})
                for name, check in self.checks.items()
            }
        }


def site_columns(dataset: Dataset, harmonized: str | None) -> list[str]:
    """The columns that name a site or scanner and hold more than one."""
    named = {name.casefold(): name for name in dataset.columns if name.casefold() in SITE_COLUMNS}
    if harmonized:
        named[harmonized.casefold()] = harmonized
    return [name for name in named.values() if len(set(dataset.columns[name]) - {""}) > 1]
