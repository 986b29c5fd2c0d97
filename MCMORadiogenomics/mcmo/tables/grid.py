"""What text files, workbooks and DataFrames have in common, before a header is known."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

Row = tuple[int, list[str]]
"""A row's number, as a spreadsheet shows it, and its cells."""


class Request(NamedTuple):
    """Which cells to read. Columns go by position."""

    header: Row
    positions: Sequence[int]
    numeric: Collection[int]
    needed: int
    """A row that stops before this many cells is refused."""
    mark: str
    rows_at_once: int
