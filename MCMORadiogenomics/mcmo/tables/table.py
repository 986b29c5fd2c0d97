"""Tables as people save them: find the header under any titles, and read the columns below it."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from statistics import median_high
from typing import TypeAlias

import numpy as np
import pandas as pd

from mcmo.base import InputError, Progress, StrPath, listed
from mcmo.tables.cells import as_text, clean
from mcmo.tables.grid import Request, Row
from mcmo.tables.limits import MAX_CELLS, MAX_COLUMNS, MAX_ROWS, MAX_TABLE_BYTES, too_large
from mcmo.tables.names import UNNAMED, loose_name
from mcmo.tables.numbers import Notation, find_notation
from mcmo.tables.text_files import TextGrid, UnpairedQuoteError, open_bytes, text_grids
from mcmo.tables.workbooks import WORKBOOK_STARTS, FrameGrid, frame_grid, workbook_grids

Source: TypeAlias = StrPath | pd.DataFrame

_SAMPLED_ROWS = 60
_SAMPLED_CELLS = 20_000
_CELLS_AT_ONCE = 2**19
_MOST_COMMENTS = 100_000
_HEADING = re.compile(r"\W{0,9}[^\W\d].{0,200}", re.DOTALL)


@dataclass(frozen=True)
class Table:
    """A table whose header has been found. It holds no open file."""

    name: str
    grid: TextGrid | FrameGrid
    header: list[str]
    titles: list[Row]
    """The filled rows down to the header, which is the last."""
    sample: list[Row]
    """The first filled rows below it."""
    notation: Notation
    notes: tuple[str, ...] = ()

    def read(
        self,
        columns: Sequence[str] | None = None,
        numeric: Collection[str] = (),
        progress: Progress | None = None,
    ) -> pd.DataFrame:
        """Columns as clean text with "" for an empty cell, indexed by the rows' numbers in a spreadsheet.

        The default is every column that has a name or a value. Those in `numeric` are left as pandas parsed
        them, for `read_numbers`, and a row that stops short of one is refused.
        """
        if self.grid.size > MAX_TABLE_BYTES:
            raise too_large(self.name, f"{MAX_TABLE_BYTES / 1e9:g} GB for a table")
        names = self.header if columns is None else columns
        most = min(MAX_ROWS, MAX_CELLS // len(self.header))
        parts = self._chunks(names, numeric, numeric, most + 1, progress)
        frame = next(parts, pd.DataFrame(columns=list(names), dtype=object))
        if len(frame) > most:
            raise too_large(self.name, f"{MAX_ROWS:,} rows and {MAX_CELLS:,} cells")
        if columns is None:
            return frame.drop(columns=[n for n in names if n.startswith(UNNAMED) and frame[n].eq("").all()])
        return frame

    def chunks(
        self, columns: Sequence[str], *, required: Collection[str] = (), progress: Progress | None = None
    ) -> Iterator[pd.DataFrame]:
        """Text as `read` gives it, a part at a time and with no limit on the rows."""
        return self._chunks(columns, (), required, _CELLS_AT_ONCE // len(columns), progress)

    def _chunks(
        self,
        columns: Sequence[str],
        numeric: Collection[str],
        required: Collection[str],
        rows_at_once: int,
        progress: Progress | None,
    ) -> Iterator[pd.DataFrame]:
        name_at = dict(zip(self._positions(columns), columns, strict=True))
        request = Request(
            header=self.titles[-1],
            positions=list(name_at) or [0],
            numeric=set(self._positions(numeric)),
            needed=max(self._positions(required), default=-1) + 1,
            mark=self.notation.mark,
            rows_at_once=rows_at_once,
        )
        for part in self.grid.chunks(request, progress):
            for at in name_at.keys() - request.numeric:
                part[at] = _clean_text(part[at])
            yield part[list(name_at)].set_axis(list(name_at.values()), axis=1)

    def _positions(self, names: Iterable[str]) -> list[int]:
        counts = Counter(self.header)
        position = {name: at for at, name in enumerate(self.header)}
        for name in names:
            if counts[name] > 1:
                raise InputError(f"{self.name} has several columns named {listed([name])}. Keep one of them.")
        return [position[name] for name in names]


def open_table(
    source: Source,
    expected: Iterable[str] = (),
    *,
    rename: Callable[[str], str] = str,
    progress: Progress | None = None,
) -> Table:
    """The table in a file or DataFrame. `expected` column names help to tell it from titles and notes."""
    grids, notes = _grids(source, progress)
    headings = set(map(loose_name, expected))
    found = []
    for grid in grids:
        rows = _first_rows(grid)
        if rows:
            found.append(_find_table(grid, rows, headings))
    if not found:
        raise InputError(f"{grids[0].name if grids else source} is empty. Give a table with a header row.")
    _, table = max(found, key=lambda scored: scored[0])
    with_headings = [other for _, other in found if headings.intersection(map(loose_name, other.header))]
    if isinstance(table.grid, FrameGrid) and len(with_headings) > 1:
        notes.append(f"Only {table.name} was read. Other sheets hold tables too.")
    return replace(table, header=list(map(rename, table.header)), notes=tuple(notes))


def _grids(source: Source, progress: Progress | None) -> tuple[Sequence[TextGrid | FrameGrid], list[str]]:
    """Every way to read the source. A file's kind comes from its content, as exports are often misnamed."""
    if isinstance(source, pd.DataFrame):
        return [frame_grid(source)], []
    path = Path(source)
    with open_bytes(path) as (stream, _):
        is_workbook = stream.read(4) in WORKBOOK_STARTS
    return (workbook_grids(path, progress), []) if is_workbook else text_grids(path, progress)


