"""Second readings and changed contours, lined up with the primary readings that they repeat."""

from collections.abc import Sequence

import numpy as np

from mcmo.base import Floats, InputError
from mcmo.cohort import DICE, READER, ranked_readers
from mcmo.dataset.selection import Selection
from mcmo.dataset.table import CHANGED_CONTOUR, FeatureTable
from mcmo.tables import MAX_CELLS, NumberReader, fold, likelier_mark, too_large


def other_readings(
    table: FeatureTable, patients: Sequence[str], selection: Selection, features: Sequence[int]
) -> tuple[Floats | None, tuple[str, ...], Floats | None]:
    """Cases by readers by `features`, the readers' names (people first), and each reading's Dice."""
    readers, left_out = table.text(READER), table.left_out
    case_of: dict[int | None, int] = {row: case for case, row in enumerate(selection.rows)}
    found: dict[tuple[int, str], int] = {}
    for row, primary in enumerate(selection.primary_of):
        if primary == row or primary not in case_of or left_out[row] not in ("", CHANGED_CONTOUR):
            continue
        if found.setdefault((case_of[primary], fold(readers[row])), row) != row:
            raise InputError(
                f"{table.source} has two readings by {readers[row]!r} of the tumour that is case "
                f"{table.case_ids[selection.rows[case_of[primary]]]}. Give each tumour one case_id in all "
                "its rows, and each reading a reader of its own."
            )
    if not found:
        return None, (), None
    spelling = {fold(name): name for name in sorted((readers[row] for row in found.values()), reverse=True)}
    names = [name for name in ranked_readers(patients, readers) if name in spelling]
    shape = (len(selection.rows), len(names))
    if shape[0] * shape[1] * len(features) > 2 * MAX_CELLS:
        raise too_large(table.source, f"{2 * MAX_CELLS:,} for cases times readers times features")
    repeats, dice, overlaps = np.full((*shape, len(features)), np.nan), np.full(shape, np.nan), _dice(table)
    for (case, reader), row in found.items():
        repeats[case, names.index(reader)] = table.values[row, features]
        dice[case, names.index(reader)] = overlaps[row]
    return (
        repeats,
        tuple(spelling[name] or "unnamed" for name in names),
        None if np.isnan(dice).all() else dice,
    )


def _dice(table: FeatureTable) -> Floats:
    cells = table.text(DICE)
    reader = NumberReader(table.source, [DICE], likelier_mark(cells))
    for number, cell in zip(table.columns.index, cells, strict=True):
        reader.read(number, [cell])
    reader.check([0])
    return reader.values[:, 0]
