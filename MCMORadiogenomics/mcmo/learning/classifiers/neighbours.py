"""k nearest neighbours."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from mcmo.base import Bools, Floats, Ints, Stored
from mcmo.learning.classifiers.batch import Learner, squared_distances, tiles

DEFAULT_NEIGHBOURS = 5
TIE = 1e-9


@dataclass(frozen=True)
class Neighbourhoods(Stored):
    """Decisions are the mutants' share of the neighbours' vote less the wild types'."""

    kind: ClassVar[str] = "neighbours"
    masks: Bools
    ballots: Floats
    """Sets x cases: each case's weight, negative for a wild type and zero outside the set."""
    counts: Ints

    def decide(self, X: Floats, cases: Floats) -> Floats:
        decisions = np.empty((len(self.ballots), len(self.masks), len(X)))
        for some, rows in tiles(self.masks, X, cases):
            distances = squared_distances(X[rows], cases, self.masks[some])
            for index, (ballots, count) in enumerate(zip(self.ballots, self.counts, strict=True)):
                voters = distances.take(np.flatnonzero(ballots), axis=-1)
                voters.partition(count - 1)
                # Cases tied with the last neighbour all vote, so that their order cannot matter.
                near = distances <= voters[..., count - 1, None] * (1 + TIE) + TIE
                tally = near.astype(float) @ np.column_stack([ballots, np.abs(ballots)])
                decisions[index, some, rows] = tally[..., 0] / tally[..., 1]
        return decisions


class NearestNeighbours(Learner):
    title = "Nearest neighbours"

    def fit(self, masks: Bools) -> Neighbourhoods:
        sizes = self.training.sum(axis=1)
        per_root = self.settings.neighbours_per_root
        wanted = DEFAULT_NEIGHBOURS if per_root is None else np.rint(per_root * np.sqrt(sizes))
        # With every case a neighbour, all decisions would be alike.
        counts = np.clip(wanted, 1, sizes // 2).astype(np.int64)
        return Neighbourhoods(masks, self.weights * self.signs, counts)
