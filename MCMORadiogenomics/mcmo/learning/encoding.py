"""A clinical variable as numbers."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mcmo.base import Bools, Floats, Ints, Stored
from mcmo.learning.pooling import FEWEST_PATIENTS, mean_at, patient_means, rests_on_few

_FAR_DEVIATIONS = 3.5


@dataclass(frozen=True)
class Encoding(Stored):
    """One variable as centred numbers. A missing or unseen value becomes the training average, zero."""

    name: str
    categories: tuple[str, ...]
    """Those of five patients or more. Empty for a number."""
    centres: Floats
    spread: float
    usual: tuple[float, float] | None = None
    """A number's range in training: the means of the five lowest and of the five highest patients."""

    def __call__(self, column: NDArray[Any]) -> Floats:
        if not self.categories:
            return np.nan_to_num((column[:, None] - self.centres) / self.spread)
        matches = column[:, None] == np.array(self.categories)
        return (matches - self.centres) * matches.any(axis=1, keepdims=True)

    def is_far(self, column: Floats) -> Bools:
        """Over half the usual range beyond it and, as a small cohort's is narrow, far from the mean too."""
        if self.usual is None:
            return np.zeros(len(column), dtype=bool)
        low, high = self.usual
        beyond = np.maximum(low - column, column - high) > (high - low) / 2
        return beyond & (np.abs(column - self.centres) > _FAR_DEVIATIONS * self.spread)


def fit_encoding(name: str, column: NDArray[Any], patients: Ints) -> Encoding:
    if column.dtype.kind == "U":
        return _fit_categories(name, column, patients)
    people = patient_means(column[:, None].astype(float), patients)
    if rests_on_few(people).item() or np.nanmin(people) == np.nanmax(people):
        return Encoding(name, (), np.zeros(1), spread=np.inf)
    usual = mean_at(people, 0).item(), mean_at(people, 1).item()
    return Encoding(name, (), np.nanmean(people, axis=0), float(np.nanstd(people)), usual)


def _fit_categories(name: str, column: NDArray[np.str_], patients: Ints) -> Encoding:
    """A rarer category's coefficient would give its patients' labels away, so it counts as missing."""
    counts = {}
    for category in np.unique(column[column != ""]).tolist():
        count = len(np.unique(patients[column == category]))
        if count >= FEWEST_PATIENTS:
            counts[category] = count
    if not counts:
        return Encoding(name, ("",), np.ones(1), 1.0)
    return Encoding(name, tuple(counts), np.array(list(counts.values())) / sum(counts.values()), 1.0)
