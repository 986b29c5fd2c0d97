"""The same held-out scores, measured within each subgroup."""

from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from mcmo.base import Bools, InputError, Stored
from mcmo.dataset import Dataset
from mcmo.study.analyses.characteristics import MOST_CATEGORIES, typed_column
from mcmo.study.held_out import HeldOut
from mcmo.validation import Interval, Validation, estimate_metrics, intervals_json


@dataclass(frozen=True)
class Subgroup(Stored):
    cases: int
    mutants: int
    metrics: dict[str, Interval]


@dataclass(frozen=True)
class Subgroups(Stored):
    kind: ClassVar[str] = "subgroups"
    by_column: dict[str, dict[str, Subgroup]]

    @classmethod
    def of(cls, held_out: HeldOut) -> Self | None:
        by_column = {}
        for column in held_out.options.by:
            names = subgroup_names(held_out.dataset, column)[held_out.cases.rows]
            by_column[column] = {
                name: _measure(held_out.validation, names == name) for name in np.unique(names).tolist()
            }
        return cls(by_column) if by_column else None

    def to_json(self) -> dict[str, Any]:
        result: dict[str, Any] = {}
        for column, groups in self.by_column.items():
            result[column] = {
                name: {"cases": g.cases} | intervals_json(g.metrics) for name, g in groups.items()
            }
        return {"subgroups": result}


def subgroup_names(dataset: Dataset, name: str) -> NDArray[np.str_]:
    """Each case's subgroup. A continuous variable is cut at its median."""
    column = typed_column(dataset, name)
    if column.dtype.kind == "f":
        median = np.nanmedian(column)
        column = np.select(
            [column <= median, column > median], [f"{median:g} or less", f"over {median:g}"], ""
        )
    if len(set(column)) > MOST_CATEGORIES:
        raise InputError(f"{name} has over {MOST_CATEGORIES} different values, too many for subgroups.")
    return np.where(column == "", "missing", column)


def _measure(validation: Validation, inside: Bools) -> Subgroup:
    folds = validation.folds.only(inside)
    estimates = estimate_metrics(folds, validation.scores[:, inside], validation.probabilities[:, inside])
    metrics = {metric: estimate.interval() for metric, estimate in estimates.items()}
    return Subgroup(int(inside.sum()), int(folds.labels.sum()), metrics)
