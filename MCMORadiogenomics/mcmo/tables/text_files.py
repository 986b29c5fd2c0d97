"""Delimited text, packed or not. pandas parses it; this refuses the rows that pandas would misread."""

import csv
import io
import locale
import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import IO, Any, cast

import pandas as pd
from bs4 import UnicodeDammit
from zlib_ng import gzip_ng, zlib_ng

from mcmo.base import InputError, Progress, listed
from mcmo.tables.cells import Row
from mcmo.tables.limits import MAX_FILE_BYTES, MAX_LINE_LENGTH, MAX_LINES, MAX_TABLE_BYTES, too_large

SEPARATORS = "\t;,|"
_BLOCK = 2**16
_CHUNK = 2**24
_USUAL_GAPS = ["", "NA", "NaN", "nan"]
# From 3.1 on, pandas always reads floats exactly, and warns of this option.
_PANDAS = tuple(map(int, pd.__version__.split(".")[:2]))
_EVERY_DIGIT = {"float_precision": "round_trip"} if _PANDAS < (3, 1) else {}
_FOREIGN_CELL = re.compile(r"[^\t;,|\r\n]{0,40}?[^\0-\x7f][^\t;,|\r\n]{0,40}")
# zlib-ng's type stubs declare its error as an instance, hence Any.
_DAMAGE: tuple[Any, ...] = (EOFError, zlib_ng.error, gzip_ng.BadGzipFile)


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
        for number, text, _ in self._records():
            yield number, self._split(text)

    def chunks(
        self,
        header: Row,
        positions: Sequence[int],
        numeric: Collection[int],
        needed: int,
        mark: str,
        progress: Progress | None,
    ) -> Iterator[pd.DataFrame]:
        """The filled rows below the header. A row that stops before `needed` cells is refused."""
        width = len(header[1])
        lines: dict[int, str] = {}
        heading, length = "", 0
        for number, text, count in self._records(progress):
            if number == header[0]:
                heading = text
            if number <= header[0] or text == heading:  # files that were pasted together repeat it
                continue
            lines[number] = text if count == width else self._fitted(number, text, width, needed)
            length += len(text) + 100
            if length > _CHUNK:
                yield self._parsed(lines, width, positions, numeric, mark)
                lines, length = {}, 0
        if lines:
            yield self._parsed(lines, width, positions, numeric, mark)

    def _parsed(
        self, lines: dict[int, str], width: int, positions: Sequence[int], numeric: Collection[int], mark: str
    ) -> pd.DataFrame:
        frame = pd.read_csv(
            io.BytesIO("\n".join(lines.values()).encode()),
            sep=self.separator,
            names=range(width),
            usecols=positions,
            index_col=False,
            dtype=dict.fromkeys(set(positions).difference(numeric), object),
            na_values=dict.fromkeys(numeric, _USUAL_GAPS),
            keep_default_na=False,
            decimal=mark if mark != self.separator else ".",
            skipinitialspace=True,
            skip_blank_lines=False,
            low_memory=False,
            **_EVERY_DIGIT,
        )
        frame.index = pd.Index(list(lines))
        return frame

    def _records(self, progress: Progress | None = None) -> Iterator[tuple[int, str, int]]:
        """Each filled row's number, text and count of cells."""
        blank = f'{self.separator} \t"\xa0'
        lines = self._lines(progress)
        for number, text in enumerate(lines, start=1):
            count = text.count(self.separator) + 1
            if '"' in text:
                text, count = self._quoted_record(number, chain([text], lines))
            if text.lstrip(blank):
                yield number, text, count

    def _quoted_record(self, number: int, lines: Iterator[str]) -> tuple[str, int]:
        """A quoted cell may run on, so the csv module takes as many lines as it needs."""
        taken = []

        def recorded() -> Iterator[str]:
            for line in lines:
                taken.append(line)
                yield re.sub(f'" +(?=[{self.separator}]|$)', '"', line) if '" ' in line else line

        try:
            cells = next(csv.reader(recorded(), delimiter=self.separator, skipinitialspace=True, strict=True))
        except csv.Error as error:
            if len(taken) == 1 and taken[0].count('"') % 2 == 0 and "limit" not in str(error):
                return taken[0], len(self._split(taken[0]))  # such as: "Big" tumour
            raise UnpairedQuoteError(
                f'{self.path}, row {number}: a quotation mark (") is not paired. Close or remove it.'
            ) from error
        return "\n".join(taken), len(cells)

    def _lines(self, progress: Progress | None) -> Iterator[str]:
        stage, size = f"Reading {self.path.name}", self.path.stat().st_size
        progress = progress if size > 16 * _BLOCK else None
        with open_bytes(self.path) as (stream, file):
            text = io.TextIOWrapper(stream, self.encoding, errors="replace")
            while block := text.read(4 * _BLOCK) + text.readline():
                if progress:
                    progress(stage, 99 * file.tell() // size, 100)
                yield from block.replace("\ufeff", "").replace("\0", "").removesuffix("\n").split("\n")
        if progress:
            progress(stage, 100, 100)

    def _split(self, text: str) -> list[str]:
        if '"' not in text:
            return text.split(self.separator)
        return next(csv.reader([text], delimiter=self.separator, skipinitialspace=True))

    def _fitted(self, number: int, text: str, width: int, needed: int) -> str:
        cells = self._split(text)
        mismatch = f"{self.path}, row {number} has {len(cells)} cells, but the header has {width}."
        if "".join(cells[width:]).strip():
            raise InputError(
                f"{mismatch} Put quotes around any value that holds {self.separator!r}, "
                "and give every column a name."
            )
        if 1 < len(cells) < needed:
            raise InputError(f"{mismatch} The file may be cut short: copy it again, or complete the row.")
        return text + self.separator * (width - len(cells))


def text_grids(path: Path, progress: Progress | None) -> tuple[list[TextGrid], list[str]]:
    """The file under each separator, and a note if it is not Unicode."""
    telling, size = _scan(path, progress)
    text = UnicodeDammit(telling, user_encodings=["utf-8", locale.getencoding(), "windows-1252", "latin-1"])
    encoding, decoded = str(text.original_encoding), str(text.unicode_markup)
    if "\0" in decoded[:_BLOCK].rstrip("\0"):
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
            breaks = block.count(b"\n") or block.count(b"\r")
            size, lines, unbroken = size + len(block), lines + breaks, 0 if breaks else unbroken + len(block)
            if unbroken > MAX_LINE_LENGTH:
                raise too_large(str(path), f"{MAX_LINE_LENGTH:,} characters in a line")
            if max(size, stored) > MAX_FILE_BYTES or lines > MAX_LINES:
                raise too_large(str(path), f"{MAX_FILE_BYTES / 1e9:g} GB and {MAX_LINES:,} lines")
            if progress and size % (16 * _CHUNK) == 0:
                progress(f"Opening {path.name}", file.tell(), stored)
    return bytes(telling + b"\n\n"), size
