"""Which cases are held out together."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from mcmo.base import Bools, Ints, Stored
from mcmo.learning import stratified_folds

MOST_GROUPS_LEFT_OUT_SINGLY = 20
_LEAST_MEAN_GROUP_SIZE = 5


@dataclass(frozen=True)
class Folds(Stored):
    assignment: Ints
    """Rounds by cases: the fold in which each case is held out."""
    labels: Bools
    patients: Ints
    """Cases with one number are or may be one patient, and count as one in every interval."""
    uneven: bool = False
    """The folds follow groups and not the labels, so each weighs by its numbers in the two classes."""
    refitted: bool = True
    """Each fold had its own model. False when one finished model scored every case."""

    def __iter__(self) -> Iterator[tuple[int, Ints]]:
        """Each fold's round and held-out cases."""
        for round_, row in enumerate(self.assignment):
            for fold in np.unique(row):
                yield round_, np.flatnonzero(row == fold)

    def __len__(self) -> int:
        return sum(1 for _ in self)

    @property
    def rounds(self) -> int:
        return len(self.assignment)

    @property
    def independent(self) -> bool:
        """Whether one finished model scored them all, as one group, and no patient has two rows."""
        alone = len(np.unique(self.patients)) == len(self.patients)
        return not self.refitted and alone and len(self) == 1

    def others(self, held_out: Ints) -> Ints:
        return np.setdiff1d(np.arange(len(self.labels)), held_out)

    def only(self, cases: Bools) -> "Folds":
        """The same folds, for a subgroup."""
        return replace(
            self,
            assignment=self.assignment[:, cases],
            labels=self.labels[cases],
            patients=self.patients[cases],
            uneven=True,
        )

    def within(self, strata: Ints) -> "Folds":
        """Groups in which a case is only ever ranked against its own stratum.

        Even folds are pooled, as their models learned from like cases, and strata cut by fold are too thin.
        """
        folds = self.assignment if self.uneven else np.zeros_like(self.assignment)
        return replace(self, assignment=folds * (strata.max() + 1) + strata, uneven=True)


def repeated_folds(
    labels: Bools, patients: Ints, groups: Ints | None, *, rounds: int, n_folds: int, seed: int
) -> Folds:
    """Rounds of stratified folds that keep each patient, and each group, together."""
    rng = np.random.default_rng(seed)
    together = patients if groups is None else groups
    n_folds = min(n_folds, len(np.unique(together)))
    assignment = np.array([stratified_folds(labels, together, n_folds, rng) for _ in range(rounds)])
    return Folds(assignment, labels, patients, uneven=groups is not None)


def group_folds(labels: Bools, patients: Ints, groups: Ints) -> Folds:
    """Leave one group out at a time."""
    return Folds(groups[None], labels, patients, uneven=True)


def single_fold(labels: Bools, patients: Ints) -> Folds:
    """A test set that one finished model scores."""
    return Folds(np.zeros((1, len(labels)), dtype=np.int64), labels, patients, refitted=False)


def can_leave_out_singly(labels: Bools, groups: Ints) -> bool:
    """Whether the groups are like sites: few, large and mostly with both classes, so that each has an AUC."""
    mixed = np.intersect1d(groups[labels], groups[~labels])
    few = len(np.unique(groups)) <= min(MOST_GROUPS_LEFT_OUT_SINGLY, len(groups) / _LEAST_MEAN_GROUP_SIZE)
    return few and bool(np.isin(groups, mixed).mean() >= 0.5)
