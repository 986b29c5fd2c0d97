"""CSV in which floats keep every digit and no text becomes a formula."""

import csv
import io
import re

import pandas as pd

from mcmo.base import StrPath, write_text
from mcmo.tables.cells import as_text, defuse


def write_csv(path: StrPath, frame: pd.DataFrame) -> None:
    """Write atomically, without the index. Excel shows accents rightly only after a byte-order mark."""
    lines = io.StringIO()
    writer = csv.writer(lines, lineterminator="\n")
    for row in (frame.columns, *frame.to_numpy(dtype=object, na_value=None)):
        writer.writerow(map(_written, row))
    text = lines.getvalue()
    write_text(path, text if text.isascii() else f"\ufeff{text}")


def _written(value: object) -> str:
    return defuse(re.sub(r"\r\n?", "\n", value)) if isinstance(value, str) else as_text(value)
