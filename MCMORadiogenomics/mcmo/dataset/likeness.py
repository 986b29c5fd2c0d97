"""Which rows resemble one another in their features. Ranks are compared, so no unit or outlier matters."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import pairwise

import numpy as np
import pandas as pd

from mcmo.base import Floats, Ints

_ENOUGH_FEATURES = 10
_MOST_FEATURES = 100
_NEIGHBOUR = 10
_NEAR = 0.4
"""Of the distance to the tenth neighbour. This links under 1% of real patients."""
_PAIRED = 0.65
"""Of the distance to the second neighbour, in a table where that holds for a third of the rows."""
_ROWS_AT_ONCE = 4096
_SEARCHES = 4
_STANDARD_ERRORS = 3
_ALIKE = 0.25
"""A mean cosine. On real kidney tumours it is 0.64 for two scans of a patient, and 0.19 within a site."""


class Likeness:
    def __init__(self, features: pd.DataFrame) -> None:
        self._features = features

    @cached_property
    def _ranks(self) -> np.ndarray:
        """Centred, and zero where a value is missing. An even sample of the features tells as much as all."""
        names = sorted(self._features)
        sample = self._features[names[:: -(-len(names) // _MOST_FEATURES)]]
        ranks = sample.rank(pct=True)
        ranks = (ranks - ranks.mean()).fillna(0).to_numpy(dtype=np.float32)
        return np.ascontiguousarray(ranks[:, ranks.any(axis=0)])

    def are_alike(self, sets: Sequence[Sequence[int]]) -> bool:
        """Whether rows of one set resemble each other more than any two rows do."""
        pairs = np.array([pair for rows in sets for pair in pairwise(rows)])
        if not len(pairs) or not self._ranks.size:
            return False
        directions, spread = self._directions
        cosines = (directions[pairs[:, 0]] * directions[pairs[:, 1]]).sum(axis=1)
        return bool(cosines.mean() > max(_ALIKE, _STANDARD_ERRORS * spread / np.sqrt(len(pairs))))

    @cached_property
    def _directions(self) -> tuple[np.ndarray, float]:
        """The rows as centred unit vectors, and the standard deviation of the cosine between any two."""
        lengths = np.linalg.norm(self._ranks, axis=1, keepdims=True)
        directions = self._ranks / np.maximum(lengths, 1e-9)
        directions -= directions.mean(axis=0)
        return directions, float(np.linalg.norm(directions.T @ directions)) / len(directions)

    def near_copies(self) -> list[tuple[int, int]]:
        """Pairs of rows that are far closer to each other than to their other neighbours."""
        rows, features = self._ranks.shape
        if rows <= _NEIGHBOUR or features < 3:
            return []
        random = np.random.default_rng(0)
        pairs: set[tuple[int, int]] = set()
        for _ in range(1 if rows <= _ROWS_AT_ONCE else _SEARCHES):
            for part in self._neighbourhoods(np.arange(rows), random):
                pairs.update(map(tuple, part[_near_pairs(self._ranks[part])].tolist()))
        return sorted(pairs)

    def _neighbourhoods(self, rows: Ints, random: np.random.Generator) -> Iterator[Ints]:
        """Halves the rows along random lines, which seldom part a close pair, so that time stays linear."""
        if len(rows) <= _ROWS_AT_ONCE:
            yield rows
            return
        ranks = self._ranks[rows]
        line = random.normal(size=len(rows)).astype(np.float32) @ ranks
        for half in np.array_split(rows[np.argsort(ranks @ line, kind="stable")], 2):
            yield from self._neighbourhoods(half, random)


def identical_rows(values: Floats) -> Iterator[tuple[int, int]]:
    """Pairs of rows with the same values, if these are too many and varied to agree by chance."""
    if values.shape[1] < _ENOUGH_FEATURES:
        return
    first: dict[bytes, int] = {}
    suspects = pd.Series(np.nan_to_num(values[:, :_MOST_FEATURES], posinf=0, neginf=0).sum(axis=1))
    for row in np.flatnonzero(suspects.duplicated(keep=False)).tolist():
        twin = first.setdefault(values[row].tobytes(), row)
        if twin != row and len(np.unique(values[row])) > _ENOUGH_FEATURES / 2:
            yield twin, row


def _near_pairs(ranks: np.ndarray) -> Ints:
    """Distances are squared throughout."""
    lengths = (ranks**2).sum(axis=1)
    # With few features chance comes closer, so a copy must be closer still.
    features = ranks.shape[1]
    near = (_NEAR if features >= _ENOUGH_FEATURES else 1e-5 ** (1 / features)) ** 2
    pairs, paired = [np.empty((0, 2), dtype=int)], []
    for rows in np.array_split(np.arange(len(ranks)), len(ranks) // 128 + 1):
        distances = (-2 * ranks[rows]) @ ranks.T
        distances += lengths
        distances += lengths[rows, None]
        distances[np.arange(len(rows)), rows] = np.inf
        nearest = np.sort(np.partition(distances, _NEIGHBOUR - 1, axis=1)[:, :_NEIGHBOUR], axis=1)
        limits = near * nearest[:, -1] - 1e-5  # rounding must not make a tie look close
        has_copy = np.flatnonzero(nearest[:, 0] < limits)
        places, others = np.nonzero(distances[has_copy] < limits[has_copy, None])
        pairs.append(np.column_stack([rows[has_copy[places]], others]))
        is_paired = nearest[:, 0] < _PAIRED**2 * nearest[:, 1]
        paired.append(np.column_stack([rows[is_paired], distances[is_paired].argmin(axis=1)]))
    if features >= _ENOUGH_FEATURES and sum(map(len, paired)) > len(ranks) / 3:
        pairs += paired
    return np.concatenate(pairs)
