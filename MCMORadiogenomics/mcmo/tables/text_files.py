"""Delimited text, packed or not. pandas parses it; this refuses the rows that pandas would misread."""

import csv
import io
import locale
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain, compress
from pathlib import Path
from typing import IO, Any, cast

import numpy as np
import pandas as pd
from bs4 import UnicodeDammit
from zlib_ng import gzip_ng, zlib_ng

from mcmo.base import InputError, Progress, listed
from mcmo.tables.grid import Request, Row
from mcmo.tables.limits import MAX_FILE_BYTES, MAX_LINE_LENGTH, MAX_LINES, MAX_TABLE_BYTES, too_large
from mcmo.tables.rows import Rows, find_rows

SEPARATORS = "\t;,|"
_BLOCK = 2**16
_USUAL_GAPS = ["", "NA", "NaN", "nan"]
# From 3.1 on, pandas always reads floats exactly, and warns of this option.
_PANDAS = tuple(map(int, pd.__version__.split(".")[:2]))
_EVERY_DIGIT = {"float_precision": "round_trip"} if _PANDAS < (3, 1) else {}
_FOREIGN_CELL = re.compile(r"[^\t;,|\r\n]{0,40}?[^\0-\x7f][^\t;,|\r\n]{0,40}")
# zlib-ng's type stubs declare its error as an instance, hence Any.
_DAMAGE: tuple[Any, ...] = (EOFError, zlib_ng.error, gzip_ng.BadGzipFile)


class _Stream:
    """Blocks of UTF-8, as a file for pandas."""

    def __init__(self, blocks: Iterator[bytes]) -> None:
        # pandas slows tenfold when it gets more than it asks for.
        self._pieces = (block[at : at + _BLOCK] for block in blocks for at in range(0, len(block), _BLOCK))

    def read(self, size: int = -1) -> bytes:
        return next(self._pieces, b"")


class UnpairedQuoteError(InputError):
    """Quotes also look unpaired under the wrong separator."""


