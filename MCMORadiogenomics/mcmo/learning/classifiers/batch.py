"""What the six classifiers share.

A learner is built on the cases, their labels and several training sets (sets x cases). Its ``fit`` takes
feature masks (masks x features) and returns a model of arrays that begin with the axes sets x masks.
A model's ``decide`` gives sets x masks x cases, above zero where the case looks mutant under equal priors.
The final fit is the same call with one training set.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Protocol

import numpy as np

from mcmo.base.arrays import Bools, Floats
from mcmo.learning.objectives import equal_prior_weights
from mcmo.learning.recipe import Settings

BATCH_ELEMENTS = 2**22
"""The most numbers that one working array holds, unless a single mask needs more."""


class Model(Protocol):
    def decide(self, X: Floats, cases: Floats) -> Floats:
        """Decisions for the rows of X. Models that compare with the training cases share one copy of them."""


class Learner(ABC):
    def __init__(self, X: Floats, y: Bools, training: Bools, settings: Settings) -> None:
        self.X, self.y, self.training, self.settings = X, y, training, settings
        self.weights = equal_prior_weights(y, training)
        self.signs = np.where(y, 1.0, -1.0)

    @abstractmethod
    def fit(self, masks: Bools) -> Model: ...

    def class_shares(self) -> Floats:
        """Weights that average over one class of one training set: (mutant, wild type) x sets x cases."""
        members = np.stack([self.training & self.y, self.training & ~self.y])
        return members / members.sum(axis=-1, keepdims=True)


def batches(count: int, elements_each: int) -> Iterator[slice]:
    """Slices of ``range(count)`` that keep a working array within `BATCH_ELEMENTS`."""
    size = max(1, BATCH_ELEMENTS // max(1, elements_each))
    return (slice(start, start + size) for start in range(0, count, size))


def tiles(masks: Bools, X: Floats, cases: Floats) -> Iterator[tuple[slice, slice]]:
    """Slices of the masks and of X whose distances to the cases fit in one batch."""
    width = max(cases.shape)
    for rows in batches(len(X), width):
        for some in batches(len(masks), len(X[rows]) * width):
            yield some, rows


def squared_distances(X: Floats, cases: Floats, scales: Floats) -> Floats:
    """Squared differences summed over the features, each times its scale: scales x rows of X x cases."""
    features = X.shape[1]
    # |x|^2 + |c|^2 - 2 x.c as one product, so that the large result is written once.
    left = np.ones((len(scales), len(X), features + 2))
    np.multiply(X, -2 * scales[:, None, :], out=left[..., :features])
    left[..., -1] = scales @ (X * X).T
    right = np.ones((len(scales), features + 2, len(cases)))
    right[:, :features] = cases.T
    right[:, -2] = scales @ (cases * cases).T
    return left @ right
