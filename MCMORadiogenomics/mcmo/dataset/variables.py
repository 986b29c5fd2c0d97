"""Columns that describe a case: clinical variables, and those that name a group, site or scanner."""

from collections.abc import Sequence
from difflib import get_close_matches

import numpy as np

from mcmo.base import Floats, InputError
from mcmo.cohort import CASE_ID, PATIENT_ID, standard_name
from mcmo.dataset.join import Joined
from mcmo.dataset.selection import Selection
from mcmo.tables import DASHES, NumberReader, categories, likelier_mark

MAX_CATEGORIES = 20

Clinical = Floats | tuple[str, ...]


def text_column(joined: Joined, name: str) -> list[str]:
    """A column for every row of the table, with one spelling of each word, and "" where it is missing."""
    if standard_name(name) == PATIENT_ID:
        return joined.patients
    if standard_name(name) == CASE_ID:
        return list(joined.table.case_ids)
    cells = joined.column(name)
    if cells is None:
        alike = get_close_matches(name, joined.names, n=1)
        raise InputError(
            f"There is no column {name} in {joined.table.source} or its label files. "
            + (f"Did you mean {alike[0]}?" if alike else "Check its spelling.")
        )
    return categories(cells)


def clinical_variable(joined: Joined, selection: Selection, name: str) -> Clinical:
    """Numbers with NaN, or categories with "". A value on any row of a tumour fills its empty rows."""
    column = text_column(joined, name)
    stated = {tumour: text for text, tumour in sorted(zip(column, selection.tumours, strict=True)) if text}
    cells = [column[row] or stated.get(selection.tumours[row], "") for row in selection.rows]
    reader = NumberReader(joined.table.source, [name], likelier_mark(cells))
    for place, cell in enumerate(cells):
        reader.read(place, [cell])
    words = reader.words.get(0, {})
    numbers = reader.values[:, 0]
    count = int((~np.isnan(numbers)).sum())
    if not count and not words:
        raise InputError(f"The clinical variable {name} has no values. Check that its ids match the table's.")
    if len(words) > count:
        return _as_categories(name, cells)
    for place, word in words.items():
        raise InputError(
            f"The clinical variable {name} holds numbers, but {word!r} for "
            f"{joined.table.case_ids[selection.rows[place]]}. Write a number there, or leave it empty."
        )
    if reader.ambiguous_cell(0) or np.isinf(numbers).any():
        raise InputError(
            f"The clinical variable {name} holds an infinite value, or a number such as 1,234 that can be "
            "read in two ways. Write finite numbers with a decimal point and no thousands separators."
        )
    return numbers


def _as_categories(name: str, cells: Sequence[str]) -> tuple[str, ...]:
    levels = set(cells) - {""}
    if len(levels) > MAX_CATEGORIES:
        raise InputError(
            f"The clinical variable {name} has {len(levels)} different words, such as {min(levels)!r}, and "
            f"the limit is {MAX_CATEGORIES}. Write numbers without units, or merge categories."
        )
    return tuple("" if cell in DASHES else cell for cell in cells)
