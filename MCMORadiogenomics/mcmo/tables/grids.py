"""Text files, workbooks and DataFrames as rows of text, read one row at a time within stated limits."""

import csv
import io
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import chain
from pathlib import Path
from typing import IO, Any, TypeAlias, cast

import pandas as pd
from charset_normalizer import from_bytes
from zlib_ng import gzip_ng, zlib_ng

from mcmo.base import InputError, Progress, StrPath, track
from mcmo.tables.cells import Row, as_text
from mcmo.tables.limits import MAX_FILE_BYTES, MAX_LINE_LENGTH, MAX_LINES, MAX_TABLE_BYTES, too_large
from mcmo.tables.old_workbooks import open_workbook, sheet_rows

WHOLE = -1
SEPARATORS = "\t;,|"
# With more to choose from, short UTF-8 files are taken for other code pages.
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_BLOCK = 2**22
_FRAME_ROWS = 500
# zlib-ng's type stubs declare its error as an instance, hence Any.
_DAMAGE: tuple[Any, ...] = (EOFError, zlib_ng.error, gzip_ng.BadGzipFile, UnicodeError)

Source: TypeAlias = StrPath | pd.DataFrame


@dataclass(frozen=True)
class Grid:
    """One way to read a source: a text file with one separator, or one sheet of a workbook."""

    name: str
    rows: Callable[[Progress | None, int], Generator[Row, None, None]]
    """Takes the number of leading cells that matter, or `WHOLE`. The rest of a row may be left unsplit."""
    count_rows: Callable[[int], int]
    """Counts filled rows far faster than reading them, up to just past its argument; 0 if it cannot."""
    separator: str | None = None


@contextmanager
def open_grids(source: Source) -> Iterator[list[Grid]]:
    """Every way to read the source. A file's kind comes from its content, as exports are often misnamed."""
    if isinstance(source, pd.DataFrame):
        yield [Grid("The table", partial(_frame_rows, source), lambda most: len(source))]
        return
    path = Path(source)
    with _open_bytes(path) as (stream, _):
        start = stream.read(_BLOCK)
    if start.startswith(b"PK\3\4"):
        with closing(open_workbook(path)) as workbook:
            yield [
                Grid(f"{path}, sheet '{sheet.title}'", partial(sheet_rows, path, sheet), lambda most: 0)
                for sheet in workbook.worksheets
                if sheet.sheet_state == "visible"
            ]
        return
    text = from_bytes(start, cp_isolation=_ENCODINGS, threshold=1.0, preemptive_behaviour=False).best()
    if text is None or start.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError(f"{path} is neither text nor an open .xlsx workbook. Save it as .xlsx or CSV UTF-8.")
    yield [
        Grid(str(path), partial(_text_rows, path, text.encoding, sep), partial(_count_rows, path), sep)
        for sep in SEPARATORS
    ]


@contextmanager
def _open_bytes(path: Path) -> Iterator[tuple[IO[bytes], IO[bytes]]]:
    """The file's bytes, unpacked if it is gzip, and the file itself."""
    if not path.is_file():
        raise InputError(f"Cannot read {path}: {'it is not a file' if path.exists() else 'no such file'}.")
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise too_large(str(path), f"{MAX_FILE_BYTES / 1e9:g} GB")
        with path.open("rb") as file:
            packed = file.peek(2).startswith(b"\x1f\x8b")
            yield (cast(IO[bytes], gzip_ng.GzipFile(fileobj=file)) if packed else file), file
    except _DAMAGE as error:
        raise InputError(f"{path} is damaged or cut short ({error}). Copy or download it again.") from error
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror or error}.") from error


def _text_lines(path: Path, encoding: str, progress: Progress | None) -> Generator[str, None, None]:
    with _open_bytes(path) as (stream, file):
        text = io.TextIOWrapper(stream, encoding, errors="replace")
        stage, size, length, lines = f"Reading {path.name}", path.stat().st_size, 0, 0
        while block := text.read(_BLOCK // 16):
            rest = text.readline(MAX_LINE_LENGTH)
            whole = (block + rest).removeprefix("\ufeff").removesuffix("\n").split("\n")
            length, lines = length + len(block) + len(rest), lines + len(whole)
            if len(rest) == MAX_LINE_LENGTH:
                raise too_large(str(path), f"{MAX_LINE_LENGTH:,} characters in a line")
            if length > MAX_FILE_BYTES or lines > MAX_LINES:
                raise too_large(str(path), f"{MAX_FILE_BYTES / 1e9:g} GB and {MAX_LINES:,} lines")
            if progress and size > _BLOCK and file.tell() < size:
                progress(stage, 100 * file.tell() // size, 100)
            yield from whole
        if progress and size > _BLOCK:
            progress(stage, 100, 100)


def _text_rows(
    path: Path, encoding: str, separator: str, progress: Progress | None, leading: int
) -> Generator[Row, None, None]:
    with closing(_text_lines(path, encoding, progress)) as lines:
        for number, line in enumerate(lines, start=1):
            if '"' not in line:
                yield number, line.split(separator, leading)
                continue
            # A quoted cell may run on, so the csv module takes as many further lines as it needs.
            ended = _ended(chain([line], lines))
            try:
                yield number, next(csv.reader(ended, delimiter=separator, skipinitialspace=True, strict=True))
            except csv.Error as error:
                raise csv.Error(f"{path}, row {number}") from error


def _ended(lines: Iterator[str]) -> Iterator[str]:
    """One row's lines for the csv module, which refuses spaces after the last quotation mark."""
    quotes = 0
    for line in lines:
        quotes += line.count('"')
        yield f"{line if quotes % 2 else line.rstrip(' ')}\n"


def _count_rows(path: Path, most: int) -> int:
    rows = size = 0
    with _open_bytes(path) as (stream, _):
        while rows <= most and (block := stream.read(_BLOCK)):
            size += len(block)
            if size > MAX_TABLE_BYTES:
                raise too_large(str(path), f"{MAX_TABLE_BYTES / 1e9:g} GB for a table")
            # Excel may write a million rows of bare separators. A row that two blocks share counts once.
            rows += len(block.translate(None, f'{SEPARATORS} "\0\v\f'.encode()).split()) - 1
    return rows


def _frame_rows(frame: pd.DataFrame, progress: Progress | None, leading: int) -> Generator[Row, None, None]:
    index = [as_text(name) for name in frame.index.names]
    holds_ids = any(index) or not pd.api.types.is_numeric_dtype(frame.index)
    if holds_ids and not set(index) & set(frame.columns):
        frame = frame.reset_index(names=index, allow_duplicates=True)
    yield 1, [as_text(name) for name in frame.columns]
    starts = range(0, len(frame), _FRAME_ROWS)
    for start in track(starts, "Reading the table", len(starts), progress if len(starts) > 1 else None):
        rows = frame.iloc[start : start + _FRAME_ROWS].to_numpy(dtype=object, na_value=None)
        for number, row in enumerate(rows, start=start + 2):
            yield number, [as_text(value) for value in row]
