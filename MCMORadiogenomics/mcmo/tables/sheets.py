"""Tables as people save them: find the header under any titles, read the rows below it, and write CSV."""

import csv
import io
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, replace
from itertools import islice
from statistics import median_high

import pandas as pd

from mcmo.base import InputError, Progress, StrPath, listed, write_text
from mcmo.cohort import DEFAULT_GENES, ID_NAMES, LABEL, RESERVED, id_columns, standard_name
from mcmo.tables.cells import Row, as_text, clean, defuse
from mcmo.tables.grids import WHOLE, Grid, Source, open_grids
from mcmo.tables.limits import MAX_CELLS, MAX_COLUMNS, MAX_ROWS, too_large
from mcmo.tables.names import UNNAMED, squash

_SAMPLED_ROWS = 60
_HEADINGS = frozenset(map(squash, (*RESERVED, *ID_NAMES, *DEFAULT_GENES, LABEL, "Hugo_Symbol")))
_HEADING = re.compile(r"\W{0,9}[^\W\d].{0,200}", re.DOTALL)


@dataclass(frozen=True)
class Sheet:
    """A table whose header has been found. Reserved columns have their standard spelling."""

    grid: Grid
    header: list[str]
    titles: list[Row]
    """The filled rows down to the header, which is the last."""
    sample: list[Row]
    """The first filled rows below the header."""
    notes: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        return self.grid.name

    def positions(self, names: Iterable[str]) -> list[int]:
        """Where these columns are. One that the header holds twice is refused."""
        names, counts = list(names), Counter(self.header)
        if twice := [name for name in names if counts[name] > 1]:
            raise InputError(f"{self.name} has several columns named {listed(twice[:1])}. Keep one of them.")
        position = {name: index for index, name in enumerate(self.header)}
        return [position[name] for name in names]

    def rows(self, progress: Progress | None = None, needed: int = 0, leading: int = WHOLE) -> Iterator[Row]:
        """The filled rows, not yet `clean`. A row of text is refused unless it has `needed` cells.

        Rows are as wide as the header. With `leading`, only that many cells mean anything, which is quicker.
        """
        top, heading = self.titles[-1]
        width = len(self.header) if leading == WHOLE else min(leading + 1, len(self.header))
        heading = heading if leading == WHOLE else heading[:leading]
        try:
            with closing(self.grid.rows(progress, leading)) as rows:
                for number, cells in rows:
                    if number <= top or not cells or not (cells[0].strip() or any(map(str.strip, cells))):
                        continue
                    if cells[0] != heading[0] or cells[: len(heading)] != heading:  # files pasted together
                        yield number, cells if len(cells) == width else self._fit(number, cells, needed)
        except csv.Error as error:
            raise InputError(f'{error}: a quotation mark (") is not paired. Close or remove it.') from error

    def table_rows(self, progress: Progress | None = None, needed: int = 0) -> Iterator[Row]:
        """`rows`, for a table that is held in memory and so has tighter limits."""
        most = min(MAX_ROWS, MAX_CELLS // len(self.header))
        refusal = too_large(self.name, f"{MAX_ROWS:,} rows and {MAX_CELLS:,} cells")
        if self.grid.count_rows(most + len(self.titles)) > most + len(self.titles):
            raise refusal
        for count, row in enumerate(self.rows(progress, needed)):
            if count == most:
                raise refusal
            yield row

    def frame(self, names: Sequence[str], progress: Progress | None = None) -> pd.DataFrame:
        """These columns as text, indexed by row number."""
        at = self.positions(names)
        rows = {number: [clean(cells[i]) for i in at] for number, cells in self.table_rows(progress)}
        return text_frame(rows, names)

    def _fit(self, number: int, cells: list[str], needed: int) -> list[str]:
        width = len(self.header)
        if self.grid.separator and any(map(str.strip, cells[width:])):
            raise InputError(
                f"{self.name}, row {number} has {len(cells)} cells, but the header has {width}. Put quotes "
                f"around any value that holds {self.grid.separator!r}, and give every column a name."
            )
        if self.grid.separator and 1 < len(cells) < needed:
            raise InputError(
                f"{self.name}, row {number} has {len(cells)} cells, but the header has {width}. "
                "The file may be cut short: copy it again, or complete the row."
            )
        return cells[:width] + [""] * (width - len(cells))


@contextmanager
def open_sheet(source: Source, expected: Collection[str] = ()) -> Iterator[Sheet]:
    """The table in a file or DataFrame. `expected` column names help to tell it from titles and notes."""
    headings = _HEADINGS | set(map(squash, expected))
    with open_grids(source) as grids:
        found = [_find_table(grid, rows, headings) for grid in grids if (rows := _first_rows(grid))]
        if not found:
            raise InputError(
                f"{grids[0].name if grids else source} is empty. Give a table with a header row."
            )
        _, sheet = max(found, key=lambda scored: scored[0])
        if not sheet.grid.separator and sum(bool(id_columns(other.header)) for _, other in found) > 1:
            sheet = replace(sheet, notes=(f"Only {sheet.name} was read. Other sheets hold tables too.",))
        yield sheet


def read_sheet(source: Source, expected: Collection[str] = ()) -> pd.DataFrame:
    """A table as text, with "" for an empty cell, indexed by the row numbers that a spreadsheet shows."""
    with open_sheet(source, expected) as sheet:
        frame = sheet.frame(sheet.header)
    return frame[[name for name in frame if not name.startswith(UNNAMED) or frame[name].ne("").any()]]


def text_frame(rows: dict[int, list[str]], names: Sequence[str]) -> pd.DataFrame:
    return pd.DataFrame(list(rows.values()), index=list(rows), columns=list(names), dtype=object)


def csv_text(frame: pd.DataFrame) -> str:
    """CSV without the index, in which floats keep every digit and no text becomes a formula."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    for row in (frame.columns, *frame.to_numpy(dtype=object, na_value=None)):
        writer.writerow([_written(value) for value in row])
    return text.getvalue()


def write_csv(path: StrPath, frame: pd.DataFrame) -> None:
    """Write `csv_text` atomically. Excel shows accents rightly only after a byte-order mark."""
    text = csv_text(frame)
    write_text(path, text if text.isascii() else f"\ufeff{text}")


def _written(value: object) -> str:
    return defuse(re.sub(r"\r\n?", "\n", value)) if isinstance(value, str) else as_text(value)


def _column_name(text: str, position: int) -> str:
    return standard_name(text) if text and not text.startswith(UNNAMED) else f"{UNNAMED}{position}"


def _first_rows(grid: Grid) -> list[Row]:
    first: list[Row] = []
    # Quotes look unpaired under the wrong separator. A real fault comes up again when the rows are read.
    with closing(grid.rows(None, WHOLE)) as rows, suppress(csv.Error):
        for row in islice((row for row in rows if "".join(row[1]).strip()), _SAMPLED_ROWS):
            if len(row[1]) > MAX_COLUMNS:
                raise too_large(grid.name, f"{MAX_COLUMNS:,} columns")
            first.append(row)
    return first


def _find_table(grid: Grid, rows: list[Row], headings: frozenset[str]) -> tuple[tuple[int, ...], Sheet]:
    """The likeliest header in these rows, and a score by which to compare grids."""
    filled = [sum(map(bool, map(str.strip, cells))) for _, cells in rows]
    usual = median_high(filled)

    def likeness(index: int) -> tuple[bool, int, bool]:
        cells = rows[index][1]
        known = headings.intersection(map(squash, filter(_HEADING.fullmatch, set(cells))))
        unnamed_index = not cells[0].strip()  # as R and pandas write it
        is_wide = filled[index] + unnamed_index > usual / 2 or len(known) > 1
        return is_wide, len(known), not cells[0].startswith("#")

    top = max(range(len(rows)), key=likeness)
    header = [_column_name(clean(cell), at) for at, cell in enumerate(rows[top][1])]
    below = rows[top + 1 :]
    regular = not grid.separator or all(len(cells) == len(header) for _, cells in below)
    score = (len(header) > 1, likeness(top)[1], bool(below), top == 0 and regular, filled[top])
    return score, Sheet(grid, header, rows[: top + 1], below)
