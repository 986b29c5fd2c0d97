"""The sheets of an .xlsx workbook as the rows of text that Excel shows."""

import io
import re
import warnings
import zipfile
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from copy import copy
from pathlib import Path
from typing import Any

from mcmo.base import InputError, Progress
from mcmo.tables.cells import Row, as_text
from mcmo.tables.limits import MAX_LINES, MAX_ROWS, MAX_TABLE_BYTES, MAX_WORKBOOK_TEXT_BYTES, too_large

_ZERO_PADDED = re.compile(r"0{2,}")
_MERGED_DOWN = re.compile(rb'mergeCell ref="([A-Z]{1,3})(\d{1,7}):\1(\d{1,7})"')


def open_workbook(path: Path) -> Any:
    from openpyxl import load_workbook  # slow to import, and most tables are text

    with _refusing(path), warnings.catch_warnings(action="ignore"):
        with zipfile.ZipFile(path) as archive:
            sizes = {part.filename: part.file_size for part in archive.infolist()}
        held = sum(size for name, size in sizes.items() if name.endswith(".xml") and "sheets/" not in name)
        if sum(sizes.values()) > MAX_TABLE_BYTES or held > MAX_WORKBOOK_TEXT_BYTES:
            limits = f"{MAX_TABLE_BYTES / 1e9:g} GB unpacked, {MAX_WORKBOOK_TEXT_BYTES / 1e6:g} MB of it text"
            raise too_large(str(path), limits)
        # Given a path, openpyxl would go by its extension.
        return load_workbook(io.BytesIO(path.read_bytes()), read_only=True, data_only=True, keep_links=False)


def sheet_rows(path: Path, sheet: Any, progress: Progress | None, leading: int) -> Generator[Row, None, None]:
    claimed = sheet.max_row or 0
    for number, cells in _filled_down(path, sheet):
        if progress and number <= claimed and (number % 100 == 0 or number == claimed > 100):
            progress(f"Reading {path.name}", number, claimed)
        yield number, cells


def _filled_down(path: Path, sheet: Any) -> Iterator[Row]:
    """A cell merged over several rows, as a patient's id over three phases, holds for each of them."""
    with _refusing(path):
        merges = _merges(path, sheet)
        running: dict[int, tuple[int, str]] = {}
        # Some writers state a wrong size, and openpyxl would cut the sheet to it.
        sheet = copy(sheet)
        sheet.reset_dimensions()
        for number, row in enumerate(sheet.iter_rows(), start=1):
            if number > MAX_LINES:
                raise too_large(str(path), f"{MAX_LINES:,} lines")
            cells = [_shown(cell) for cell in row]
            running = {at: merge for at, merge in running.items() if merge[0] >= number}
            running |= {at: (last, cells[at]) for at, last in merges.get(number, ()) if at < len(cells)}
            for at, (_, text) in running.items() if any(cells) else ():
                cells += [""] * (at + 1 - len(cells))
                cells[at] = text
            yield number, cells


def _merges(path: Path, sheet: Any) -> dict[int, set[tuple[int, int]]]:
    """By first row, each merge's column and last row. openpyxl has them only if it holds every cell."""
    from openpyxl.utils import column_index_from_string

    merges: dict[int, set[tuple[int, int]]] = {}
    with sheet._get_source() as xml:
        block, count = b"", 0
        while more := xml.read(2**22):
            block = block[-64:] + more
            for column, first, last in _MERGED_DOWN.findall(block):
                at = column_index_from_string(column.decode()) - 1
                merges.setdefault(int(first), set()).add((at, int(last)))
                if (count := count + 1) > MAX_ROWS:
                    raise too_large(str(path), f"{MAX_ROWS:,} merged cells")
    return merges


def _shown(cell: Any) -> str:
    """An id that Excel holds as 7 and shows as 007 is 007."""
    if type(cell.value) is int and _ZERO_PADDED.fullmatch(cell.number_format):
        return str(cell.value).zfill(len(cell.number_format))
    return as_text(cell.value)


@contextmanager
def _refusing(path: Path) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except Exception as error:  # openpyxl lets through whatever its zip, XML and value parsers raise
        raise InputError(
            f"{path} is damaged, or is not an .xlsx workbook. Save it again as .xlsx or CSV."
        ) from error
