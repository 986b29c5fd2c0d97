"""Logistic regression on a few variables. Workers start a second sooner for not importing scikit-learn."""

import numpy as np

from mcmo.base import Bools, Floats
from mcmo.learning.calibration import sigmoid

_MOST_STEPS = 200


def fit_logistic(X: Floats, y: Bools, weights: Floats, ridge: float) -> tuple[Floats, Floats]:
    """The coefficients with the intercept last, and their covariance. The intercept is not penalised."""
    design = np.column_stack([X, np.ones(len(X))])
    penalty = np.append(np.full(X.shape[1], ridge), 0)
    coefficients = np.zeros(design.shape[1])
    for _ in range(_MOST_STEPS):
        fitted = sigmoid(design @ coefficients)
        hessian = (weights * fitted * (1 - fitted) * design.T) @ design + np.diag(penalty + 1e-10)
        step = np.linalg.solve(hessian, (weights * (y - fitted)) @ design - penalty * coefficients)
        # Newton's step cannot overshoot when damped by how far it would move any log odds (Bach 2010).
        reach = np.abs(design @ step).max() + 1e-12
        coefficients += step * np.log1p(reach) / reach
        if reach < 1e-8:
            break
    return coefficients, np.linalg.inv(hessian)
