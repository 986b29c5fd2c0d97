"""Who the patients were: each usual column, by class. A patient with several tumours counts once."""

import math
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from mcmo.base import Bools, Floats, Ints, Stored, numbered
from mcmo.study.columns import described_columns
from mcmo.study.held_out import HeldOut
from mcmo.validation import category_p_value, kruskal_p_values

_MOST_NUMBERS_AS_CATEGORIES = 6
MOST_CATEGORIES = 30


@dataclass(frozen=True)
class Spread(Stored):
    """A number over both classes, which is all that is needed to compare two cohorts."""

    count: int
    mean: float
    deviation: float
    quartiles: Floats


@dataclass(frozen=True)
class Characteristic(Stored):
    name: str
    counts: dict[str, Ints]
    """For each category, its positive and its negative patients. "" counts those with no value."""
    p_value: float
    quartiles: Floats | None = None
    """For a number, the two classes by the three quartiles."""
    spread: Spread | None = None


@dataclass(frozen=True)
class Characteristics(Stored):
    kind: ClassVar[str] = "characteristics"
    columns: tuple[Characteristic, ...]

    @classmethod
    def of(cls, held_out: HeldOut) -> Self:
        dataset, cases = held_out.inquiry.dataset, held_out.cases
        positive_first = np.argsort(~cases.labels, kind="stable")
        rows = positive_first[np.unique(cases.patients[positive_first], return_index=True)[1]]
        columns = []
        for name in described_columns(dataset, held_out.inquiry.options, held_out.outcome):
            if is_continuous(np.asarray(dataset.variable(name))):
                columns.append(_of_numbers(name, held_out.variable(name)[rows], cases.labels[rows]))
            elif 0 < len(set(held_out.text(name)) - {""}) <= MOST_CATEGORIES:
                columns.append(_of_categories(name, held_out.text(name)[rows], cases.labels[rows]))
        return cls(tuple(columns))

    def to_json(self) -> dict[str, Any]:
        return {}


def is_continuous(values: NDArray[Any]) -> bool:
    return (
        values.dtype.kind == "f" and len(np.unique(values[np.isfinite(values)])) > _MOST_NUMBERS_AS_CATEGORIES
    )


def _of_numbers(name: str, values: Floats, labels: Bools) -> Characteristic:
    known = np.isfinite(values)
    numbers = values[known]
    spread = None
    if len(numbers) > 1:
        spread = Spread(len(numbers), float(numbers.mean()), float(numbers.std(ddof=1)), _quartiles(numbers))
    return Characteristic(
        name=name,
        counts={} if known.all() else {"": _by_class(~known, labels)},
        p_value=float(kruskal_p_values(values[:, None], numbered(labels))[0]),
        quartiles=np.array([_quartiles(values[known & side]) for side in (labels, ~labels)]),
        spread=spread,
    )


def _of_categories(name: str, values: NDArray[np.str_], labels: Bools) -> Characteristic:
    known = values != ""
    levels = sorted(set(values.tolist()), key=lambda level: (level == "", level))
    counts = {level: _by_class(values == level, labels) for level in levels}
    return Characteristic(name, counts, category_p_value(numbered(values[known]), labels[known]))


def _quartiles(numbers: Floats) -> Floats:
    return np.percentile(numbers, [25, 50, 75]) if len(numbers) else np.full(3, math.nan)


def _by_class(inside: Bools, labels: Bools) -> Ints:
    return np.array([inside[labels].sum(), inside[~labels].sum()])
