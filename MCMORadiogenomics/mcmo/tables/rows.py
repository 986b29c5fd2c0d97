"""Where the rows and cells of delimited text begin and end, found for a block of text at a time."""

import re
from typing import NamedTuple

import numpy as np

from mcmo.base import Ints


class Rows(NamedTuple):
    """The complete rows of some UTF-8 text. Line breaks and separators within quotes do not count."""

    text: bytes
    starts: Ints
    ends: Ints
    separators: Ints
    passed: Ints
    """How many separators come before each row, and before the end of the last."""

    @property
    def rest(self) -> bytes:
        """From the first row on whose quotes are not closed."""
        return self.text[self.ends[-1] + 1 :] if len(self.ends) else self.text

    def row(self, position: int) -> str:
        return self.text[self.starts[position] : self.ends[position]].decode()

    def first_bytes(self) -> np.ndarray:
        return np.frombuffer(self.text, np.uint8)[self.starts]

    def widths(self) -> Ints:
        return np.diff(self.passed) + 1

    def leading(self, cells: int) -> list[bytes]:
        """Each row's first cells. The others, which are most of a MAF, need not be parsed."""
        last = self.passed[:-1] + cells - 1
        cuts = self.separators.take(last, mode="clip") if len(self.separators) else self.ends
        stops = np.where(self.widths() > cells, cuts, self.ends)
        return [
            self.text[start:stop] for start, stop in zip(self.starts.tolist(), stops.tolist(), strict=True)
        ]


def find_rows(text: bytes, separator: str) -> Rows:
    """`text` ends with a line break."""
    codes = np.frombuffer(text, np.uint8)
    ends, separators = np.flatnonzero(codes == ord("\n")), np.flatnonzero(codes == ord(separator))
    if b'"' in text:
        edges = _quote_edges(text, separator)
        ends, separators = (
            found[np.searchsorted(edges, found, "right") % 2 == 0] for found in (ends, separators)
        )
    bounds = np.append(0, ends + 1)
    return Rows(text, bounds[:-1], ends, separators, np.searchsorted(separators, bounds))


def _quote_edges(text: bytes, separator: str) -> list[int]:
    """Where each quoted cell opens and closes, as pandas finds them. The last may never close.

    A quote that takes in further rows and then ends in the middle of a cell is a stray one, and stays open.
    """
    quoted_cell = rf'[{separator}\n] *+("(?:[^"]++|"")*+)("?) *+([^{separator}\n]?)'.encode()
    edges = []
    for match in re.finditer(quoted_cell, b"\n" + text):
        inside, closing, following = match.groups()
        edges.append(match.start(1) - 1)
        if not closing or (following and b"\n" in inside):
            break
        edges.append(match.end(1) - 1)
    return edges
