"""What the classifiers share.

A learner is built on the cases, their labels and several training sets (sets x cases). Its ``fit`` takes
feature masks (masks x features) and returns a decider, whose arrays begin with the axes sets x masks.
Its ``decide`` gives sets x masks x cases, above zero where the case looks mutant under equal priors.
The final fit is the same call with one training set.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import ClassVar, Protocol

import numpy as np

from mcmo.base import Bools, Floats, Ints
from mcmo.learning.objectives import equal_prior_weights
from mcmo.learning.recipe import ClassifierSettings

BATCH_ELEMENTS = 2**19
"""How many numbers a working array should hold. More would bound memory less and miss the cache more."""


class Decider(Protocol):
    def decide(self, X: Floats, cases: Floats) -> Floats:
        """Decisions for the rows of X. Those that compare with the training cases share one copy of them."""


class Learner(ABC):
    title: ClassVar[str]
    compares_cases: ClassVar[bool] = False
    """Whether its decider needs the training rows, which may then be pools of several cases."""

    def __init__(self, X: Floats, y: Bools, training: Bools | Ints, settings: ClassifierSettings) -> None:
        self.X, self.y, self.training, self.settings = X, y, training, settings
        self.weights = equal_prior_weights(y, training)
        self.signs = np.where(y, 1.0, -1.0)

    @abstractmethod
    def fit(self, masks: Bools) -> Decider: ...

    def class_shares(self) -> Floats:
        """Weights that average over one class of one training set: (mutant, wild type) x sets x cases."""
        members = np.stack([self.training * self.y, self.training * ~self.y])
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


def feature_lists(masks: Bools, spare: int = 0) -> Ints:
    """Each mask's features, padded with the index after the last to a common length plus ``spare``."""
    features = masks.shape[1]
    lists = np.sort(np.where(masks, np.arange(features), features), axis=1)[:, : masks.sum(axis=1).max()]
    return np.column_stack([lists, np.full((len(masks), spare), features)])


def squared_distances(X: Floats, cases: Floats, masks: Bools, factors: Floats | float = 1) -> Floats:
    """Over each mask's features, times its factor: masks x rows of X x cases."""
    # |x|^2 + |c|^2 - 2 x.c as one product, so that the large result is written once.
    lists = feature_lists(masks, spare=2)
    left, right = (np.vstack([rows.T, np.zeros(len(rows))]).take(lists, axis=0) for rows in (X, cases))
    left[:, -2], left[:, -1] = masks @ (X * X).T / -2, -0.5
    right[:, -2], right[:, -1] = 1, masks @ (cases * cases).T
    left *= -2 * np.reshape(factors, (-1, 1, 1))
    return left.mT @ right
