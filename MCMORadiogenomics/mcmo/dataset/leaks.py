"""Signs in the values themselves that a table would flatter its model."""

from collections.abc import Sequence
from hashlib import sha256

import numpy as np

from mcmo.base import Bools, Floats, InputError, listed
from mcmo.features import describe_feature

_ENOUGH_PER_CLASS = 10
_ENOUGH_FEATURES = 10


def check_features(gene: str, labels: Floats, names: Sequence[str], values: Floats) -> list[str]:
    """Refuse a column that is the label recoded, and note one that separates the classes without error."""
    unproven = [at for at, name in enumerate(names) if not describe_feature(name)]
    mutant, wild = (values[np.ix_(labels == label, unproven)] for label in (1, 0))
    if min(len(mutant), len(wild)) < _ENOUGH_PER_CLASS:
        return []
    (low, high), (wild_low, wild_high) = ((np.fmin.reduce(v), np.fmax.reduce(v)) for v in (mutant, wild))
    separates = (low > wild_high) | (high < wild_low)
    recoded = np.compress(separates & (low == high) & (wild_low == wild_high), unproven)
    if len(recoded):
        raise InputError(f"The column {names[recoded[0]]} repeats {gene} in other numbers. Delete it.")
    suspects = [names[at] for at in np.compress(separates, unproven)]
    if not suspects:
        return []
    return [f"{listed(suspects)} alone separates {gene} without error. Check that it is an image feature."]


def join_copies(
    case_ids: Sequence[str], patients: Sequence[str], values: Floats, is_test: Bools
) -> tuple[tuple[str, ...], list[str]]:
    """Each case's patient, and any note. One scan under two names must not be on both sides of a fold."""
    if values.shape[1] < _ENOUGH_FEATURES:
        return tuple(patients), []
    first: dict[bytes, int] = {}
    same_as: dict[str, str] = {}

    def patient_of(row: int) -> str:
        patient = patients[row]
        while patient in same_as:
            patient = same_as[patient]
        return patient

    pairs = []
    for row, numbers in enumerate(values):
        twin = first.setdefault(sha256(numbers.tobytes()).digest(), row)
        kept, other = sorted(map(patient_of, (twin, row)))
        if kept != other:
            same_as[other] = kept
            pairs.append(f"{case_ids[twin]} and {case_ids[row]}")
            if is_test[twin] != is_test[row]:
                raise InputError(
                    f"{pairs[-1]} have identical features, but one trains and the other tests. Exclude one."
                )
    note = f"These cases have identical features, so each pair counts as one patient: {listed(pairs, 4)}."
    return tuple(map(patient_of, range(len(patients)))), [note] if pairs else []
