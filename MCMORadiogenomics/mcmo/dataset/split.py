"""Which cases the user has set aside to test."""

import pandas as pd

from mcmo.base import Bools, InputError, counted
from mcmo.cohort import PATIENT_ID, SPLIT
from mcmo.dataset.join import Joined
from mcmo.dataset.selection import Selection
from mcmo.tables import fold, read_categories

_TRAINING = frozenset({"train", "training", "training set", "development", "dev", "discovery", "derivation"})
_TEST = frozenset({"test", "testing", "test set", "holdout", "hold out", "held out", "external"})
_VALIDATION = frozenset({"validation", "validation set", "val", "valid"})


def held_out(joined: Joined, selection: Selection) -> tuple[Bools, list[str]]:
    """Any row of a patient may give the side. A validation set is the test set only if there is no other."""
    rows, source = selection.rows, joined.table.source
    cells = read_categories(joined.columns[joined.find(SPLIT)]) if SPLIT in joined.columns else ""
    words = pd.Series(cells, rows.index, dtype=object).map(lambda cell: fold(cell).replace("-", " "))
    words = words[(words != "") & (rows["unusable"] == "")]
    strays = words[~words.isin(_TRAINING | _TEST | _VALIDATION)]
    if len(strays):
        raise InputError(
            f"{source}, row {strays.index[0]}: the {SPLIT} is {strays.iloc[0]!r}. Write train or test."
        )
    has_test = words.isin(_TEST).any()
    tested_share = words.isin(_TEST if has_test else _VALIDATION).groupby(rows[PATIENT_ID]).mean()
    on_both_sides = tested_share.index[~tested_share.isin((0, 1))]
    if len(on_both_sides):
        raise InputError(
            f"Patient {on_both_sides[0]} is in both the training and the test set of {source}. "
            f"Give all of a patient's rows the same {SPLIT}."
        )
    sides = selection.cases[PATIENT_ID].map(tested_share)
    notes = []
    if has_test and words.isin(_VALIDATION).any():
        notes.append("The split's validation rows train too, as cross-validation takes their place.")
    if len(words) and sides.isna().any():
        notes.append(f"The {SPLIT} is empty for {counted(sides.isna().sum(), 'case')}, taken as training.")
    return (sides == 1).to_numpy(copy=True), notes
