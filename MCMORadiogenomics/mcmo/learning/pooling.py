"""Summaries that each stand for several patients, so that a model holds no one's own numbers."""

from dataclasses import dataclass

import numpy as np

from mcmo.base import Bools, Floats, Ints, finite_or_nan

FEWEST_PATIENTS = 5
MOST_POOLS = 25
"""For each class. The classifiers that compare cases then take time in step with the patients."""


@dataclass(frozen=True)
class Pools:
    """The rows that new cases are compared with, for several training sets."""

    X: Floats
    y: Bools
    sizes: Ints
    """Sets x rows: how many of the set's cases each row stands for."""


def pool_cases(
    X: Floats, y: Bools, training: Bools, patients: Ints, importance: Floats | float = 1.0
) -> Pools:
    """Each training set's patients as the means of groups of one class, alike in the important features.

    A set of all the cases has five patients or more in each group. A smaller set is never stored. It
    has as many groups, and so smaller ones, so that its classifier can follow as fine a pattern.
    """
    means, labels, sets, sizes = [], [], [], []
    for index, rows in enumerate(training):
        for label in (True, False):
            in_class = rows & (y == label)
            people = patient_means(X[in_class], patients[in_class])
            cases_each = np.unique(patients[in_class], return_counts=True)[1]
            count = np.clip(len(np.unique(patients[y == label])) // FEWEST_PATIENTS, 1, MOST_POOLS)
            for members in _alike(people * importance, min(count, len(people))):
                means.append(people[members].mean(axis=0))
                labels.append(label)
                sets.append(index)
                sizes.append(cases_each[members].sum())
    in_set = np.arange(len(training))[:, None] == sets
    return Pools(np.array(means), np.array(labels), in_set * sizes)


def patient_means(values: Floats, patients: Ints) -> Floats:
    """A row for each patient: the mean of their known values, or NaN."""
    values = finite_or_nan(values)
    order = np.argsort(patients, kind="stable")
    starts = np.unique(patients[order], return_index=True)[1]
    if len(starts) == len(patients):
        return values[order]
    known = np.add.reduceat(~np.isnan(values[order]), starts, dtype=float)
    return np.add.reduceat(np.nan_to_num(values[order]), starts) / np.where(known > 0, known, np.nan)


def mean_at(values: Floats, position: float, width: int = FEWEST_PATIENTS) -> Floats:
    """Each column's mean of ``width`` consecutive known values: the lowest at 0, the highest at 1.

    At a width of 1 this is the quantile. It is NaN where fewer values are known.
    """
    ordered = np.sort(finite_or_nan(values), axis=0)
    spare = np.isfinite(ordered).sum(axis=0) - width
    start = position * np.maximum(spare, 0)
    steps = np.arange(width)[:, None]
    ranks = np.concatenate([np.floor(start) + steps, np.ceil(start) + steps]).astype(np.int64)
    window = np.take_along_axis(ordered, ranks.clip(max=len(ordered) - 1), axis=0)
    return np.where(spare >= 0, (window / len(window)).sum(axis=0), np.nan)


def rests_on_few(people: Floats) -> Bools:
    """The columns in which one to four patients differ from the rest. Any summary would give them away."""
    known = np.isfinite(people).sum(axis=0)
    like_the_rest = (people == mean_at(people, 0.5, width=1)).sum(axis=0)
    differing = known - like_the_rest
    return (known < FEWEST_PATIENTS) | ((differing > 0) & (differing < FEWEST_PATIENTS))


def cases_of_enough_patients(patients: Ints) -> int:
    """How many cases are sure to come from five patients."""
    cases_each = np.sort(np.unique(patients, return_counts=True)[1])
    return int(cases_each[1 - FEWEST_PATIENTS :].sum()) + 1


def rounded_up(limit: float) -> float:
    """The next step of a scale that rises by 4% a step, for a limit that one patient set."""
    return float(2 ** (np.floor(16 * np.log2(limit) + 1) / 16)) if limit > 0 else 0.0


def _alike(people: Floats, count: int) -> list[Ints]:
    """Groups of even size. Each is the most outlying patient left, with their nearest (microaggregation)."""
    left, groups = np.arange(len(people)), []
    squares = (people**2).sum(axis=1)
    for groups_left in range(count, 0, -1):
        rows = people[left]
        outlier = rows[(squares[left] - 2 * rows @ rows.mean(axis=0)).argmax()]
        nearest_first = left[np.argsort(squares[left] - 2 * rows @ outlier, kind="stable")]
        members, left = np.split(nearest_first, [len(left) // groups_left])
        groups.append(members)
    return groups
