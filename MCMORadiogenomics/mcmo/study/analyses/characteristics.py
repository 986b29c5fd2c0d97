"""Who the patients were: each usual column, by class."""

import math
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mcmo.base import Bools, Floats, Ints, Stored, numbered
from mcmo.dataset import Dataset
from mcmo.study.analyses.confounders import SITE_COLUMNS
from mcmo.study.held_out import HeldOut
from mcmo.validation import category_p_value, kruskal_p_values

_USUAL_COLUMNS = {
    *("age", "sex", "gender", "stage", "grade", "phase"),
    *("kvp", "kernel", "pixel_size_mm", "slice_thickness_mm"),
    *SITE_COLUMNS,
}
_MOST_NUMBERS_AS_CATEGORIES = 6
MOST_CATEGORIES = 30


@dataclass(frozen=True)
class Characteristic(Stored):
    name: str
    counts: dict[str, Ints]
    """For each category, its positive and its negative cases. "" counts those with no value."""
    p_value: float
    quartiles: Floats | None = None
    """For a number, the two classes by the three quartiles."""


@dataclass(frozen=True)
class Characteristics(Stored):
    kind: ClassVar[str] = "characteristics"
    columns: tuple[Characteristic, ...]

    @classmethod
    def of(cls, held_out: HeldOut) -> Self:
        dataset, options, labels = held_out.dataset, held_out.options, held_out.cases.labels
        usual = [name for name in dataset.columns if name.casefold() in _USUAL_COLUMNS]
        asked = filter(None, (*options.clinical, *options.by, options.harmonize))
        columns = []
        for name in {name.casefold(): name for name in (*asked, *usual)}.values():
            values = typed_column(dataset, name)[held_out.cases.rows]
            if values.dtype.kind == "f":
                columns.append(_of_numbers(name, values, labels))
            elif 0 < len(set(values) - {""}) <= MOST_CATEGORIES:
                columns.append(_of_categories(name, values, labels))
        return cls(tuple(columns))

    def to_json(self) -> dict[str, Any]:
        return {}


def typed_column(dataset: Dataset, name: str) -> NDArray[Any]:
    """Numbers where the column is continuous, else text."""
    text = dataset.columns[name].to_numpy(dtype=str)
    numbers = np.asarray(dataset.clinical.get(name, pd.to_numeric(text, errors="coerce")))
    if numbers.dtype.kind == "U":
        return numbers
    known = np.isfinite(numbers)
    if name not in dataset.clinical and (known != (text != "")).any():
        return text
    if len(np.unique(numbers[known])) > _MOST_NUMBERS_AS_CATEGORIES:
        return numbers.astype(float)
    return np.where(known, np.char.mod("%g", numbers), "")


def _of_numbers(name: str, values: Floats, labels: Bools) -> Characteristic:
    known = np.isfinite(values)
    quartiles = np.full((2, 3), math.nan)
    for row, side in enumerate((labels & known, ~labels & known)):
        if side.any():
            quartiles[row] = np.percentile(values[side], [25, 50, 75])
    counts = {} if known.all() else {"": _by_class(~known, labels)}
    return Characteristic(
        name, counts, float(kruskal_p_values(values[:, None], numbered(labels))[0]), quartiles
    )


def _of_categories(name: str, values: NDArray[np.str_], labels: Bools) -> Characteristic:
    known = values != ""
    levels = sorted(set(values.tolist()), key=lambda level: (level == "", level))
    counts = {level: _by_class(values == level, labels) for level in levels}
    return Characteristic(name, counts, category_p_value(numbered(values[known]), labels[known]))


def _by_class(inside: Bools, labels: Bools) -> Ints:
    return np.array([inside[labels].sum(), inside[~labels].sum()])
