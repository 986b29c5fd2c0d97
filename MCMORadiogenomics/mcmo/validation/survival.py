"""Whether held-out scores go with survival. Each function takes one value per patient."""

import math
import warnings
from dataclasses import dataclass

import numpy as np
import scipy  # it loads scipy.stats, which is slow, at first use

from mcmo.base import Bools, Floats, Stored
from mcmo.validation.intervals import UNKNOWN, Interval, Z
from mcmo.validation.metrics import CUT

_LARGEST_STANDARD_ERROR = 10
"""Beyond this, Cox's likelihood has no maximum: the score orders the events without error."""


@dataclass(frozen=True)
class Prognosis(Stored):
    patients: int
    events: int
    log_rank_p: float
    """Between those who screen positive and the others."""
    hazard_ratio: Interval
    """Cox's, per standard deviation of the score."""
    p_value: float
    adjusted_hazard_ratio: Interval
    """The same, beside the tumour's size."""
    adjusted_p_value: float
    c_index: Interval


def assess_prognosis(times: Floats, events: Bools, scores: Floats, sizes: Floats) -> Prognosis:
    spread = scores.std(ddof=1)
    standard = (scores - scores.mean()) / spread if spread > 0 else np.zeros_like(scores)
    sized = np.isfinite(sizes)
    both = np.column_stack([standard, sizes])[sized]
    hazard_ratio, p_value = _cox(times, events, standard[:, None])
    adjusted, adjusted_p = _cox(times[sized], events[sized], both)
    return Prognosis(
        patients=len(times),
        events=int(events.sum()),
        log_rank_p=_log_rank(times, events, scores > CUT),
        hazard_ratio=hazard_ratio,
        p_value=p_value,
        adjusted_hazard_ratio=adjusted,
        adjusted_p_value=adjusted_p,
        c_index=_concordance(times, events, scores),
    )


def kaplan_meier(times: Floats, events: Bools) -> tuple[Floats, Floats]:
    """The curve's steps, from time zero."""
    curve = scipy.stats.ecdf(scipy.stats.CensoredData.right_censored(times, ~events)).sf
    return np.append(0.0, curve.quantiles), np.append(1.0, curve.probabilities)


def _log_rank(times: Floats, events: Bools, positive: Bools) -> float:
    if positive.all() or not positive.any():
        return math.nan
    sides = [
        scipy.stats.CensoredData.right_censored(times[side], ~events[side]) for side in (positive, ~positive)
    ]
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # no event while both are at risk
        return float(scipy.stats.logrank(*sides).pvalue)


def _cox(times: Floats, events: Bools, design: Floats) -> tuple[Interval, float]:
    """The first column's hazard ratio, with Efron's rule for ties."""
    from statsmodels.duration.hazard_regression import PHReg  # slow to import

    centred = design - design.mean(axis=0) if events.any() else design
    if not events.any() or np.linalg.matrix_rank(centred) < design.shape[1]:
        return UNKNOWN, math.nan
    centred[:, 1:] /= centred[:, 1:].std(axis=0)
    try:
        with warnings.catch_warnings(action="ignore"):
            fitted = PHReg(times, centred, status=events.astype(int), ties="efron").fit()
            error = fitted.bse[0]
    except np.linalg.LinAlgError:
        error = math.inf
    if not error < _LARGEST_STANDARD_ERROR:
        return UNKNOWN, math.nan
    ratios = np.exp([fitted.params[0], *fitted.conf_int()[0]])
    return Interval(*ratios.tolist()), float(fitted.pvalues[0])


def _concordance(times: Floats, events: Bools, scores: Floats) -> Interval:
    """Harrell's C, with the variance of a U-statistic. A higher score should mean an earlier event."""
    agreeing, pairs = np.zeros((2, len(times)))
    for patient in np.flatnonzero(events):
        outlived = (times > times[patient]) | ((times == times[patient]) & ~events)
        agreement = outlived * (np.sign(scores[patient] - scores) + 1) / 2
        agreeing += agreement
        pairs += outlived
        agreeing[patient] += agreement.sum()
        pairs[patient] += outlived.sum()
    if not pairs.any():
        return UNKNOWN
    index = float(agreeing.sum() / pairs.sum())
    margin = Z * float(np.linalg.norm(agreeing - index * pairs) / (pairs.sum() / 2))
    return Interval(index, max(index - margin, 0.0), min(index + margin, 1.0))
