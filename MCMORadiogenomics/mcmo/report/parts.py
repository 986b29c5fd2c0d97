"""What a section is made of: tables, pictures and paragraphs."""

import math
from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any

import pandas as pd

from mcmo.validation import Interval

BLUE, ORANGE, GREEN, PURPLE, GREY = "#1f5fa8", "#c8560a", "#1d7044", "#7b3f9e", "#7a8494"


@dataclass(frozen=True)
class Cell:
    """Numbers as a reader sees them, and as a spreadsheet gets them: each in a column of its own."""

    text: str
    numbers: dict[str, float]
    """By what each adds to the column's name."""

    def __str__(self) -> str:
        return self.text


def number(value: float, spec: str = ".2f") -> Cell:
    return Cell("not defined" if math.isnan(value) else format(value, spec), {"": value})


def interval(value: Interval, spec: str = ".2f") -> Cell:
    return Cell(format(value, spec), {"": value.mean, " low": value.low, " high": value.high})


def p_value(value: float) -> Cell:
    if math.isnan(value):
        return Cell("", {"": value})
    return Cell("under 0.001" if value < 0.001 else f"{value:.3f}", {"": value})


@dataclass(frozen=True)
class Table:
    key: str
    """The stem of its exported file."""
    title: str
    header: Sequence[str]
    body: Sequence[Sequence[object]]
    """Each cell is a `Cell`, text or a count."""
    caption: str = ""
    _: KW_ONLY
    sideways: bool = False
    """Whether readers see its rows as columns."""
    most_shown: int | None = None
    """The rows that a page shows. An export has them all."""
    in_terminal: bool = False

    @property
    def rows(self) -> list[list[str]]:
        """As text, with the header first."""
        rows = [list(map(str, row)) for row in (self.header, *self.body[: self.most_shown])]
        return list(map(list, zip(*rows, strict=True))) if self.sideways else rows

    def to_frame(self) -> pd.DataFrame:
        records = []
        for row in self.body:
            record: dict[str, Any] = {}
            for name, cell in zip(self.header, row, strict=True):
                values = cell.numbers if isinstance(cell, Cell) else {"": cell}
                record |= {name + ending: value for ending, value in values.items()}
            records.append(record)
        return pd.DataFrame(records, dtype=object)


@dataclass(frozen=True)
class Picture:
    key: str
    title: str
    caption: str
    draw: Callable[[Any], None]
    """Given an empty matplotlib figure."""
    inches: tuple[float, float] = (3.3, 3.2)


Part = Table | Picture | str


def p_phrase(value: float) -> str:
    if math.isnan(value):
        return "p not defined"
    return "p < 0.001" if value < 0.001 else f"p = {value:.2g}"


def joined(items: Sequence[str]) -> str:
    return " and ".join(filter(None, (", ".join(items[:-1]), *items[-1:])))


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]
