"""Features of unknown meaning that may have been made from the label."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from mcmo.base import Floats, InputError
from mcmo.features import describe_feature

_ENOUGH_PER_CLASS = 10
_MOST_PER_CLASS = 200
_TELLTALE_AUC = 0.9


def telltale_features(outcome: str, labels: Floats, names: Sequence[str], values: Floats) -> tuple[str, ...]:
    """Those that alone nearly give the label, by value or by absence. The label recoded is refused."""
    unproven = [at for at, name in enumerate(names) if not describe_feature(name)]
    classes = [np.flatnonzero(labels == label) for label in (1, 0)]
    if not unproven or min(map(len, classes)) < _ENOUGH_PER_CLASS:
        return ()
    positives, negatives = (rows[:: -(-len(rows) // _MOST_PER_CLASS)] for rows in classes)
    sample = pd.DataFrame(values[np.ix_([*positives, *negatives], unproven)], columns=unproven)
    is_positive = np.arange(len(sample)) < len(positives)

    telling = []
    for table in (sample, sample.isna().astype(float)):
        ranks = table.rank(pct=True)
        auc = 0.5 + ranks[is_positive].mean() - ranks[~is_positive].mean()
        enough = np.minimum(ranks[is_positive].count(), ranks[~is_positive].count()) >= _ENOUGH_PER_CLASS
        telling += list(auc.index[enough & (np.maximum(auc, 1 - auc) >= _TELLTALE_AUC)])
    for at in telling:
        if all(pd.Series(values[rows, at]).nunique() == 1 for rows in classes):
            raise InputError(f"The column {names[at]} repeats {outcome} in other numbers. Delete it.")
    return tuple(names[at] for at in sorted(set(telling)))
