"""Signs in the values themselves that a table would flatter its model."""

from collections.abc import Sequence

import numpy as np

from mcmo.base.arrays import Floats
from mcmo.base.errors import InputError
from mcmo.cohort.cells import listed
from mcmo.cohort.roles import is_radiomic

_ENOUGH_PER_CLASS = 10
_ENOUGH_FEATURES = 10


def check_features(gene: str, labels: Floats, names: Sequence[str], values: Floats) -> list[str]:
    """Refuse a column that is the label recoded, and note one that separates the classes without error."""
    unproven = [at for at, name in enumerate(names) if not is_radiomic(name)]
    mutant, wild = (values[np.ix_(labels == label, unproven)] for label in (1, 0))
    if min(len(mutant), len(wild)) < _ENOUGH_PER_CLASS:
        return []
    (low, high), (wild_low, wild_high) = ((np.fmin.reduce(v), np.fmax.reduce(v)) for v in (mutant, wild))
    separates = (low > wild_high) | (high < wild_low)
    for at in np.compress(separates & (low == high) & (wild_low == wild_high), unproven):
        raise InputError(f"The column {names[at]} repeats {gene} in other numbers. Delete it.")
    suspects = [names[at] for at in np.compress(separates, unproven)]
    if not suspects:
        return []
    return [f"{listed(suspects)} alone separates {gene} without error. Check that it is an image feature."]


def copied_rows_note(case_ids: Sequence[str], patients: Sequence[str], values: Floats) -> list[str]:
    """One scan under two patients' names may be on both sides of a fold."""
    if values.shape[1] < _ENOUGH_FEATURES:
        return []
    first: dict[int, int] = {}
    twins = [
        f"{case_ids[twin]} and {case_ids[row]}"
        for row, numbers in enumerate(values)
        if patients[twin := first.setdefault(hash(numbers.tobytes()), row)] != patients[row]
    ]
    if not twins:
        return []
    return [f"These cases have identical features: {listed(twins, 4)}. Remove copies or share a patient_id."]
