"""Labelled cases, as the arrays that a fit sees."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from numpy.typing import NDArray

from mcmo.base import Bools, Floats, Ints, numbered

Columns = Mapping[str, NDArray[Any]]
"""A value per case for each variable: numbers with NaN, or categories with empty text, where missing."""
Scorer = Callable[[Floats, Columns], Floats]
"""From cases' features and variables to their scores."""


@dataclass(frozen=True)
class Cases:
    feature_names: tuple[str, ...]
    rows: Ints
    """Where each case is in the dataset."""
    values: Floats
    labels: Bools
    patients: Ints
    columns: Columns
    repeats: Floats | None
    fold_groups: Ints | None = None
    """Cases with one number share every fold. Without it, a patient's cases do."""
    size_feature: int | None = None
    """Which feature is the tumour's size."""
    mean_feature: int | None = None
    """Which feature is its mean attenuation."""

    @property
    def together(self) -> Ints:
        return self.patients if self.fold_groups is None else self.fold_groups

    def take(self, index: Ints) -> "Cases":
        return replace(
            self,
            rows=self.rows[index],
            values=self.values[index],
            labels=self.labels[index],
            patients=numbered(self.patients[index]),
            columns={name: column[index] for name, column in self.columns.items()},
            repeats=None if self.repeats is None else self.repeats[index],
            fold_groups=numbered(self.together[index]),
        )
