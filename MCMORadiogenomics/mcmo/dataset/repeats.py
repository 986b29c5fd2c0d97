"""Second readings and changed contours, lined up with the primary readings that they repeat."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from mcmo.base import Floats, InputError
from mcmo.cohort import CASE_ID, DICE, PATIENT_ID, READER, ranked_readers
from mcmo.dataset.table import CHANGED_CONTOUR, FeatureTable, cells_of
from mcmo.tables import MAX_CELLS, fold, read_numbers, too_large


class Readings(NamedTuple):
    values: Floats | None = None
    """Cases by readers by features, with NaN where a case lacks that reading."""
    names: tuple[str, ...] = ()
    """People first."""
    dice: Floats | None = None


def other_readings(table: FeatureTable, rows: pd.DataFrame, used: pd.Index, features: list[str]) -> Readings:
    """The other readings of the `used` rows. `rows` is a `Selection`'s."""
    is_repeat = rows["primary"].isin(used) & (rows["primary"] != rows.index)
    others = rows[is_repeat & rows["unusable"].isin(["", CHANGED_CONTOUR])]
    if others.empty:
        return Readings()
    others = others.assign(folded=others[READER].map(fold))
    twice = others[others.duplicated(["primary", "folded"])]
    if len(twice):
        raise InputError(
            f"{table.source} has two readings by {twice[READER].iloc[0]!r} of the tumour that is case "
            f"{rows.loc[twice['primary'].iloc[0], CASE_ID]}. Give each tumour one case_id in all "
            "its rows, and each reading a reader of its own."
        )
    spelling = others.groupby("folded")[READER].min()
    readers = [
        name for name in ranked_readers(list(rows[PATIENT_ID]), list(rows[READER])) if name in spelling
    ]
    if len(used) * len(readers) * len(features) > 2 * MAX_CELLS:
        raise too_large(table.source, f"{2 * MAX_CELLS:,} for cases times readers times features")
    overlaps = read_numbers(cells_of(table.columns, DICE)[others.index])
    if overlaps.faults:
        position = min(overlaps.faults)
        where = f"{table.source}, row {others.index[position]}, column {DICE}"
        raise InputError(f"{where}: {overlaps.faults[position]}")

    places = used.get_indexer(others["primary"]), pd.Index(readers).get_indexer(others["folded"])
    values = np.full((len(used), len(readers), len(features)), np.nan)
    dice = np.full((len(used), len(readers)), np.nan)
    values[places] = table.values_at(others.index, features)
    dice[places] = overlaps.values
    names = tuple(spelling[name] or "unnamed" for name in readers)
    return Readings(values, names, None if np.isnan(dice).all() else dice)