@dataclass(frozen=True)
class TextGrid:
    """A text file, read with one separator."""

    path: Path
    encoding: str
    size: int
    separator: str

    @property
    def name(self) -> str:
        return str(self.path)

    def rows(self) -> Iterator[Row]:
        for numbers, rows in self._blocks(None):
            for position, number in enumerate(numbers):
                if rows.row(position).lstrip(self._blank):
                    yield number, self._split(number, rows.row(position))

    def chunks(self, request: Request, progress: Progress | None) -> Iterator[pd.DataFrame]:
        """The filled rows below the header, by row number and position."""
        numbers: list[int] = []
        texts = self._body(request, numbers, progress)
        first = next(texts, b"")
        if not first:
            return
        reader = pd.read_csv(
            _Stream(chain([first], texts)),
            sep=self.separator,
            names=range(max(request.positions) + 1),
            usecols=request.positions,
            index_col=False,
            dtype=dict.fromkeys(set(request.positions).difference(request.numeric), object),
            na_values=dict.fromkeys(request.numeric, _USUAL_GAPS),
            keep_default_na=False,
            decimal=request.mark if request.mark != self.separator else ".",
            skipinitialspace=True,
            skip_blank_lines=False,
            chunksize=request.rows_at_once,
            **_EVERY_DIGIT,
        )
        while True:
            with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
                frame = next(reader, None)
            if frame is None:
                return
            frame.index = pd.Index(np.array(numbers[: len(frame)]))
            del numbers[: len(frame)]
            yield frame

    @property
    def _blank(self) -> str:
        return f'{self.separator} \t"\xa0'

    def _body(self, request: Request, taken: list[int], progress: Progress | None) -> Iterator[bytes]:
        """The rows for pandas, in blocks of text. Their numbers are added to `taken`."""
        top, width, wanted = request.header[0], len(request.header[1]), max(request.positions) + 1
        heading = ""
        starts_blank = np.isin(np.arange(256), list(f"{self._blank}\n".encode()))
        for numbers, rows in self._blocks(progress):
            if top in numbers:
                heading = rows.row(numbers.index(top))  # files that were pasted together repeat it
            texts, widths = rows.leading(wanted), rows.widths()
            is_kept = np.arange(numbers.start, numbers.stop) > top
            may_go = starts_blank[rows.first_bytes()]
            may_go |= rows.ends - rows.starts == len(heading.encode())
            for at in np.flatnonzero(is_kept & (may_go | (widths != width))).tolist():
                row = rows.row(at)
                is_kept[at] = row != heading and row.lstrip(self._blank) != ""
                if is_kept[at] and widths[at] != width:
                    self._check_width(numbers[at], row, width, request.needed)
                    texts[at] += self.separator.encode() * (wanted - widths[at])
            if is_kept.any():
                taken += compress(numbers, is_kept.tolist())
                yield b"\n".join([*compress(texts, is_kept.tolist()), b""])

    def _blocks(self, progress: Progress | None) -> Iterator[tuple[range, Rows]]:
        """Runs of rows, with their numbers."""
        stage, size = f"Reading {self.path.name}", self.path.stat().st_size
        progress = progress if size > 16 * _BLOCK else None
        start, rest = 1, b""
        with open_bytes(self.path) as (stream, file):
            text = io.TextIOWrapper(stream, self.encoding, errors="replace")
            while len(rest) < MAX_LINE_LENGTH and (block := text.read(8 * _BLOCK) + text.readline()):
                if progress:
                    progress(stage, 99 * file.tell() // size, 100)
                whole_lines = block if block.endswith("\n") else f"{block}\n"
                rows = find_rows(
                    rest + whole_lines.replace("\ufeff", "").encode().replace(b"\0", b""), self.separator
                )
                yield range(start, start + len(rows.ends)), rows
                start, rest = start + len(rows.ends), rows.rest
        if rest:
            raise self._unpaired(start)
        if progress:
            progress(stage, 100, 100)

    def _split(self, number: int, row: str) -> list[str]:
        if '"' not in row:
            return row.split(self.separator)
        try:
            return next(csv.reader([row], delimiter=self.separator, skipinitialspace=True))
        except csv.Error as error:  # a cell of over 128 kB
            raise self._unpaired(number) from error

    def _unpaired(self, number: int) -> UnpairedQuoteError:
        return UnpairedQuoteError(
            f'{self.path}, row {number}: a quotation mark (") is not paired. Close or remove it.'
        )

    def _check_width(self, number: int, row: str, width: int, needed: int) -> None:
        cells = self._split(number, row)
        mismatch = f"{self.path}, row {number} has {len(cells)} cells, but the header has {width}."
        if "".join(cells[width:]).strip():
            raise InputError(
                f"{mismatch} Put quotes around any value that holds {self.separator!r}, "
                "and give every column a name."
            )
        if 1 < len(cells) < needed:
            raise InputError(f"{mismatch} The file may be cut short: copy it again, or complete the row.")


def text_grids(path: Path, progress: Progress | None) -> tuple[list[TextGrid], list[str]]:
    """The file under each separator, and a note if it is not Unicode."""
    telling, size = _scan(path, progress)
    text = UnicodeDammit(telling, user_encodings=["utf-8", locale.getencoding(), "windows-1252", "latin-1"])
    encoding, decoded = str(text.original_encoding), str(text.unicode_markup)
    start = decoded[:_BLOCK].rstrip("\0")
    if start.count("\0") > len(start) / 10:
        raise InputError(f"{path} is neither text nor a workbook. Save it as .xlsx or CSV UTF-8.")
    notes = []
    example = None if encoding.startswith("utf") else _FOREIGN_CELL.search(decoded)
    if example:
        notes.append(
            f"{path} is not Unicode, and was read as {encoding}. If {listed([repr(example[0])])} is not what "
            "it says, save it as CSV UTF-8."
        )
    return [TextGrid(path, encoding, size, separator) for separator in SEPARATORS], notes


@contextmanager
def open_bytes(path: Path) -> Iterator[tuple[IO[bytes], IO[bytes]]]:
    """The file's bytes, unpacked if it is gzip, and the file itself."""
    try:
        if not path.is_file():
            raise InputError(
                f"Cannot read {path}: {'it is not a file' if path.exists() else 'no such file'}."
            )
        with path.open("rb") as file:
            packed = file.peek(2).startswith(b"\x1f\x8b")
            yield (cast(IO[bytes], gzip_ng.GzipFile(fileobj=file)) if packed else file), file
    except _DAMAGE as error:
        raise InputError(f"{path} is damaged or cut short ({error}). Copy or download it again.") from error
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror or error}.") from error


def _scan(path: Path, progress: Progress | None) -> tuple[bytes, int]:
    """Enforce the limits. Gives the unpacked size, and the whole file but for stretches of plain ASCII."""
    telling = bytearray()
    size = lines = unbroken = 0
    with open_bytes(path) as (stream, file):
        stored = path.stat().st_size
        while block := stream.read(_BLOCK):
            if not size or (not block.isascii() and len(telling) < MAX_TABLE_BYTES):
                telling += block
            breaks = int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord("\n"))) or block.count(b"\r")
            size, lines, unbroken = size + len(block), lines + breaks, 0 if breaks else unbroken + len(block)
            if unbroken > MAX_LINE_LENGTH:
                raise too_large(str(path), f"{MAX_LINE_LENGTH:,} characters in a line")
            if max(size, stored) > MAX_FILE_BYTES or lines > MAX_LINES:
                raise too_large(str(path), f"{MAX_FILE_BYTES / 1e9:g} GB and {MAX_LINES:,} lines")
            if progress and size % 2**28 == 0:
                progress(f"Opening {path.name}", file.tell(), stored)
    return bytes(telling + b"\n\n"), size
