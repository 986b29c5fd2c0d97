"""Which cases the user has set aside to test."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache

import pandas as pd

from mcmo.base import Bools, InputError, counted, listed
from mcmo.cohort import PATIENT_ID, SPLIT
from mcmo.dataset.join import Joined
from mcmo.dataset.selection import Selection
from mcmo.tables import loose_name, read_categories

_TRAINING = frozenset(
    {
        *("train", "training", "development", "dev", "discovery", "derivation", "learning"),
        *("entrenamiento", "entraînement", "apprentissage", "treino", "treinamento", "训练", "訓練"),
    }
)
_TEST = frozenset({"test", "testing", "holdout", "heldout", "external", "prueba", "teste", "测试", "テスト"})
_VALIDATION = frozenset({"validation", "val", "valid", "validierung", "validación", "验证"})
_SET = re.compile(r"(?<=.)(?:dataset|set|cohort|group|data|daten|集|组)?\d*$")


def holds_sides(cells: Iterable[str]) -> bool:
    """Whether most of a column says train or test, and it has both."""
    counts = Counter(map(_side, filter(None, cells)))
    trained, tested = (sum(counts[word] for word in words) for words in (_TRAINING, _TEST | _VALIDATION))
    return min(trained, tested) > 0 and trained + tested > counts.total() / 2


def held_out(joined: Joined, selection: Selection) -> tuple[Bools, list[str]]:
    """Any row of a patient may give the side. A validation set is the test set only if there is no other."""
    rows, source = selection.rows, joined.table.source
    cells = pd.Series(_split_cells(joined), rows.index, dtype=object)
    words = cells.map(_side)
    words = words[(words != "") & (rows["unusable"] == "")]
    strays = cells[words.index[~words.isin(_TRAINING | _TEST | _VALIDATION)]]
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


def _split_cells(joined: Joined) -> list[str]:
    """The column named split, or else the one whose values are train and test."""
    columns = joined.columns
    if SPLIT in columns and columns[SPLIT].ne("").any():
        return read_categories(columns[joined.find(SPLIT)])
    names = [name for name in sorted(columns) if columns[name].nunique() < 20 and holds_sides(columns[name])]
    if len({tuple(map(_side, columns[name])) for name in names}) > 1:
        raise InputError(
            f"The columns {listed(names)} each say train or test, and they differ. Name one of them {SPLIT}."
        )
    return read_categories(columns[joined.find(names[0])]) if names else [""] * len(columns)


@lru_cache(maxsize=256)
def _side(cell: str) -> str:
    """``Training set`` gives training, and ``external test`` and ``External validation`` give external."""
    word = _SET.sub("", loose_name(cell), count=1)
    if word.startswith("external"):
        return "external"
    return word.removeprefix("internal").removeprefix("independent") or word
