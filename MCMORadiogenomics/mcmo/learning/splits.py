"""Dividing cases into folds."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from mcmo.base import Bools, Floats, Ints

_REFITTED_FOLDS = 3


def stratified_folds(y: Bools, groups: ArrayLike | None, n_folds: int, rng: np.random.Generator) -> Ints:
    """The fold of each case. Groups stay together, and each class is spread as evenly as they allow.

    With fewer groups than folds, the last folds are empty.
    """
    y = np.asarray(y, dtype=bool)
    group_of = np.arange(len(y)) if groups is None else _numbered_by_appearance(groups)
    counts = np.column_stack([np.bincount(group_of, weights=members) for members in (y, ~y)])
    shares = counts / np.maximum(counts.sum(axis=0), 1)
    # Large groups go first, while every fold still has room for them.
    order = np.lexsort((rng.permutation(len(counts)), -counts[:, 0], -shares.max(axis=1)))

    mutants, wild_types, sizes = [0.0] * n_folds, [0.0] * n_folds, [0] * n_folds
    fold_of = np.empty(len(counts), dtype=np.int64)
    for group, (mutant, wild_type) in zip(order.tolist(), shares[order].tolist(), strict=True):
        crowding = [mutant * m + wild_type * w for m, w in zip(mutants, wild_types, strict=True)]
        _, _, fold = min(zip(crowding, sizes, range(n_folds), strict=True))
        fold_of[group] = fold
        mutants[fold] += mutant
        wild_types[fold] += wild_type
        sizes[fold] += 1
    return fold_of[group_of]


def inner_splits(
    y: Bools, groups: ArrayLike | None, n_folds: int, rng: np.random.Generator
) -> tuple[Bools, Ints]:
    """The training sets (folds x cases) for a search within a fit, and the set that judges each case.

    Every training set holds both classes. Where the groups do not allow that they are split, and where a
    class has one case it is never held out. Either only makes the search's own estimates optimistic.
    """
    for grouping in (groups, None):
        _, folds = np.unique(stratified_folds(y, grouping, n_folds, rng), return_inverse=True)
        training = folds != np.arange(folds.max() + 1)[:, None]
        if (training & y).any(axis=1).all() and (training & ~y).any(axis=1).all():
            return training, folds
    return np.ones((1, len(y)), dtype=bool), np.zeros(len(y), dtype=np.int64)


def out_of_fold_scores(
    score_unseen: Callable[[Ints, Ints], Floats], y: Bools, groups: ArrayLike | None, seed: int
) -> Floats | None:
    """Each case's score from a whole new fit to the others, or None where a class has too few cases.

    ``score_unseen`` is given the rows to fit and the rows to score.
    """
    training_sets, judged_by = inner_splits(y, groups, _REFITTED_FOLDS, np.random.default_rng(seed))
    if len(training_sets) < 2:
        return None
    scores = np.empty(len(y))
    for fold, training in enumerate(training_sets):
        held_out = np.flatnonzero(judged_by == fold)
        scores[held_out] = score_unseen(np.flatnonzero(training), held_out)
    return scores


def _numbered_by_appearance(groups: ArrayLike) -> Ints:
    """Group numbers that do not depend on how the groups are named."""
    numbers: dict[object, int] = {}
    return np.array([numbers.setdefault(group, len(numbers)) for group in np.asarray(groups).tolist()])
