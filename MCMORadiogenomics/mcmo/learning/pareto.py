"""The solutions that a fit offers, and the rule that chooses among them."""

from dataclasses import dataclass

import numpy as np

from mcmo.base.arrays import Bools, Floats

NEAREST = 5
"""How many solutions an averaging model uses where none passes."""
LEAST_ERROR = 0.02
"""A search can remove every error on its own folds, so a lower rate than this is not believed."""


@dataclass(frozen=True)
class ParetoSet:
    """Each solution's two objectives and AUC, from cross-validation within the training cases.

    Solutions with an offset of zero are the search's Pareto front. That front is narrow, as calibrated
    classifiers all balance the two errors. So one solution is also offered with a range of offsets added to
    its log odds, which trade sensitivity for specificity from one extreme to the other.
    """

    sensitivity: Floats
    specificity: Floats
    auc: Floats
    offsets: Floats
    averages: bool

    def passes(self, thresholds: tuple[float, float]) -> Bools:
        return (self.sensitivity >= thresholds[0]) & (self.specificity >= thresholds[1])

    def choose(self, thresholds: tuple[float, float]) -> Bools:
        """The solutions whose mean is the score.

        Equal thresholds favour neither error, so they choose on the front. Of the solutions that pass, the
        paper takes the highest AUC and an averaging model takes all. Where none passes, or AUCs tie, the one
        whose worse error is the smallest part of what its threshold allows comes first.
        """
        leaning = thresholds[0] != thresholds[1]
        eligible = leaning | (self.offsets == 0)
        passing = eligible & self.passes(thresholds)
        if self.averages and not leaning and passing.any():
            return passing

        errors = 1 - np.stack([self.sensitivity, self.specificity])
        strain = np.maximum(errors, LEAST_ERROR) / np.maximum(1 - np.array(thresholds), 1e-6)[:, None]
        merit = passing * (1 if self.averages else 1 + self.auc)
        lean = self.offsets * (thresholds[0] - thresholds[1])
        order = np.lexsort((errors.sum(axis=0), -lean, strain.max(axis=0), -merit, ~eligible))
        chosen = np.zeros_like(eligible)
        chosen[order[: NEAREST if self.averages and not leaning else 1]] = True
        return chosen & eligible
