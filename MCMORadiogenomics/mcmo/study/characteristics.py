"""The cohort's baseline characteristics by class, and the model's results by subgroup."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mcmo.base import Bools, InputError, Ints, numbered
from mcmo.dataset import Dataset
from mcmo.study.cases import text_column
from mcmo.study.old_options import Options
from mcmo.study.sites import SITE_COLUMNS
from mcmo.validation import Interval, Validation, category_p_value, estimate_metrics, kruskal_p_values

_USUAL_COLUMNS = {
    *("age", "sex", "gender", "stage", "grade", "phase"),
    *("kvp", "kernel", "pixel_size_mm", "slice_thickness_mm"),
    *SITE_COLUMNS,
}
_MOST_NUMBERS_AS_CATEGORIES = 6
MOST_CATEGORIES = 30
_MISSING = "missing"


@dataclass(frozen=True)
class Characteristic:
    name: str
    rows: tuple[tuple[str, str, str], ...]
    """What is counted, then its figure among mutants and among wild types."""
    p_value: float


@dataclass(frozen=True)
class Subgroup:
    cases: int
    mutants: int
    metrics: dict[str, Interval]


def characteristics(
    dataset: Dataset, rows: Ints, labels: Bools, options: Options
) -> tuple[Characteristic, ...]:
    usual = [name for name in dataset.columns if name.casefold() in _USUAL_COLUMNS]
    names = {name.casefold(): name for name in (*options.clinical, *options.described_columns, *usual)}
    columns = {name: _typed_column(dataset, name)[rows] for name in names.values()}
    return tuple(
        _numeric(name, column, labels) if column.dtype.kind == "f" else _categorical(name, column, labels)
        for name, column in columns.items()
        if column.dtype.kind == "f" or 0 < len(set(column.tolist()) - {""}) <= MOST_CATEGORIES
    )


def subgroup_names(dataset: Dataset, name: str) -> NDArray[np.str_]:
    """Each case's subgroup. A continuous variable is cut at its median."""
    column = _typed_column(dataset, name)
    if column.dtype.kind == "f":
        median = np.nanmedian(column)
        column = np.select(
            [column <= median, column > median], [f"{median:g} or less", f"over {median:g}"], ""
        )
    if len(set(column.tolist())) > MOST_CATEGORIES:
        raise InputError(f"{name} has over {MOST_CATEGORIES} different values, too many for subgroups.")
    return np.where(column == "", _MISSING, column)


def subgroups(names: NDArray[np.str_], validation: Validation) -> dict[str, Subgroup]:
    found = {}
    for name in np.unique(names).tolist():
        inside = names == name
        folds = validation.folds.only(inside)
        estimates = estimate_metrics(folds, validation.scores[:, inside], validation.probabilities[:, inside])
        metrics = {metric: estimate.interval() for metric, estimate in estimates.items()}
        found[name] = Subgroup(int(inside.sum()), int(folds.labels.sum()), metrics)
    return found


def _typed_column(dataset: Dataset, name: str) -> NDArray[Any]:
    """Numbers where the column is continuous, else text."""
    if name in dataset.clinical:
        column = np.asarray(dataset.clinical[name])
        if column.dtype.kind != "f":
            return column
        text = np.array([f"{value:g}" if np.isfinite(value) else "" for value in column])
    else:
        text = text_column(dataset, name)
        column = pd.to_numeric(pd.Series(text), errors="coerce").to_numpy(dtype=float)
    all_numbers = (np.isfinite(column) == (text != "")).all()
    many = len(np.unique(column[np.isfinite(column)])) > _MOST_NUMBERS_AS_CATEGORIES
    return column if all_numbers and many else text


def _numeric(name: str, values: NDArray[Any], labels: Bools) -> Characteristic:
    known = np.isfinite(values)

    def quartiles(side: Bools) -> str:
        if not (side & known).any():
            return _MISSING
        return "{1:.3g} ({0:.3g} to {2:.3g})".format(*np.percentile(values[side & known], [25, 50, 75]))

    rows = [("median (quartiles)", quartiles(labels), quartiles(~labels))]
    rows += [_counts(_MISSING, ~known, labels)] if not known.all() else []
    return Characteristic(name, tuple(rows), float(kruskal_p_values(values[:, None], numbered(labels))[0]))


def _categorical(name: str, values: NDArray[Any], labels: Bools) -> Characteristic:
    known = values != ""
    levels = sorted(set(values.tolist()), key=lambda level: (level == "", level))
    rows = tuple(_counts(level or _MISSING, values == level, labels) for level in levels)
    return Characteristic(name, rows, category_p_value(numbered(values[known]), labels[known]))


def _counts(level: str, inside: Bools, labels: Bools) -> tuple[str, str, str]:
    mutant, wild = (f"{inside[side].sum()} ({inside[side].mean():.0%})" for side in (labels, ~labels))
    return level, mutant, wild
