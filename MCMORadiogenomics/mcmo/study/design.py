"""Choose a gene's folds, and refuse a design that cannot be validated."""

import numpy as np

from mcmo.base import InputError, Ints, numbered
from mcmo.dataset import Dataset
from mcmo.learning import FEWEST_CASES, Cases
from mcmo.study.cases import text_column
from mcmo.study.old_options import Options
from mcmo.validation import Folds, can_leave_out_singly, estimate_auc, group_folds, repeated_folds

FEWEST_PER_CLASS = 6
"""Half of them train under two-fold validation, and the search within needs three."""
FEWEST_TO_TEST = 2
_FEWEST_TO_TRAIN = 2


def shortage(
    gene: str, cases: Cases, fewest: int = FEWEST_PER_CLASS, purpose: str = "validate"
) -> str | None:
    """Why there are too few patients, if there are."""
    mutant, wild = (len(np.unique(cases.patients[cases.labels == label])) for label in (True, False))
    if min(mutant, wild) >= fewest:
        return None
    return (
        f"{gene} has too few patients to {purpose}: {mutant} mutant and {wild} wild type, where the minimum "
        f"is {fewest} of each."
    )


def groups_of(dataset: Dataset, cases: Cases, column: str | None) -> Ints | None:
    if column is None:
        return None
    names = text_column(dataset, column)[cases.rows]
    if (names == "").any():
        case = dataset.case_ids[cases.rows[names == ""][0]]
        raise InputError(f"Case {case} has no {column}, so it has no group. Fill it in, or exclude the case.")
    groups = numbered(names)
    patients, counts = np.unique(np.unique([cases.patients, groups], axis=1)[0], return_counts=True)
    if (counts > 1).any():
        patient = dataset.patient_ids[cases.rows[cases.patients == patients[counts > 1][0]][0]]
        raise InputError(
            f"Patient {patient} has two values of {column}, or a copy with identical features has another. "
            "A patient must lie in one group."
        )
    if groups.max() == 0:
        raise InputError(f"Every labelled case has the same {column}, so no group can be left out.")
    return groups


def check_harmonisable(dataset: Dataset, column: str | None) -> None:
    if column is None:
        return
    names = text_column(dataset, column)[~dataset.is_test]
    _, counts = np.unique(names[names != ""], return_counts=True)
    if (counts >= FEWEST_CASES).sum() < 2:
        raise InputError(
            f"Harmonising needs at least two values of {column} with {FEWEST_CASES} training cases each. "
            "Name the scanner or site column, or do not harmonise."
        )


def choose_folds(gene: str, cases: Cases, groups: Ints | None, options: Options) -> Folds:
    if groups is not None and can_leave_out_singly(cases.labels, groups):
        folds = group_folds(cases.labels, cases.patients, groups)
    else:
        rounds, n_folds = options.rounds_and_folds
        folds = repeated_folds(
            cases.labels, cases.patients, groups, rounds=rounds, n_folds=n_folds, seed=options.seed
        )
    if not can_validate(folds):
        raise InputError(
            f"{gene} cannot be validated with each {options.group or 'patient'} kept together: nearly all of "
            "one class lies in one group, or the groups hold one class each. Use other groups, or none."
        )
    return folds


def can_validate(folds: Folds) -> bool:
    for _, held_out in folds:
        if np.bincount(folds.labels[folds.others(held_out)], minlength=2).min() < _FEWEST_TO_TRAIN:
            return False
    return estimate_auc(folds, np.zeros(folds.assignment.shape)).size >= FEWEST_TO_TEST
