"""Two models on the same folds."""

import math
import warnings
from dataclasses import dataclass, replace

import numpy as np
import scipy  # it loads scipy.stats, which is slow, at first use

from mcmo.base import Floats, Stored
from mcmo.validation.calibration import cross_calibrated
from mcmo.validation.folds import Folds
from mcmo.validation.intervals import Estimate, Interval
from mcmo.validation.metrics import estimate_metrics, mean_fold_auc


@dataclass(frozen=True)
class Comparison(Stored):
    metrics: dict[str, Interval]
    """The rival's own figures."""
    advantage: dict[str, Interval]
    """The reference's figures less the rival's, paired patient by patient."""
    unpaired_p: float
    """The paper's t-test on the rounds' AUCs. Rounds share their cases, so it is optimistic."""

    @property
    def outcome(self) -> str:
        """How the reference's AUC stands to the rival's: better, worse or unclear."""
        auc = self.advantage["auc"]
        return "better" if auc.low > 0 else "worse" if auc.high < 0 else "unclear"


def compare(folds: Folds, reference: Floats, rivals: dict[str, Floats]) -> dict[str, Comparison]:
    ours = _estimates(folds, reference)
    comparisons = {}
    for name, scores in rivals.items():
        theirs = _estimates(folds, scores)
        comparisons[name] = Comparison(
            {metric: estimate.interval() for metric, estimate in theirs.items()},
            {metric: ours[metric].minus(theirs[metric]) for metric in ours},
            _unpaired_p(_round_aucs(folds, reference), _round_aucs(folds, scores)),
        )
    return comparisons


def _estimates(folds: Folds, scores: Floats) -> dict[str, Estimate]:
    return estimate_metrics(folds, scores, cross_calibrated(folds, scores))


def _round_aucs(folds: Folds, scores: Floats) -> Floats:
    rounds = zip(folds.assignment[:, None], scores[:, None], strict=True)
    return np.array([mean_fold_auc(replace(folds, assignment=one), values) for one, values in rounds])


def _unpaired_p(first: Floats, second: Floats) -> float:
    if len(first) < 2:
        return math.nan
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # rounds that all agree
        return float(scipy.stats.ttest_ind(first, second).pvalue)
