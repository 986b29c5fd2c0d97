"""Numbers as spreadsheets write them. A mark that may be a decimal or a thousands one is never guessed."""

import math
import re
import unicodedata
from array import array
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np

from mcmo.base import Floats, InputError, listed
from mcmo.tables.cells import clean, is_missing
from mcmo.tables.sheets import Sheet

_OTHER = {".": ",", ",": "."}
_DECIMAL = re.compile(r"[+-]?\d*(?P<mark>[.,])\d+(?:[eE][+-]?\d+)?")
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}([., '\u2019])\d{3}(?:\1\d{3})*(?:(?!\1)(?P<mark>[.,])\d+)?")
_EITHER = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")
_ENOUGH_VOTES = 2000
_ONE_MARK = "Save the numbers with one kind of decimal mark and no thousands separators."
DASHES = frozenset({"-", "--", "\u2013", "\u2014", "."})


def likelier_mark(cells: Iterable[str], otherwise: str = ".") -> str:
    """The decimal mark of most of the numbers that can be read in only one way."""
    votes: Counter[str] = Counter()
    for cell in map(str.strip, cells):
        if number := not _EITHER.fullmatch(cell) and (_DECIMAL.fullmatch(cell) or _GROUPED.fullmatch(cell)):
            votes[number["mark"] or ""] += 1
        if votes.total() == _ENOUGH_VOTES:
            break
    return otherwise if votes[","] == votes["."] else max(_OTHER, key=votes.__getitem__)


def decimal_mark(sheet: Sheet) -> str:
    """Going by the first rows. Spreadsheets separate with semicolons where the mark is a comma."""
    cells = (cell for _, row in sheet.sample for cell in row)
    return likelier_mark(cells, "," if sheet.grid.separator == ";" else ".")


@dataclass
class NumberReader:
    """Reads some columns row by row. Doubtful numbers are judged at the end, when all have been seen."""

    source: str
    names: Sequence[str]
    mark: str
    words: dict[int, dict[int, str]] = field(default_factory=dict)
    """By column and then row number, the cells that are neither numbers nor missing."""
    _values: "array[float]" = field(default_factory=lambda: array("d"))
    _doubtful: dict[int, str] = field(default_factory=dict)
    _grouped: dict[int, str] = field(default_factory=dict)
    _both_marks: bool = False

    def read(self, number: int, cells: Sequence[str]) -> None:
        texts = iter(cells if self.mark == "." else [c.replace(".", "?").replace(",", ".") for c in cells])
        values: list[float] = []
        while len(values) < len(cells):
            try:
                values.extend(map(float, texts))
            except ValueError:  # the numbers before this cell are kept, and the rest follow
                values.append(self._unusual(number, len(values), clean(cells[len(values)])))
        self._values.fromlist(values)

    @property
    def values(self) -> Floats:
        """Rows by columns, with NaN for a word or a missing value. Read no more rows after this."""
        return np.frombuffer(self._values).reshape(-1, len(self.names))

    def check(self, columns: Iterable[int]) -> None:
        """Refuse a word or an ambiguous number in these columns."""
        for column in columns:
            for number, word in self.words.get(column, {}).items():
                cell = self._cell(number, column, word)
                if _GROUPED.fullmatch(word):
                    raise InputError(f"{cell} groups thousands with the table's decimal mark. {_ONE_MARK}")
                raise InputError(f"{cell} is not a number. Correct it, or leave it empty.")
            if doubtful := self.ambiguous_cell(column):
                raise InputError(f"{doubtful} may hold a decimal mark or a thousands separator. {_ONE_MARK}")

    def ambiguous_cell(self, column: int) -> str | None:
        """12,345 is whole beside 1,234.5, or among whole numbers in a table that shows its decimal mark."""
        if self._both_marks:
            return self._grouped.get(column) or self._doubtful.get(column)
        if column not in self._doubtful or column in self._grouped:
            return None
        is_whole = not _has_fraction(self.values[:, column]) and any(map(_has_fraction, self.values))
        return None if is_whole else self._doubtful[column]

    def _unusual(self, number: int, column: int, cell: str) -> float:
        text = unicodedata.normalize("NFKC", cell).replace("\u2212", "-")
        if is_missing(text) or text in DASHES or text == "None":
            return math.nan
        other = _OTHER[self.mark]
        if (grouped := _GROUPED.fullmatch(text)) and grouped[1] != self.mark:
            if grouped[1] == other:
                record = self._doubtful if _EITHER.fullmatch(text) else self._grouped
                record.setdefault(column, self._cell(number, column, cell))
            return float(text.replace(grouped[1], "").replace(",", "."))
        with suppress(ValueError):
            value = float(text.replace(",", "."))
            self._both_marks |= other in text
            return value
        self.words.setdefault(column, {})[number] = cell
        return math.nan

    def _cell(self, number: int, column: int, text: str) -> str:
        return f"{self.source}, row {number}, column {self.names[column]}: {listed([repr(text)])}"


def _has_fraction(values: Floats) -> bool:
    return bool((values > np.floor(values)).any())
