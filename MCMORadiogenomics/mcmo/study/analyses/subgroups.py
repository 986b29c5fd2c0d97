"""The same held-out scores, measured within each subgroup. A test set is always measured by site."""

from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from mcmo.base import Bools, InputError, Stored
from mcmo.dataset import Dataset
from mcmo.study.analyses.characteristics import MOST_CATEGORIES, is_continuous
from mcmo.study.columns import site_columns
from mcmo.study.held_out import HeldOut
from mcmo.validation import Interval, estimate_metrics, intervals_json


@dataclass(frozen=True)
class Subgroup(Stored):
    cases: int
    mutants: int
    metrics: dict[str, Interval]
    patients: int | None = None

    def to_json(self) -> dict[str, Any]:
        return {"cases": self.cases} | intervals_json(self.metrics)


@dataclass(frozen=True)
class Subgroups(Stored):
    kind: ClassVar[str] = "subgroups"
    by_column: dict[str, dict[str, Subgroup]]

    @classmethod
    def of(cls, held_out: HeldOut) -> Self | None:
        dataset, options = held_out.inquiry.dataset, held_out.inquiry.options
        columns = {column: subgroup_names(dataset, column)[held_out.cases.rows] for column in options.by}
        for column in site_columns(dataset, options) if held_out.is_test else ():
            names = held_out.text(column)
            if 1 < len(set(names)) <= MOST_CATEGORIES:
                columns.setdefault(column, np.where(names == "", "missing", names))
        by_column = {}
        for column, names in columns.items():
            by_column[column] = {
                name: measure_subgroup(held_out, names == name) for name in np.unique(names).tolist()
            }
        return cls(by_column) if by_column else None

    def to_json(self) -> dict[str, Any]:
        result = {}
        for column, groups in self.by_column.items():
            result[column] = {name: group.to_json() for name, group in groups.items()}
        return {"subgroups": result}


def subgroup_names(dataset: Dataset, name: str) -> NDArray[np.str_]:
    """Each case's subgroup. A continuous variable is cut at its median."""
    values, names = np.asarray(dataset.variable(name)), dataset.columns[name].to_numpy(dtype=str)
    if is_continuous(values):
        median = np.nanmedian(values)
        names = np.select(
            [values <= median, values > median], [f"{median:g} or less", f"over {median:g}"], ""
        )
    if len(set(names)) > MOST_CATEGORIES:
        raise InputError(f"{name} has over {MOST_CATEGORIES} different values, too many for subgroups.")
    return np.where(names == "", "missing", names)


def measure_subgroup(held_out: HeldOut, inside: Bools) -> Subgroup:
    validation = held_out.validation
    folds = validation.folds.only(inside)
    estimates = estimate_metrics(folds, validation.scores[:, inside], validation.probabilities[:, inside])
    return Subgroup(
        cases=int(inside.sum()),
        mutants=int(folds.labels.sum()),
        metrics={metric: estimate.interval() for metric, estimate in estimates.items()},
        patients=len(set(held_out.cases.patients[inside])),
    )
