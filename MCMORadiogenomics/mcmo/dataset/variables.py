"""Columns that describe a case: their values as numbers, categories, events or dates."""

import re
import warnings
from collections.abc import Iterable

import numpy as np
import pandas as pd

from mcmo.base import Floats, InputError
from mcmo.cohort import CASE_ID, PATIENT_ID, read_label
from mcmo.dataset.join import Joined
from mcmo.dataset.selection import Selection
from mcmo.tables import fold, read_categories, read_numbers

MAX_CATEGORIES = 20

Clinical = Floats | tuple[str, ...]

_DATE = re.compile(r"\d{1,4}([-/. ])\w{1,9}\1\d{1,4}")
_EVENTS = dict.fromkeys(("dead", "died", "death", "deceased", "event", "progressed", "recurred"), 1.0)
_EVENTS |= dict.fromkeys(("alive", "living", "censored", "no event", "disease free", "diseasefree"), 0.0)


def categories_of(joined: Joined, column: str) -> "pd.Series[str]":
    """For every row of the table: one spelling of each word, and "" where it is missing."""
    cells = joined.columns[column]
    return (
        cells if column in (CASE_ID, PATIENT_ID) else pd.Series(read_categories(cells), cells.index, object)
    )


def tumour_values(joined: Joined, selection: Selection, column: str) -> "pd.Series[str]":
    """For the rows that are used. A value on any row of a tumour fills its empty rows."""
    cells, tumours = categories_of(joined, column), selection.rows["tumour"]
    own = cells[selection.used]
    if "" not in set(own) or tumours.is_unique:
        return own
    stated = cells[cells != ""].sort_values().groupby(tumours).last()
    return own.mask(own == "", tumours[selection.used].map(stated).astype(object).fillna(""))


def clinical_variable(joined: Joined, selection: Selection, name: str) -> Clinical:
    """Numbers with NaN, or categories with ""."""
    cells = tumour_values(joined, selection, joined.find(name))
    numbers = read_numbers(cells)
    if not numbers.is_numeric:
        return _as_categories(name, cells)
    if numbers.faults:
        position = min(numbers.faults)
        case = selection.cases[CASE_ID].iloc[position]
        raise InputError(
            f"The clinical variable {name} holds numbers, but for {case}, {numbers.faults[position]}"
        )
    if np.isinf(numbers.values).any():
        raise InputError(f"The clinical variable {name} holds an infinite value. Leave that cell empty.")
    return numbers.values


def read_events(name: str, cells: Iterable[str]) -> Floats:
    """cBioPortal writes ``1:DECEASED``."""
    events = []
    for cell in cells:
        word = cell.partition(":")[0]
        event = _EVENTS.get(fold(word), read_label(word))
        if event is None:
            raise InputError(
                f"{name} holds {cell[:80]!r}. Write 1 for an event and 0 for a censored patient."
            )
        events.append(event)
    return np.array(events)


def read_dates(cells: "pd.Series[str]") -> Floats | None:
    """Days since 1970 if the column is mostly dates, with day and month in the order that fits the most."""
    dates = pd.Series([match[0] if match else None for match in map(_DATE.match, cells)], dtype=object)
    if dates.count() <= (cells != "").sum() / 2:
        return None
    with warnings.catch_warnings(action="ignore"):
        readings = [pd.to_datetime(dates, dayfirst=first, errors="coerce") for first in (False, True)]
    best = max(readings, key=pd.Series.count)
    return (best - pd.Timestamp(0)).dt.days.to_numpy(dtype=float) if best.count() else None


def _as_categories(name: str, cells: "pd.Series[str]") -> tuple[str, ...]:
    levels = set(cells) - {""}
    if not levels:
        raise InputError(f"The clinical variable {name} has no values. Check that its ids match the table's.")
    if len(levels) > MAX_CATEGORIES:
        raise InputError(
            f"The clinical variable {name} has {len(levels)} different words, such as {min(levels)!r}, and "
            f"the limit is {MAX_CATEGORIES}. Write numbers without units, or merge categories."
        )
    return tuple(cells)
