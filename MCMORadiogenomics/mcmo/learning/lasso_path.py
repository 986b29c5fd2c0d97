"""L1-penalised logistic regression, for every fold at once and for one penalty after another.

scikit-learn gives the same, but takes a second to import and fifty calls, and every saved model has a lasso.
"""

from collections.abc import Iterator

import numpy as np

from mcmo.base import Bools, Floats
from mcmo.learning.calibration import sigmoid

_TOLERANCE = 5e-3
"""How far a gradient may miss its optimum, as a share of the penalty."""
_MOST_STEPS = 20_000
_NEARLY = 0.9


def lasso_path(X: Floats, y: Bools, shares: Floats, penalties: Floats) -> Iterator[Floats]:
    """For each falling penalty: sets x coefficients, the intercept last. ``shares`` is sets x cases."""
    design = np.column_stack([X, np.ones(len(X))])
    penalised = np.append(np.ones(X.shape[1]), 0)
    coefficients = np.zeros((len(shares), design.shape[1]))
    for penalty in penalties:
        # Only the few features that are in, or nearly so, are fitted, until no other has a claim to join.
        working = coefficients.any(axis=0) | (penalised == 0)
        pulls = np.abs(_pulls(design, y, shares, coefficients)).max(axis=0)
        while True:
            working |= pulls > _NEARLY * penalty
            start, cuts = coefficients[:, working], penalty * penalised[working]
            coefficients[:, working] = _descend(
                design[:, working], y, shares, start, cuts, _TOLERANCE * penalty
            )
            pulls = np.abs(_pulls(design, y, shares, coefficients)).max(axis=0)
            if (pulls[~working] <= penalty).all():
                break
        yield coefficients.copy()


def _pulls(design: Floats, y: Bools, shares: Floats, coefficients: Floats) -> Floats:
    """The likelihood's gradient."""
    return (shares * (y - sigmoid(coefficients @ design.T))) @ design


def _descend(
    design: Floats, y: Bools, shares: Floats, start: Floats, cuts: Floats, tolerance: float
) -> Floats:
    """Accelerated proximal steps, whose momentum starts again whenever it points uphill."""
    curvature = np.linalg.norm(np.sqrt(shares.max(axis=0))[:, None] * design, ord=2) ** 2 / 4
    current, ahead, run = start, start, np.zeros((len(start), 1))
    for _ in range(_MOST_STEPS):
        moved = ahead + _pulls(design, y, shares, ahead) / curvature
        moved -= moved.clip(-cuts / curvature, cuts / curvature)
        if np.abs(moved - ahead).max() * curvature < tolerance:
            break
        downhill = ((moved - ahead) * (moved - current)).sum(axis=1, keepdims=True) > 0
        run = (run + 1) * downhill
        current, ahead = moved, moved + run / (run + 3) * (moved - current)
    return moved