def _first_rows(grid: TextGrid | FrameGrid) -> list[Row]:
    """Any comments at the top, and enough rows to find the header among."""
    rows: list[Row] = []
    comments = 0
    with suppress(UnpairedQuoteError):  # a real fault comes up again when the rows are read
        for number, cells in grid.rows():
            if len(cells) > MAX_COLUMNS and not cells[0].startswith("#"):
                raise too_large(grid.name, f"{MAX_COLUMNS:,} columns")
            if comments == len(rows) < _MOST_COMMENTS and cells[0].startswith("#"):
                comments += 1
            rows.append((number, cells))
            sampled = len(rows) - comments
            if sampled == _SAMPLED_ROWS or (
                sampled > _SAMPLED_ROWS / 3 and sampled * len(cells) > _SAMPLED_CELLS
            ):
                break
    return rows


def _find_table(
    grid: TextGrid | FrameGrid, rows: list[Row], headings: set[str]
) -> tuple[tuple[int, ...], Table]:
    """The likeliest header in these rows, and a score by which to compare grids."""
    filled = [sum(map(bool, map(str.strip, cells))) for _, cells in rows]
    uncommented = [count for count, (_, cells) in zip(filled, rows, strict=True) if cells[0][:1] != "#"]
    usual = median_high(uncommented or filled)

    def likeness(index: int) -> tuple[bool, int, bool]:
        cells = rows[index][1]
        known = headings.intersection(map(loose_name, filter(_HEADING.fullmatch, set(cells))))
        unnamed_index = not cells[0].strip()  # as R and pandas write it
        is_wide = filled[index] + unnamed_index > usual / 2 or len(known) > 1
        return is_wide, len(known), not cells[0].startswith("#")

    top = max(range(len(rows)), key=likeness)
    header = [_column_name(clean(cell), at) for at, cell in enumerate(rows[top][1])]
    below = [cells for _, cells in rows[top + 1 :]]
    regular = all(len(cells) == len(header) for cells in below)
    score = (len(header) > 1, likeness(top)[1], bool(below), top == 0 and regular, filled[top])
    # Spreadsheets separate with semicolons where the decimal mark is a comma.
    notation = find_notation(chain.from_iterable(below), "," if grid.separator == ";" else ".")
    return score, Table(grid.name, grid, header, rows[: top + 1], rows[top + 1 :], notation)


def _column_name(text: str, position: int) -> str:
    return text if text and not text.startswith(UNNAMED) else f"{UNNAMED}{position}"


def _clean_text(cells: pd.Series) -> pd.Series:
    """Each distinct cell is cleaned once. A missing one has the code -1."""
    try:
        codes, distinct = pd.factorize(cells)
    except TypeError:  # a DataFrame may hold lists or arrays
        codes, distinct = pd.factorize(cells.map(as_text, na_action="ignore"))
    texts = np.array([*map(clean, map(as_text, distinct)), ""], dtype=object)
    return pd.Series(texts[codes], cells.index, dtype=object, copy=False)
