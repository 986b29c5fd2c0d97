"""The label-permutation test, with Besag and Clifford's early stop."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from mcmo.base import Bools, Floats, Ints, Stored

ENOUGH_REACHED = 5


@dataclass(frozen=True)
class PermutationTest(Stored):
    real_auc: float
    shuffled_aucs: Floats
    reached: int
    p_value: float


def permutation_test(real_auc: float, shuffled_aucs: Iterable[float]) -> PermutationTest:
    """Take shuffles until five reach the real AUC, as no more can then make it significant."""
    seen, reached = [], 0
    for auc in shuffled_aucs:
        seen.append(auc)
        reached += not auc < real_auc - 1e-12  # a shuffle with no AUC counts against the model
        if reached == ENOUGH_REACHED:
            return PermutationTest(real_auc, np.array(seen), reached, reached / len(seen))
    return PermutationTest(real_auc, np.array(seen), reached, (1 + reached) / (1 + len(seen)))


def shuffle_labels(labels: Bools, patients: Ints, strata: Ints | None, rng: np.random.Generator) -> Bools:
    """Swap labels among patients with as many cases and in the same stratum, a whole patient at a time."""
    exchangeable: dict[tuple[int, int], list[Ints]] = {}
    for patient in np.unique(patients):
        cases = np.flatnonzero(patients == patient)
        stratum = 0 if strata is None else int(strata[cases[0]])
        exchangeable.setdefault((stratum, len(cases)), []).append(cases)
    shuffled = labels.copy()
    for blocks in exchangeable.values():
        positions = np.array(blocks)
        shuffled[positions] = labels[rng.permutation(positions)]
    return shuffled
