"""Workbooks and DataFrames: cells that are already in memory."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
from python_calamine import (
    CalamineWorkbook,
    MergedCellsNotSupported,
    SheetTypeEnum,
    SheetVisibleEnum,
    load_workbook,
)

from mcmo.base import InputError, Progress, track
from mcmo.tables.cells import as_text
from mcmo.tables.grid import Request, Row
from mcmo.tables.limits import MAX_CELLS, MAX_TABLE_BYTES, MAX_WORKBOOK_TEXT_BYTES, too_large

WORKBOOK_STARTS = (b"PK\3\4", b"\xd0\xcf\x11\xe0")
_ROWS_SHOWN_AT_ONCE = 64


@dataclass(frozen=True)
class FrameGrid:
    """A sheet or a DataFrame. `cells` is indexed by row number and by position."""

    name: str
    cells: pd.DataFrame
    column_names: list[str]
    """A DataFrame's, which count as row 1."""
    separator = ""
    size = 0

    def rows(self) -> Iterator[Row]:
        if self.column_names:
            yield 1, self.column_names
        for start in range(0, len(self.cells), _ROWS_SHOWN_AT_ONCE):
            part = self.cells.iloc[start : start + _ROWS_SHOWN_AT_ONCE]
            for number, values in zip(part.index, part.to_numpy(dtype=object, na_value=None), strict=True):
                cells = list(map(as_text, values))
                if "".join(cells).strip():
                    yield number, cells

    def chunks(self, request: Request, progress: Progress | None) -> Iterator[pd.DataFrame]:
        """The filled rows below the header, and none that repeats it."""
        top, headings = request.header
        body = self.cells.loc[top + 1 :]
        is_blank = pd.Series(True, index=body.index)
        is_heading = is_blank.copy()
        for position, heading in enumerate(headings):
            if not (is_blank | is_heading).any():
                break
            texts = body[position].map(as_text, na_action="ignore").astype(object).fillna("")
            is_blank &= texts.map(str.strip).eq("")
            is_heading &= texts.eq(heading)
        yield body.loc[~(is_blank | is_heading), list(request.positions)].copy()


def frame_grid(frame: pd.DataFrame) -> FrameGrid:
    """An index that holds ids becomes a column."""
    index = [as_text(name) for name in frame.index.names]
    holds_ids = any(index) or not pd.api.types.is_numeric_dtype(frame.index)
    if holds_ids and not set(index) & set(frame.columns):
        frame = frame.reset_index(names=index, allow_duplicates=True)
    cells = frame.set_axis(range(2, len(frame) + 2)).set_axis(range(frame.shape[1]), axis=1)
    return FrameGrid("The table", cells, [as_text(name) for name in frame.columns])


def workbook_grids(path: Path, progress: Progress | None) -> list[FrameGrid]:
    """The visible sheets of an .xlsx, .xls or .ods file, with the cells as the spreadsheet shows them."""
    if path.stat().st_size > MAX_TABLE_BYTES:
        raise too_large(str(path), f"{MAX_TABLE_BYTES / 1e9:g} GB for a table")
    content = io.BytesIO(path.read_bytes())  # given a path, the readers would go by its extension
    with _refusing(path):
        padded = _zero_padded(content) if _may_pad(path, content) else {}
        content.seek(0)
        workbook = load_workbook(content)
    titles = []
    for sheet in workbook.sheets_metadata:
        if sheet.visible == SheetVisibleEnum.Visible and sheet.typ == SheetTypeEnum.WorkSheet:
            titles.append(sheet.name)
    tracked = track(titles, f"Reading {path.name}", len(titles), progress)
    return [_sheet_grid(path, workbook, title, padded.get(title, {})) for title in tracked]


def _sheet_grid(
    path: Path, workbook: CalamineWorkbook, title: str, padded: dict[tuple[int, int], str]
) -> FrameGrid:
    with _refusing(path):
        try:
            sheet = workbook.get_sheet_by_name(title, load_merged_cells=True)
            merges = sheet.merged_cell_ranges
        except MergedCellsNotSupported:  # .ods
            sheet, merges = workbook.get_sheet_by_name(title, load_merged_cells=False), []
        if sheet.total_height * sheet.total_width > MAX_CELLS:
            raise too_large(str(path), f"{MAX_CELLS:,} cells")
        cells = pd.DataFrame(sheet.to_python(skip_empty_area=False), dtype=object).to_numpy(copy=True)
        for place, text in padded.items():
            cells[place] = text
    for (first, column), (last, last_column) in merges:
        if column == last_column and first < len(cells) and column < cells.shape[1]:
            filled = (cells[first : last + 1] != "").any(axis=1)
            cells[first : last + 1][filled, column] = cells[first, column]  # as an id over three phases
    frame = pd.DataFrame(cells, index=range(1, len(cells) + 1), dtype=object)
    return FrameGrid(f"{path}, sheet '{title}'", frame, column_names=[])


@contextmanager
def _refusing(path: Path) -> Iterator[None]:
    try:
        yield
    except (InputError, KeyboardInterrupt):
        raise
    except BaseException as error:  # the readers let through whatever their parsers raise, even Rust's panics
        if "limit exceeded" in str(error):
            raise too_large(str(path), f"{MAX_CELLS:,} cells") from error
        raise InputError(
            f"{path} is damaged, has a password, or is not a workbook. Save it again as .xlsx or CSV."
        ) from error


def _may_pad(path: Path, content: io.BytesIO) -> bool:
    """Whether an .xlsx file has a number format such as 000. One that unpacks too large is refused."""
    if not zipfile.is_zipfile(content):
        return False
    with zipfile.ZipFile(content) as archive:
        sizes = {part.filename: part.file_size for part in archive.infolist()}
        text = max(sizes.get("xl/sharedStrings.xml", 0), sizes.get("xl/styles.xml", 0))
        if sum(sizes.values()) > MAX_TABLE_BYTES or text > MAX_WORKBOOK_TEXT_BYTES:
            limits = f"{MAX_TABLE_BYTES / 1e9:g} GB unpacked, {MAX_WORKBOOK_TEXT_BYTES / 1e6:g} MB of it text"
            raise too_large(str(path), limits)
        return "xl/styles.xml" in sizes and bool(
            re.search(b'formatCode="00+"', archive.read("xl/styles.xml"))
        )


def _zero_padded(content: io.BytesIO) -> dict[str, dict[tuple[int, int], str]]:
    """By sheet and place, the ids that Excel holds as 7 and shows as 007. Only openpyxl reads formats."""
    import openpyxl

    padded: dict[str, dict[tuple[int, int], str]] = {}
    with warnings.catch_warnings(action="ignore"):
        for sheet in openpyxl.load_workbook(content, read_only=True, data_only=True).worksheets:
            sheet.reset_dimensions()  # some writers state too small a size
            found = padded.setdefault(sheet.title, {})
            for row in sheet.iter_rows():
                for cell in row:
                    if type(cell.value) is int and re.fullmatch("00+", cell.number_format):
                        found[cell.row - 1, cell.column - 1] = str(cell.value).zfill(len(cell.number_format))
    return padded
