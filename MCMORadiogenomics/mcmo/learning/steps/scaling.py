"""From raw features to the few scaled ones that the classifiers see, as a list of stored steps."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from mcmo.base import Floats, Ints, Stored
from mcmo.learning.pooling import mean_at

LARGEST = 1e100
"""Values are held within this, so that their squares stay finite."""
FURTHEST_Z = 1e3
KNOTS = 33


@dataclass(frozen=True)
class Select(Stored):
    kind: ClassVar[str] = "select"
    columns: Ints

    def apply(self, X: Floats) -> Floats:
        return X[:, self.columns]


@dataclass(frozen=True)
class Impute(Stored):
    """Empty and infinite values become the training median."""

    kind: ClassVar[str] = "impute"
    medians: Floats

    @classmethod
    def fit(cls, X: Floats, width: int = 1) -> "Impute":
        """``width`` is how many middle values make the median."""
        return cls(np.nan_to_num(mean_at(X, 0.5, min(width, len(X)))).clip(-LARGEST, LARGEST))

    def apply(self, X: Floats) -> Floats:
        return np.where(np.isfinite(X), X, self.medians).clip(-LARGEST, LARGEST)


@dataclass(frozen=True)
class ZScore(Stored):
    kind: ClassVar[str] = "z-score"
    means: Floats
    deviations: Floats

    @classmethod
    def fit(cls, X: Floats) -> "ZScore":
        deviations = X.std(axis=0)
        return cls(X.mean(axis=0), np.where(deviations > 0, deviations, 1))

    def apply(self, X: Floats) -> Floats:
        return ((X - self.means) / self.deviations).clip(-FURTHEST_Z, FURTHEST_Z)


@dataclass(frozen=True)
class Ranks(Stored):
    """Each feature's rank among the training cases, scaled to a mean of 0 and a variance near 1."""

    kind: ClassVar[str] = "rank"
    knots: Floats
    """Features x knots: means of the training values around fixed ranks."""
    levels: Floats

    @classmethod
    def fit(cls, X: Floats, width: int = 1) -> "Ranks":
        """``width`` is how many values make a knot. No value is in two."""
        width = min(width, len(X) // 2)
        starts = np.rint(np.linspace(0, len(X) - width, min(KNOTS, len(X) // width))).astype(np.int64)
        ranks = starts[:, None] + np.arange(width)
        shares = (ranks.mean(axis=1) + 1) / (len(X) + 1)
        return cls(np.sort(X, axis=0)[ranks].mean(axis=1).T, (shares - 0.5) * 12**0.5)

    def apply(self, X: Floats) -> Floats:
        # Interpolating from both ends puts a tied value in the middle of its ranks.
        columns = [
            np.interp(x, knots, self.levels) + np.interp(-x, -knots[::-1], self.levels[::-1])
            for x, knots in zip(X.T, self.knots, strict=True)
        ]
        return np.column_stack(columns) / 2


Step = Select | Impute | ZScore | Ranks


def apply_steps(steps: tuple[Step, ...], X: Floats) -> Floats:
    for step in steps:
        X = step.apply(X)
    return np.ascontiguousarray(X)
