"""Estimates with their uncertainty, and the 95% intervals that follow from them."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from mcmo.base import Floats, Stored

Z = 1.959963984540054
"""The standard normal quantile of a 95% interval."""
_NO_VARIANCE = 1e-12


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
    independent: bool = False
    """One finished model scored one row of each patient, so the textbook intervals hold."""
    trials: int | None = None
    """Of a plain proportion, how many cases it is a share of."""

    @property
    def variance(self) -> float:
        return float(self.deviations @ self.deviations)

    def interval(self) -> Interval:
        if self.independent and self.trials:
            return proportion_interval(self.mean, self.trials)
        if self.independent and self.size > 1 and self.variance > _NO_VARIANCE:
            margin = Z * math.sqrt(self.variance)
            return Interval(self.mean, max(self.mean - margin, 0.0), min(self.mean + margin, 1.0))
        return wilson_interval(self.mean, self.variance, self.size)

    def minus(self, other: "Estimate") -> tuple[Interval, float]:
        """The paired difference and its two-sided p-value. For a test set's AUC, this is DeLong's test."""
        from scipy.special import stdtr  # slow to import, and prediction never needs it

        size = min(self.size, other.size)
        if size < 2:
            return UNKNOWN, math.nan
        freedom = math.inf if self.independent else size - 1
        difference = self.mean - other.mean
        error = float(np.linalg.norm(self.deviations - other.deviations))
        margin = _t_quantile(freedom) * error
        p_value = 2 * float(stdtr(freedom, -abs(difference) / max(error, _NO_VARIANCE)))
        return Interval(difference, max(difference - margin, -1.0), min(difference + margin, 1.0)), p_value


def proportion_interval(share: float, trials: int) -> Interval:
    """Wilson's interval."""
    return _wilson(share, Z**2 / trials)


def wilson_interval(mean: float, variance: float, size: int) -> Interval:
    """Wilson's form, at the number of independent cases that would give this variance, and with t for z."""
    if size < 2 or math.isnan(mean):
        return UNKNOWN
    spread = mean * (1 - mean)
    effective_size = spread / variance if min(spread, variance) > _NO_VARIANCE else size
    return _wilson(mean, _t_quantile(size - 1) ** 2 / effective_size)


def _wilson(mean: float, pull: float) -> Interval:
    centre = (mean + pull / 2) / (1 + pull)
    margin = math.sqrt(max(pull * mean * (1 - mean), 0) + pull**2 / 4) / (1 + pull)
    return Interval(mean, max(min(centre - margin, mean), 0.0), min(max(centre + margin, mean), 1.0))


def _t_quantile(freedom: float) -> float:
    from scipy.special import stdtrit  # slow to import, and prediction never needs it

    return float(stdtrit(freedom, 0.975))
