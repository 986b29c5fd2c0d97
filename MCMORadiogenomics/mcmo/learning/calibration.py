"""Turning a classifier's decisions into probabilities under equal priors."""

import numpy as np

from mcmo.base.arrays import Bools, Floats
from mcmo.learning.objectives import equal_prior_weights

COMMON_SLOPE = 0.5
"""Log odds per standard deviation of evidence: about what an AUC of 0.64 gives."""
NEWTON_STEPS = 30


def sigmoid(log_odds: Floats) -> Floats:
    return 0.5 + 0.5 * np.tanh(log_odds / 2)


def evidence(decisions: Floats) -> Floats:
    """The mean over masks, the second-last axis. Large decisions are damped, so no outlier sets the slope."""
    return np.arcsinh(decisions).mean(axis=-2)


def calibrate(held_out: Floats, y: Bools, prior_cases: float = 0) -> tuple[Floats, Floats]:
    """The slope (never negative) and intercept of a logistic fit to each row of held-out evidence.

    Platt's softened labels keep the slope finite where the classes separate.
    ``prior_cases`` draws it toward `COMMON_SLOPE`.
    """
    weights = equal_prior_weights(y, np.ones_like(y))
    centre = held_out @ weights / len(y)
    spread = np.sqrt((held_out - centre[:, None]) ** 2 @ weights / len(y))
    scale = np.divide(1, spread, out=np.zeros_like(spread), where=spread > 1e-9)
    z = (held_out - centre[:, None]) * scale[:, None]
    softening = 1 / (len(y) / 2 + 2)
    targets = np.where(y, 1 - softening, softening)
    stiffness = prior_cases / 4 + 1e-9

    slope, intercept = np.zeros((2, len(z)))
    for _ in range(NEWTON_STEPS):
        fitted = sigmoid(slope[:, None] * z + intercept[:, None])
        errors, bend = weights * (targets - fitted), weights * fitted * (1 - fitted)
        pull_slope, pull_intercept = (
            (errors * z).sum(axis=1) + stiffness * (COMMON_SLOPE - slope),
            errors.sum(axis=1),
        )
        a, b, c = (bend * z * z).sum(axis=1) + stiffness, (bend * z).sum(axis=1), bend.sum(axis=1)
        step = (c * pull_slope - b * pull_intercept) / (a * c - b * b)
        slope += step
        intercept += (pull_intercept - b * step) / c
        if np.abs(step).max() < 1e-6:
            break
    useful = (slope > 0) & (scale > 0)
    return useful * slope * scale, useful * (intercept - slope * scale * centre)
