"""Whether a case is unlike those that a model learned from."""

import math
from dataclasses import dataclass

import numpy as np

from mcmo.base import Bools, Floats, Ints, Stored, finite_or_nan, varying
from mcmo.learning.pooling import FEWEST_PATIENTS, rounded_up

MOST_FEATURES = 100
_SHRINKAGE = 0.2
_USUAL_SHARE = 0.96


@dataclass(frozen=True)
class MeanRange(Stored):
    """The mean attenuations that all but 4% of training tumours stay within."""

    feature: int
    low: float
    high: float

    def excludes(self, values: Floats) -> Bools:
        return (values[:, self.feature] < self.low) | (values[:, self.feature] > self.high)


@dataclass(frozen=True)
class Novelty(Stored):
    features: Ints
    centres: Floats
    whitening: Floats
    largest_distance: float
    """The largest squared Mahalanobis distance of a training case from the others, rounded up."""
    mean_range: MeanRange | None

    def is_distant(self, values: Floats) -> Bools:
        offsets = values[:, self.features] - self.centres
        whitened = np.where(np.isfinite(offsets), offsets, 0.0) @ self.whitening
        with np.errstate(over="ignore"):
            return (whitened**2).sum(axis=1) > self.largest_distance

    def is_unlike(self, values: Floats) -> Bools:
        distant = self.is_distant(values)
        return distant | self.mean_range.excludes(values) if self.mean_range else distant


def fit_novelty(values: Floats, importance: Floats, mean_range: MeanRange | None) -> Novelty:
    """Learn the usual spread of the features that vary, the most important first if there are many."""
    values = finite_or_nan(values)
    usable = np.flatnonzero(varying(values))
    features = np.sort(usable[np.argsort(-importance[usable], kind="stable")[:MOST_FEATURES]])
    centres, spreads = np.nanmean(values[:, features], axis=0), np.nanstd(values[:, features], axis=0)
    standard = np.nan_to_num((values[:, features] - centres) / spreads)

    # No case weighs more than the fifth furthest, or an outlier could be read from the stored axes.
    n, squares = len(standard), (standard**2).sum(axis=1) + 1e-12
    shares = np.minimum(np.sort(squares)[-FEWEST_PATIENTS:][0] / squares, 1)
    weights = shares * (1 - _SHRINKAGE) / (n - 2)
    variances, axes = np.linalg.eigh((weights * standard.T) @ standard + _SHRINKAGE * np.eye(len(features)))
    whitening = axes / np.sqrt(variances)
    # Each case's distance from the others, by Sherman and Morrison's update and not by n refits.
    inside = ((standard @ whitening) ** 2).sum(axis=1)
    left_out = (n / (n - 1)) ** 2 * inside / (1 - weights * n / (n - 1) * inside)
    return Novelty(features, centres, whitening / spreads[:, None], rounded_up(left_out.max()), mean_range)


def fit_mean_range(values: Floats, feature: int | None, medians: Floats) -> MeanRange | None:
    if feature is None or np.isnan(medians[feature]):
        return None
    median = float(medians[feature])
    distances = np.sort(np.abs(values[np.isfinite(values[:, feature]), feature] - median))
    # Counting the new case among them keeps its chance of falling outside at 4% or less.
    rank = min(math.ceil(_USUAL_SHARE * (len(distances) + 1)), len(distances))
    reach = rounded_up(distances[rank - 1])
    return MeanRange(feature, median - reach, median + reach)
