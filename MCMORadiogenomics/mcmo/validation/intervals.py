"""Estimates with their uncertainty, and the 95% intervals that follow from them."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from mcmo.base import Floats, Stored


@dataclass(frozen=True)
class Interval(Stored):
    """A value with its 95% interval. All three are NaN where the data cannot give it."""

    mean: float
    low: float
    high: float

    @property
    def known(self) -> bool:
        return not math.isnan(self.mean)

    def __format__(self, spec: str) -> str:
        spec = spec or ".2f"
        return (
            f"{self.mean:{spec}} ({self.low:{spec}} to {self.high:{spec}})" if self.known else "not defined"
        )

    def to_json(self) -> dict[str, float | None]:
        return {name: value if self.known else None for name, value in vars(self).items()}


UNKNOWN = Interval(math.nan, math.nan, math.nan)


def intervals_json(intervals: dict[str, Interval]) -> dict[str, Any]:
    return {name: interval.to_json() for name, interval in intervals.items()}


@dataclass(frozen=True)
class Estimate:
    """A measure between 0 and 1, with each patient's share of its error.

    Keeping the shares apart lets two models on the same patients be compared pair by pair.
    """

    mean: float
    deviations: Floats
    """One per patient. Their squares sum to the variance of the mean."""
    size: int
    """The patients in the smallest class that the measure rests on."""

    @property
    def variance(self) -> float:
        return float(self.deviations @ self.deviations)

    def interval(self) -> Interval:
        return wilson_interval(self.mean, self.variance, self.size)

    def minus(self, other: "Estimate") -> Interval:
        """The paired difference."""
        size = min(self.size, other.size)
        if size < 2:
            return UNKNOWN
        difference = self.mean - other.mean
        margin = _t_quantile(size) * float(np.linalg.norm(self.deviations - other.deviations))
        return Interval(difference, max(difference - margin, -1.0), min(difference + margin, 1.0))


def wilson_interval(mean: float, variance: float, size: int) -> Interval:
    """Wilson's interval, at the number of independent cases that would give this variance."""
    if size < 2 or math.isnan(mean):
        return UNKNOWN
    spread = mean * (1 - mean)
    effective_size = spread / variance if min(spread, variance) > 1e-12 else size
    pull = _t_quantile(size) ** 2 / effective_size
    centre = (mean + pull / 2) / (1 + pull)
    margin = math.sqrt(max(pull * spread, 0) + pull**2 / 4) / (1 + pull)
    return Interval(mean, max(min(centre - margin, mean), 0.0), min(max(centre + margin, mean), 1.0))


def _t_quantile(size: int) -> float:
    from scipy.special import stdtrit  # slow to import, and prediction never needs it

    return float(stdtrit(size - 1, 0.975))
