"""k nearest neighbours."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from mcmo.base import Bools, Floats, Ints, Stored
from mcmo.learning.classifiers.batch import Learner, squared_distances, tiles

DEFAULT_NEIGHBOURS = 5
POOL_REACH = 3
TIE = 1e-9


@dataclass(frozen=True)
class Neighbourhoods(Stored):
    """Decisions are the mutants' share of the neighbours' vote less the wild types'."""

    kind: ClassVar[str] = "neighbours"
    masks: Bools
    ballots: Floats
    """Sets x cases: each case's weight, negative for a wild type and zero outside the set."""
    counts: Ints
    tapered: bool = False
    """Whether a vote falls with distance, to nothing at the last neighbour (Dudani 1976)."""

    def decide(self, X: Floats, cases: Floats) -> Floats:
        decisions = np.empty((len(self.ballots), len(self.masks), len(X)))
        for some, rows in tiles(self.masks, X, cases):
            distances = squared_distances(X[rows], cases, self.masks[some])
            for index, (ballots, count) in enumerate(zip(self.ballots, self.counts, strict=True)):
                voters = distances.take(np.flatnonzero(ballots), axis=-1)
                voters.partition(count - 1)
                # Cases tied with the last neighbour all vote, so that their order cannot matter.
                room = voters[..., count - 1, None] * (1 + TIE) + TIE - distances
                votes = np.maximum(room, 0) if self.tapered else (room >= 0).astype(float)
                tally = votes @ np.column_stack([ballots, np.abs(ballots)])
                decisions[index, some, rows] = tally[..., 0] / tally[..., 1]
        return decisions


class NearestNeighbours(Learner):
    title = "Nearest neighbours"
    compares_cases = True

    def fit(self, masks: Bools) -> Neighbourhoods:
        sizes, rows = self.training.sum(axis=1), np.count_nonzero(self.training, axis=1)
        per_root = self.settings.neighbours_per_root
        wanted = DEFAULT_NEIGHBOURS if per_root is None else np.rint(per_root * np.sqrt(sizes))
        if (rows < sizes).any():
            # The nearest cases would be scattered over many more pools than they fill.
            counts = np.clip(np.rint(POOL_REACH * wanted * rows / sizes) + 1, 2, rows)
            return Neighbourhoods(masks, self.weights * self.signs, counts.astype(np.int64), tapered=True)
        # With every case a neighbour, all decisions would be alike.
        counts = np.clip(wanted, 1, sizes // 2)
        return Neighbourhoods(masks, self.weights * self.signs, counts.astype(np.int64))
