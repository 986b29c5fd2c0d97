"""Numbers as spreadsheets write them. A mark that may be a decimal or a thousands one is never guessed."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np

from mcmo.base.arrays import Floats
from mcmo.base.errors import InputError
from mcmo.cohort.cells import clean, is_missing, listed
from mcmo.cohort.sheets import Sheet

_OTHER = {".": ",", ",": "."}
_DECIMAL = re.compile(r"[+-]?\d*([.,])\d+(?:[eE][+-]?\d+)?")
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}([., '\u2019])\d{3}(?:\1\d{3})*(?:(?!\1)([.,])\d+)?")
_EITHER = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")
_NO_VALUE = frozenset({"-", "--", "\u2013", "\u2014", ".", "none"})


def decimal_mark(sheet: Sheet) -> str:
    """The mark that most of the first rows' numbers use, among those that can be read only one way."""
    cells = (cell.strip() for _, row in sheet.sample for cell in row)
    votes = Counter(n[1] for n in map(_DECIMAL.fullmatch, cells) if n and not _EITHER.fullmatch(n[0]))
    if votes[","] == votes["."]:
        return "," if sheet.grid.separator == ";" else "."
    return max(votes, key=votes.__getitem__)


@dataclass
class NumberReader:
    """Reads some columns row by row. `finish` gives the numbers, once doubtful ones have been judged."""

    source: str
    names: Sequence[str]
    mark: str
    words: dict[int, dict[int, str]] = field(default_factory=dict)
    """By column and then row number, the cells that are neither numbers nor missing."""
    _values: bytearray = field(default_factory=bytearray)
    _doubtful: dict[int, str] = field(default_factory=dict)
    _grouped: dict[int, str] = field(default_factory=dict)
    _odd_decimal: str = ""

    def read(self, number: int, cells: Sequence[str]) -> None:
        values = []
        for column, cell in enumerate(cells):
            try:
                values.append(float(cell if self.mark == "." else cell.replace(".", "?").replace(",", ".")))
            except ValueError:
                values.append(self._unusual(number, column, clean(cell)))
        self._values += np.array(values).data

    def finish(self, columns: Iterable[int]) -> Floats:
        """Every column's numbers. Those in `columns` are refused if a cell is a word or ambiguous."""
        values = np.frombuffer(self._values).reshape(-1, len(self.names))
        for column in columns:
            for number, word in self.words.get(column, {}).items():
                raise InputError(
                    f"{self._cell(number, column, word)} is not a number. Correct it, or leave it empty."
                )
            if column in self._grouped and self._odd_decimal:
                raise _ambiguous(self._grouped[column], f"beside {self._odd_decimal}")
            if column in self._doubtful and column not in self._grouped:
                # 12,345 is a whole number only among whole numbers, in a table that shows its decimal mark.
                if self._odd_decimal or _has_fraction(values[:, column]) or not _has_fraction(values):
                    raise _ambiguous(self._doubtful[column], "in this table")
        return values

    def _unusual(self, number: int, column: int, cell: str) -> float:
        text = unicodedata.normalize("NFKC", cell).replace("\u2212", "-")
        if is_missing(text) or text.lower() in _NO_VALUE:
            return math.nan
        other = _OTHER[self.mark]
        if (grouped := _GROUPED.fullmatch(text)) and grouped[1] != self.mark:
            if grouped[1] == other:
                record = self._doubtful if _EITHER.fullmatch(text) else self._grouped
                record.setdefault(column, self._cell(number, column, cell))
            return float(text.replace(grouped[1], "").replace(",", "."))
        with suppress(ValueError):
            value = float(text.replace(",", "."))
            if other in text:
                self._odd_decimal = repr(cell)
            return value
        self.words.setdefault(column, {})[number] = cell
        return math.nan

    def _cell(self, number: int, column: int, text: str) -> str:
        return f"{self.source}, row {number}, column {self.names[column]}: {listed([repr(text)])}"


def _has_fraction(values: Floats) -> bool:
    return bool((values > np.floor(values)).any())


def _ambiguous(cell: str, context: str) -> InputError:
    return InputError(
        f"{cell} may hold a decimal mark or a thousands separator {context}. "
        "Save the numbers with one decimal mark and no thousands separators."
    )
