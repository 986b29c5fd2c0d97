"""Numbers as people write them. A mark that may be a decimal or a thousands one is never guessed."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from mcmo.base import Floats, InputError
from mcmo.tables.cells import DASHES, MISSING, as_text, clean, is_missing

NO_NUMBER = MISSING | DASHES | {"none", "ns", "np"}
"""Words that may be a category, but among numbers mean that there is none."""

_PLAIN = re.compile(r"[+-]?(?:(?:\d+(?P<mark>[.,])?\d*|(?P<first>[.,])\d+)(?:e[+-]?\d+)?|inf|infinity)")
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}([., '\u2019])\d{3}(?:\1\d{3})*(?:(?!\1)(?P<mark>[.,])\d+)?")
_EITHER = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")
_REAL_AS_COMPLEX = re.compile(r"\(?(.+?)[+-]0(?:\.0*)?j\)?")  # pyradiomics' eigenvalues
_LONGEST = 400
_ENOUGH_VOTES = 2000
_NOT_A_NUMBER = "is not a number. Correct it, or leave it empty."
_TWO_READINGS = (
    "may hold a decimal mark or a thousands separator. "
    "Save the numbers with one kind of decimal mark and no thousands separators."
)


class Notation(NamedTuple):
    """A table's decimal mark, and whether one of its numbers shows it or it is only assumed."""

    mark: str = "."
    is_shown: bool = False


ASSUMED_POINT = Notation()


@dataclass(frozen=True)
class Numbers:
    """A column read as numbers."""

    values: Floats
    """NaN where a cell is missing or at fault."""
    faults: dict[int, str]
    """By position, a sentence on each cell that cannot be read, which starts with the cell."""
    words: int
    """How many of the faults are no number in any notation."""

    @property
    def is_numeric(self) -> bool:
        """Whether the column is mostly numbers, and so not categories."""
        numbers = int((~np.isnan(self.values)).sum()) + len(self.faults) - self.words
        return numbers > 0 and numbers >= self.words


def read_numbers(
    cells: Iterable[object], notation: Notation = ASSUMED_POINT, missing: Collection[str] = NO_NUMBER
) -> Numbers:
    """A column in the table's `notation`, unless its own numbers show the other decimal mark."""
    cells = list(cells)
    texts = {cell: _normalised(cell) for cell in set(cells) if not isinstance(cell, float)}
    mark = find_notation(texts.values(), notation.mark).mark
    read = {cell: _number(text, mark) for cell, text in texts.items()}
    grouped = [cell for cell, text in texts.items() if _groups_by_a_mark(text, mark)]
    numbers = (cell if isinstance(cell, float) else read[cell] for cell in cells)
    if grouped and not _may_group([texts[cell] for cell in grouped], numbers, mark, notation):
        read |= dict.fromkeys(grouped, None)

    values, faults, words = np.full(len(cells), np.nan), {}, 0
    for position, cell in enumerate(cells):
        value = cell if isinstance(cell, float) else read[cell]
        if value is not None:
            values[position] = value
        elif not is_missing(texts[cell], missing):
            is_word = not (_PLAIN.fullmatch(texts[cell]) or _GROUPED.fullmatch(texts[cell]))
            faults[position] = f"{as_text(cell)[:80]!r} {_NOT_A_NUMBER if is_word else _TWO_READINGS}"
            words += is_word
    return Numbers(values, faults, words)


def read_number(value: object, name: str, missing: Collection[str] = NO_NUMBER) -> float:
    """One value, or NaN if it is missing. A refusal calls it `name`."""
    numbers = read_numbers([value], missing=missing)
    if numbers.faults:
        raise InputError(f"{name}: {numbers.faults[0]}")
    return float(numbers.values[0])


def with_points(cells: Iterable[str], notation: Notation) -> list[str]:
    """Text that means the same in any table: a column of numbers gets decimal points and no grouping."""
    cells = list(cells)
    marks = re.compile(r"\d[.,]\d" if notation.mark == "," else r"\d,\d")
    if not any(map(marks.search, set(cells))):
        return cells
    numbers = read_numbers(cells, notation)
    if not numbers.is_numeric:
        return cells
    for position, (cell, value) in enumerate(zip(cells, numbers.values, strict=True)):
        is_plain = "," not in cell and _number(cell, ".") == value  # 1.10 may be an id
        if not is_plain and not math.isnan(value):
            cells[position] = as_text(value)
    return cells


def find_notation(cells: Iterable[str], otherwise: str = ".") -> Notation:
    """The decimal mark of most of the numbers that can be read in only one way."""
    votes: Counter[str] = Counter()
    for cell in cells:
        if votes.total() == _ENOUGH_VOTES:
            break
        mark = _shown_mark(cell.strip().lower()) if "." in cell or "," in cell else None
        if mark:
            votes[mark] += 1
    if votes["."] == votes[","]:
        return Notation(otherwise, is_shown=False)
    return Notation(votes.most_common(1)[0][0], is_shown=True)


def _normalised(cell: object) -> str:
    text = unicodedata.normalize("NFKC", clean(as_text(cell))).replace("\u2212", "-").lower()[:_LONGEST]
    real = _REAL_AS_COMPLEX.fullmatch(text) if "j" in text else None
    return real[1] if real else text


def _shown_mark(text: str) -> str | None:
    if len(text) > _LONGEST or _EITHER.fullmatch(text) or not text[-1].isdigit():
        return None
    plain, grouped = _PLAIN.fullmatch(text), _GROUPED.fullmatch(text)
    if plain:
        return plain["mark"] or plain["first"]
    return grouped["mark"] if grouped else None


def _number(text: str, mark: str) -> float | None:
    plain = _PLAIN.fullmatch(text)
    if plain and (plain["mark"] or plain["first"]) in (mark, None):
        return float(text.replace(",", "."))
    grouped = _GROUPED.fullmatch(text)
    if grouped and grouped[1] != mark and grouped["mark"] in (mark, None):
        return float(text.replace(grouped[1], "").replace(",", "."))
    return None


def _groups_by_a_mark(text: str, mark: str) -> bool:
    return ("," if mark == "." else ".") in text and bool(_GROUPED.fullmatch(text))


def _may_group(grouped: list[str], values: Iterable[float | None], mark: str, table: Notation) -> bool:
    """12,345 is whole beside 1,234.5, or among whole numbers in a table that shows its decimal mark."""
    if table.is_shown and mark != table.mark:
        return False  # what a spreadsheet of another country makes of 67.58125780
    if not all(map(_EITHER.fullmatch, grouped)):
        return True
    return table.is_shown and not any(value % 1 > 0 for value in values if value is not None)
