"""Columns that describe a case: which ones a user means, and their values as numbers or categories."""

import re
import warnings
from collections.abc import Collection, Iterable

import numpy as np
import pandas as pd

from mcmo.base import Floats, InputError
from mcmo.cohort import CASE_ID, PATIENT_ID, read_label
from mcmo.dataset.join import Joined
from mcmo.dataset.selection import Selection
from mcmo.tables import fold, loose_name, read_categories, read_numbers

MAX_CATEGORIES = 20

Names = str | Iterable[str]
Clinical = Floats | tuple[str, ...]

_COMMA_OUTSIDE_BRACKETS = re.compile(r",(?![^(\[]*[)\]])")
_MOST_COMMAS_IN_A_NAME = 8
_DATE = re.compile(r"\d{1,4}([-/. ])\w{1,9}\1\d{1,4}")
_EVENTS = dict.fromkeys(("dead", "died", "death", "deceased", "event", "progressed", "recurred"), 1.0)
_EVENTS |= dict.fromkeys(("alive", "living", "censored", "no event", "disease free", "diseasefree"), 0.0)


def as_texts(names: Names | None) -> list[str]:
    return [names] if isinstance(names, str) else list(() if names is None else names)


def split_names(texts: Names | None, known: Collection[str]) -> list[str]:
    """The names in texts such as ``Age, years,sex``. A comma parts two, unless it is part of a known one."""
    spellings = {(loose_name(name), name.count(",")) for name in known if "," in name}
    names = []
    for text in as_texts(texts):
        pieces = _COMMA_OUTSIDE_BRACKETS.split(text)
        while pieces:
            count = min(len(pieces), _MOST_COMMAS_IN_A_NAME + 1)
            name = ",".join(pieces[:count])
            while count > 1 and (loose_name(name), name.count(",")) not in spellings:
                count -= 1
                name = ",".join(pieces[:count])
            names.append(name.strip())
            pieces = pieces[count:]
    return list(dict.fromkeys(filter(None, names)))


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
