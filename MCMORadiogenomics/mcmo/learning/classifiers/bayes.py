"""Gaussian naive Bayes."""

from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np

from mcmo.base import Bools, Floats, Stored
from mcmo.learning.classifiers.batch import Learner


@dataclass(frozen=True)
class Gaussians(Stored):
    """Means and variances are (mutant, wild type) x sets x features. Decisions are log odds."""

    kind: ClassVar[str] = "gaussians"
    masks: Bools
    means: Floats
    variances: Floats

    def decide(self, X: Floats, cases: Floats) -> Floats:
        means, variances = self.means[..., None], self.variances[..., None]
        mutant, wild_type = (X.T - means) ** 2 / variances + np.log(variances)
        return self.masks.astype(float) @ ((wild_type - mutant) / 2)


class NaiveBayes(Learner):
    title = "Naive Bayes"

    def fit(self, masks: Bools) -> Gaussians:
        return Gaussians(masks, *self._moments)

    @cached_property
    def _moments(self) -> tuple[Floats, Floats]:
        shares = self.class_shares()
        means = shares @ self.X
        return means, np.maximum(shares @ self.X**2 - means**2, 0) + self.settings.bayes_smoothing
