"""Turning a classifier's decisions into probabilities under equal priors."""

import numpy as np

from mcmo.base import Bools, Floats
from mcmo.learning.objectives import equal_prior_weights

COMMON_SLOPE = 0.5
"""Log odds per standard deviation of evidence: about what an AUC of 0.64 gives."""
FAINT = 0.15
"""Evidence with less spread, such as a lasso's that kept next to nothing, is not magnified to that slope."""
ROUNDING = 1e-6
NEWTON_STEPS = 200


def sigmoid(log_odds: Floats) -> Floats:
    return 0.5 + 0.5 * np.tanh(log_odds / 2)


def evidence(decisions: Floats) -> Floats:
    """The mean over masks, the second-last axis. Large decisions are damped, so no outlier sets the slope."""
    return np.arcsinh(decisions).mean(axis=-2)


def calibrate(held_out: Floats, y: Bools, prior_cases: float = 0) -> tuple[Floats, Floats]:
    """Each row of held-out evidence's slope and intercept, under equal priors.

    Platt's softened labels keep the slope finite where the classes separate.
    """
    softening = 1 / (len(y) / 2 + 2)
    targets = np.where(y, 1 - softening, softening)
    slopes, intercepts = fit_sigmoid(held_out, targets, equal_prior_weights(y, np.ones_like(y)), prior_cases)
    return slopes, np.where(slopes > 0, intercepts, 0)  # rounding must not tip a silent classifier's vote


def fit_sigmoid(
    values: Floats, targets: Floats, weights: Floats, prior_cases: float = 0
) -> tuple[Floats, Floats]:
    """The slope, never negative, and the intercept of a logistic fit to each row of values.

    Targets lie strictly between 0 and 1. ``prior_cases`` draws the slope toward `COMMON_SLOPE`.
    """
    shares = weights / weights.sum()
    centre = values @ shares
    spread = np.sqrt((values - centre[:, None]) ** 2 @ shares)
    scale = (spread > ROUNDING) / np.maximum(spread, FAINT if prior_cases else ROUNDING)
    z = (values - centre[:, None]) * scale[:, None]
    furthest = np.abs(z).max(axis=1)
    stiffness = prior_cases / 4 + 1e-9
    flat = np.log((targets @ shares) / (1 - targets @ shares))

    slope, intercept = np.zeros(len(z)), np.full(len(z), flat)
    for _ in range(NEWTON_STEPS):
        fitted = sigmoid(slope[:, None] * z + intercept[:, None])
        errors, bend = targets - fitted, fitted * (1 - fitted)
        slope_pull, intercept_pull = (
            errors * z @ weights + stiffness * (COMMON_SLOPE - slope),
            errors @ weights,
        )
        a, b, c = bend * z * z @ weights + stiffness, bend * z @ weights, bend @ weights
        slope_step = (c * slope_pull - b * intercept_pull) / (a * c - b * b)
        intercept_step = (intercept_pull - b * slope_step) / c
        # Newton's step cannot overshoot when damped by how far it would move any log odds (Bach 2010).
        reach = np.abs(slope_step) * furthest + np.abs(intercept_step) + 1e-12
        damping = np.log1p(reach) / reach
        slope += damping * slope_step
        intercept += damping * intercept_step
        if reach.max() < 1e-6:
            break
    useful = (slope > 0) & (scale > 0)
    return np.where(useful, slope * scale, 0), np.where(useful, intercept - slope * scale * centre, flat)
