"""Logistic regression and linear discriminant analysis."""

from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np

from mcmo.base import Bools, Floats, Stored
from mcmo.learning.classifiers.batch import Learner, batches, feature_lists

TOLERANCE = 1e-3
MAX_STEPS = 5000
STEPS_PER_CHECK = 5


@dataclass(frozen=True)
class Linear(Stored):
    """Decisions are log odds."""

    kind: ClassVar[str] = "linear"
    coefficients: Floats
    intercepts: Floats

    def decide(self, X: Floats, cases: Floats) -> Floats:
        return self.coefficients @ X.T + self.intercepts[..., None]


class Logistic(Learner):
    """Elastic-net logistic regression, by accelerated proximal gradient steps on every mask at once."""

    title = "Logistic regression"

    def fit(self, masks: Bools) -> Linear:
        free = np.column_stack([masks, np.ones(len(masks))])
        penalised = np.append(np.ones(masks.shape[1]), 0)
        ridge = self.settings.logistic_ridge
        curvature = self._loss_curvature(free)[..., None] + ridge
        ratio = np.sqrt(curvature / ridge)
        lasso = self.settings.logistic_lasso * np.linalg.norm(self.weights, axis=1)[:, None, None] / 2

        # Single precision is twice as fast, and far finer than the tolerance.
        step, keep, momentum, cut, half_design, pull, signs = (
            np.ascontiguousarray(array, dtype=np.float32)
            for array in (
                free / curvature,
                1 - ridge * penalised / curvature,
                (ratio - 1) / (ratio + 1) * free,
                lasso * penalised / curvature,
                self._design.T / 2,
                self.weights[..., None] * self._design / 2,
                self.signs,
            )
        )
        current = ahead = np.zeros_like(step)
        for count in range(1, MAX_STEPS + 1):
            moved = ((signs - np.tanh(ahead @ half_design)) @ pull) * step + ahead * keep
            if self.settings.logistic_lasso:
                moved -= np.minimum(np.maximum(moved, -cut), cut)
            if count % STEPS_PER_CHECK == 0 and (np.abs(moved - ahead) * curvature).max() < TOLERANCE * ridge:
                break
            current, ahead = moved, moved + momentum * (moved - current)
        return Linear(moved[..., :-1].astype(float), moved[..., -1].astype(float))

    @cached_property
    def _design(self) -> Floats:
        return np.column_stack([self.X, np.ones(len(self.X))])

    @cached_property
    def _hessian(self) -> tuple[Floats, Floats]:
        """The loss's Hessian where it is steepest, and its largest eigenvalue, for each training set."""
        hessian = (self.weights[:, None, :] * self._design.T) @ self._design / 4
        return hessian, np.linalg.eigvalsh(hessian)[:, -1:].astype(float)

    def _loss_curvature(self, free: Floats) -> Floats:
        """An upper bound for each mask: its Hessian's Frobenius norm, or that of all the features."""
        hessian, largest = self._hessian
        return np.minimum(np.sqrt(((free @ hessian**2) * free).sum(axis=-1)), largest)


class Discriminant(Learner):
    """The two classes share their mean covariance, which is shrunk toward a sphere."""

    title = "Discriminant analysis"

    def fit(self, masks: Bools) -> Linear:
        means, covariance = self._moments
        sets, features = len(covariance), masks.shape[1]
        shrinkage = self.settings.discriminant_shrinkage
        sphere = covariance.diagonal(axis1=1, axis2=2)[:, :features] @ masks.T / masks.sum(axis=1)

        # Each system holds only its mask's features, padded to a common size with the empty last one.
        used = feature_lists(masks)
        coefficients = np.zeros((sets, len(masks), features + 1))
        shrunk = (1 - shrinkage) * covariance.reshape(sets, -1)
        for some in batches(len(masks), sets * used.shape[1] ** 2):
            picks = used[some]
            systems = shrunk.take(picks[:, :, None] * (features + 1) + picks[:, None, :], axis=1)
            np.einsum("...ii->...i", systems)[...] += shrinkage * sphere[:, some, None] + 1e-12
            solved = np.linalg.solve(systems, (means[0] - means[1])[:, picks, None])
            np.put_along_axis(coefficients[:, some], picks[None], solved[..., 0], axis=-1)
        intercepts = -(coefficients @ means.mean(axis=0)[..., None])[..., 0]
        return Linear(coefficients[..., :features], intercepts)

    @cached_property
    def _moments(self) -> tuple[Floats, Floats]:
        X = np.column_stack([self.X, np.zeros(len(self.X))])
        shares = self.class_shares()
        means = shares @ X
        residuals = X - np.where(self.y[:, None], means[0][:, None], means[1][:, None])
        return means, (shares.mean(axis=0)[..., None] * residuals).mT @ residuals
