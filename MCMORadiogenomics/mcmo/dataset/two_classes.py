"""Any column as a two-class outcome: ``grade=3,4`` makes those values positive, and the others negative."""

import re
from collections.abc import Collection

import pandas as pd

from mcmo.base import InputError, listed, option
from mcmo.dataset.classes import Classes
from mcmo.dataset.names import split_names
from mcmo.tables import MISSING, fold, is_missing, read_numbers

_UNKNOWN = MISSING | {
    "discrepancy",
    "indeterminate",
    "cannot be assessed",
    "not specified",
    "not stated",
    "nd",
}
_NOT_ASSESSED = re.compile(r"(?:[cpy]{0,2}[gtnmr]|grade ?|stage ?)x")
_RANKED = re.compile(
    r"(?P<scale>[cpy]{0,2}[gtnmr]|(?:grade|stage|isup) ?)?(?P<rank>\d|iv|i{1,3})(?P<part>[a-d]\d?)?"
)


def is_unknown(value: str) -> bool:
    """Missing, or a grade or stage that was not assessed, such as GX."""
    return is_missing(value, _UNKNOWN) or bool(_NOT_ASSESSED.fullmatch(fold(value)))


def sort_values(column: str, asked: str, cells: "pd.Series[str]") -> tuple[Classes, dict[str, float]]:
    """The classes, and the label of each value that has one. `asked` lists the positive values."""
    values = in_order(set(cells) - {""})
    wanted = tuple(split_names(asked, values))
    positives = [value for value in values if any(_means(text, value) for text in wanted)]
    negatives = [value for value in values if value not in positives and not is_unknown(value)]
    if not positives:
        raise InputError(
            f"No case has {column} {listed(wanted) or 'empty'}. Its values are {listed(values, 12)}. Give "
            f"{option('outcome')} the column and its positive values, as in grade=3,4."
        )
    classes = Classes(
        positive=f"{column} {_either(wanted)}",
        negative=f"{column} {_either(negatives)}" if 0 < len(negatives) <= 4 else f"other {column}",
        is_gene=False,
        column=column,
        positive_values=wanted,
        negative_values=tuple(negatives),
    )
    return classes, dict.fromkeys(positives, 1.0) | dict.fromkeys(negatives, 0.0)


def absent_values(classes: Classes, values: Collection[str]) -> list[str]:
    """Positive values that no case has. A misspelt one would leave its cases negative."""
    return [text for text in classes.positive_values if not any(_means(text, value) for value in values)]


def in_order(values: Collection[str]) -> list[str]:
    """Numbers by their value, and then words."""
    numbers = pd.Series(read_numbers(sorted(values)).values, sorted(values))
    return list(numbers.sort_values(kind="stable").index)


def _means(asked: str, value: str) -> bool:
    """3 means 3.0 and G3 too, and T3 means pT3a, but T3a does not mean T3."""
    numbers = read_numbers([asked, value]).values
    if fold(asked) == fold(value) or numbers[0] == numbers[1]:
        return True
    wanted, found = _RANKED.fullmatch(fold(asked)), _RANKED.fullmatch(fold(value))
    if not wanted or not found or wanted["rank"] != found["rank"]:
        return False
    scales = [(match["scale"] or "").lstrip("cpy")[:1] for match in (wanted, found)]
    return wanted["part"] in (None, found["part"]) and (scales[0] == scales[1] or "" in scales)


def _either(values: Collection[str]) -> str:
    *others, last = values
    return f"{', '.join(others)} or {last}" if others else last
