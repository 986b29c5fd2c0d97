"""What a cohort of a given size can show, before anything is trained."""

import math

from mcmo.validation.intervals import Interval, wilson_interval

USEFUL_AUC = 0.75
_Z_OF_80_PERCENT = 0.8416


def expected_width(positives: int, negatives: int) -> float:
    """How wide cross-validation's interval will be, for an AUC near `USEFUL_AUC`."""
    interval = _interval(USEFUL_AUC, positives, negatives)
    return interval.high - interval.low


def patients_needed(base_rate: float) -> int:
    """The cohort in which a model with `USEFUL_AUC` is shown to beat chance four times in five."""
    rarer = min(base_rate, 1 - base_rate)
    fewer = 6
    while True:
        patients = round(fewer / rarer)
        positives = round(patients * base_rate)
        counts = positives, patients - positives
        unlucky_auc = USEFUL_AUC - _Z_OF_80_PERCENT * math.sqrt(_variance(USEFUL_AUC, *counts))
        if _interval(unlucky_auc, *counts).low > 0.5:
            return patients
        fewer += 1


def _interval(auc: float, positives: int, negatives: int) -> Interval:
    return wilson_interval(auc, _variance(auc, positives, negatives), min(positives, negatives))


def _variance(auc: float, positives: int, negatives: int) -> float:
    """Hanley and McNeil's, alike for both classes, and doubled as in cross-validation."""
    placements = (auc / (2 - auc) + 2 * auc**2 / (1 + auc)) / 2 - auc**2
    return 2 * (auc * (1 - auc) + (positives + negatives - 2) * placements) / (positives * negatives)
