"""Two models on the same folds."""

import math
import warnings
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import scipy  # it loads scipy.stats, which is slow, at first use

from mcmo.base import Floats, Stored
from mcmo.validation.folds import Folds
from mcmo.validation.intervals import Interval
from mcmo.validation.metrics import estimate_metrics, mean_fold_auc


class Predictions(NamedTuple):
    """Both are rounds by cases."""

    scores: Floats
    probabilities: Floats


@dataclass(frozen=True)
class Comparison(Stored):
    metrics: dict[str, Interval]
    """The rival's own figures."""
    advantage: dict[str, Interval]
    """The reference's figures less the rival's, paired patient by patient."""
    unpaired_p: float
    """The paper's t-test on the rounds' AUCs. Rounds share their cases, so it is optimistic."""
    p_value: float = math.nan
    """Of the paired difference in AUC."""

    @property
    def outcome(self) -> str:
        """How the reference's AUC stands to the rival's: better, worse or unclear."""
        auc = self.advantage["auc"]
        return "better" if auc.low > 0 else "worse" if auc.high < 0 else "unclear"


def compare(folds: Folds, reference: Predictions, rivals: dict[str, Predictions]) -> dict[str, Comparison]:
    ours = estimate_metrics(folds, *reference)
    comparisons = {}
    for name, rival in rivals.items():
        theirs = estimate_metrics(folds, *rival)
        comparisons[name] = Comparison(
            metrics={metric: estimate.interval() for metric, estimate in theirs.items()},
            advantage={metric: ours[metric].minus(theirs[metric])[0] for metric in ours},
            unpaired_p=_unpaired_p(_round_aucs(folds, reference.scores), _round_aucs(folds, rival.scores)),
            p_value=ours["auc"].minus(theirs["auc"])[1],
        )
    return comparisons


def _round_aucs(folds: Folds, scores: Floats) -> Floats:
    rounds = zip(folds.assignment[:, None], scores[:, None], strict=True)
    return np.array([mean_fold_auc(replace(folds, assignment=one), values) for one, values in rounds])


def _unpaired_p(first: Floats, second: Floats) -> float:
    if len(first) < 2:
        return math.nan
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # rounds that all agree
        return float(scipy.stats.ttest_ind(first, second).pvalue)
