"""The solutions that a fit offers, and the rule that chooses among them."""

from dataclasses import dataclass, replace

import numpy as np

from mcmo.base import Bools, Floats, Ints, Stored
from mcmo.learning.fusion import shift

NEAREST = 5
"""How many solutions an averaging model uses where none passes."""


@dataclass(frozen=True)
class ParetoSet(Stored):
    """Each solution's two objectives and AUC, from cross-validation within the training cases.

    The search's Pareto front comes first. It is narrow, as calibrated classifiers all balance the two errors.
    So the default solution follows at a range of cut-offs, which trade specificity for sensitivity.
    """

    sensitivity: Floats
    specificity: Floats
    auc: Floats
    offsets: Floats
    """What is added to the solution's log odds. Zero on the front."""
    leans: Floats
    """The sensitivity less the specificity that the offset aims at. Zero on the front."""
    averages: bool
    fixed_offset: float = 0.0
    """What is added to the score's log odds, to give a fixed sensitivity or specificity."""

    def passes(self, thresholds: tuple[float, float]) -> Bools:
        return (self.sensitivity >= thresholds[0]) & (self.specificity >= thresholds[1])

    def score(self, solution_scores: Floats, thresholds: tuple[float, float]) -> Floats:
        """Each case's score, from those of cases x solutions."""
        return shift(solution_scores[:, self.choose(thresholds)].mean(axis=1), self.fixed_offset)

    def unfixed(self) -> "ParetoSet":
        return replace(self, fixed_offset=0.0)

    def choose(self, thresholds: tuple[float, float]) -> Bools:
        """The solutions whose mean is the score."""
        lean = thresholds[0] - thresholds[1]
        chosen = np.zeros(len(self.auc), dtype=bool)
        chosen[self._leaning(lean) if lean else self._on_front(thresholds)] = True
        return chosen

    def _on_front(self, thresholds: tuple[float, float]) -> Ints:
        """The highest AUC among those that pass, or all when averaging; else those that fall least short."""
        front = np.flatnonzero(self.leans == 0)
        passing = front[self.passes(thresholds)[front]]
        if len(passing):
            return passing if self.averages else passing[[self.auc[passing].argmax()]]
        worse_objective = np.minimum(self.sensitivity, self.specificity)[front]
        return front[np.argsort(-worse_objective, kind="stable")[: NEAREST if self.averages else 1]]

    def _leaning(self, lean: float) -> Ints:
        """The cut-off that leaves both thresholds the same margin, and so meets both if any cut-off does.

        Only the thresholds' difference is used. The search inflates its own sensitivity and specificity
        alike, so their difference carries over to new cases where their levels do not.
        """
        side = np.flatnonzero(np.sign(self.leans) == np.sign(lean))
        # Halfway between two cut-offs, the one that leans further is taken.
        return side[[np.abs(self.leans[side] - lean * (1 + 1e-6)).argmin()]]
