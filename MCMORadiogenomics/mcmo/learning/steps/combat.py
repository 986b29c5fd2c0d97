"""ComBat (Johnson, Li and Rabinovic 2007): remove each scanner's shift and scale, without the labels."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mcmo.base import Floats, Ints, Stored, finite_or_nan, varying
from mcmo.learning.pooling import patient_means

FEWEST_CASES = 5
"""A batch with fewer patients in training would lose their own differences, so it is left as it is."""


@dataclass(frozen=True)
class ComBat(Stored):
    batches: tuple[str, ...]
    gains: Floats
    """Batches by features."""
    offsets: Floats

    def transform(self, values: Floats, batches: Sequence[str]) -> Floats:
        """Harmonise the known batches. Any other is taken to be like their average, and is unchanged."""
        harmonised, names = values.copy(), np.asarray(batches, dtype=str)
        for batch, gain, offset in zip(self.batches, self.gains, self.offsets, strict=True):
            harmonised[names == batch] = values[names == batch] * gain + offset
        return harmonised


def fit_combat(values: Floats, batches: Sequence[str], patients: Ints | None = None) -> ComBat:
    names = np.asarray(batches, dtype=str)
    patients = np.arange(len(names)) if patients is None else patients
    levels, samples = [], []
    usable = np.ones(values.shape[1], dtype=bool)
    for name in np.unique(names[names != ""]).tolist():
        people = patient_means(values[names == name], patients[names == name])
        if len(people) >= FEWEST_CASES:
            levels.append(name)
            samples.append(finite_or_nan(values[names == name]))
            # A feature that is constant, or all but missing, in some batch has no scale there to estimate.
            usable &= varying(people) & (np.isfinite(people).sum(axis=0) >= FEWEST_CASES)
    gains, offsets = np.ones((len(levels), values.shape[1])), np.zeros((len(levels), values.shape[1]))
    if len(levels) < 2 or not usable.any():
        return ComBat(tuple(levels), gains, offsets)

    samples = [sample[:, usable] for sample in samples]
    mean = np.nanmean(np.concatenate(samples), axis=0)
    residuals = np.concatenate([sample - np.nanmean(sample, axis=0) for sample in samples])
    spread = np.sqrt(np.nanmean(residuals**2, axis=0))
    for row, sample in enumerate(samples):
        shift, variance = _shrunk_effects((sample - mean) / spread)
        gains[row, usable] = 1 / np.sqrt(variance)
        offsets[row, usable] = mean - (mean + shift * spread) / np.sqrt(variance)
    return ComBat(tuple(levels), gains, offsets)


def _shrunk_effects(standardised: Floats) -> tuple[Floats, Floats]:
    """One batch's shift and variance per feature, pulled toward those of its other features."""
    counts = np.isfinite(standardised).sum(axis=0)
    own_shift, own_variance = np.nanmean(standardised, axis=0), np.nanvar(standardised, axis=0, ddof=1)
    if len(counts) < 2 or own_variance.var() == 0:
        return own_shift, own_variance
    prior_shift, prior_spread = own_shift.mean(), own_shift.var(ddof=1)
    # The inverse gamma prior that has the variances' own mean and variance.
    shape = 2 + own_variance.mean() ** 2 / own_variance.var(ddof=1)
    scale = own_variance.mean() * (shape - 1)
    shift, variance = own_shift, own_variance
    for _ in range(200):
        trust = prior_spread * counts
        shift = (trust * own_shift + variance * prior_shift) / (trust + variance)
        squares = (counts - 1) * own_variance + counts * (own_shift - shift) ** 2
        previous, variance = variance, (squares / 2 + scale) / (counts / 2 + shape - 1)
        if np.allclose(variance, previous, rtol=1e-9):
            break
    return shift, variance
