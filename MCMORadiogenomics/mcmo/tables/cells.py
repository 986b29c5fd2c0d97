"""What one cell's text means, wherever it came from. Prediction uses this, so it imports no pandas."""

import datetime
import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable
from functools import lru_cache

import numpy as np

MISSING = frozenset(
    {
        *("", "na", "n/a", "n.a", "nan", "-nan", "null", "<na>", "missing", "?", "unknown", "unk"),
        *("not profiled", "not sequenced", "not tested", "not done", "not assessed"),
        *("not available", "not applicable", "not reported", "not evaluated"),
        *("#n/a", "#nv", "#div/0!", "#num!", "#value!", "#ref!", "#null!", "#name?"),
    }
)
"""Words that mean missing in any column, as `fold` spells them. A caller may add its own."""
DASHES = frozenset({"-", "--", "\u2013", "\u2014"})
_NOTHING = frozenset({"", "-", "0", "0.0", "no", "none", "false", "na", "n/a", "nan", "null"})
# A spreadsheet runs a cell that starts with one of these signs, unless an apostrophe comes first.
_FORMULA = re.compile(r"'*\s*[=+\-@]")
_WHOLE_FLOAT = re.compile(r"(-?\d+)[.,]0")
_NEGATIVE_NUMBER = re.compile(r"-(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")


def as_text(value: object) -> str:
    """A value as a CSV file would hold it. Floats keep every digit, and whole ones lose their ``.0``."""
    if isinstance(value, str):
        return value
    if isinstance(value, float | np.floating):
        return "" if value != value else str(value).removesuffix(".0")
    if value is None:
        return ""
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    return str(value)


def defuse(text: str) -> str:
    """Text that no spreadsheet takes for a formula. `clean` undoes this."""
    return f"'{text}" if _FORMULA.match(text) and not _NEGATIVE_NUMBER.fullmatch(text) else text


def clean(cell: str) -> str:
    """A cell without the spaces and invisible characters around it, or the apostrophe of `defuse`."""
    text = cell.strip().strip("\0\ufeff\u200b")
    return text[1:].strip() if text.startswith("'") and _FORMULA.match(text) else text


@lru_cache(maxsize=2**16)
def fold(text: str) -> str:
    """A word without its letter case, character width, spacing or full stop."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().replace("_", " ").split()).rstrip(".")


def is_missing(text: str, missing: Collection[str] = MISSING) -> bool:
    return fold(text).strip("[]") in missing


def is_set(text: str) -> bool:
    """Whether a cell such as an `exclude_reason` says anything but no."""
    return fold(text) not in _NOTHING


def read_categories(cells: Iterable[object], missing: Collection[str] = MISSING) -> list[str]:
    """Each cell in the commonest spelling of its word, and "" where it is missing.

    A dash is missing too, unless the column also has a plus.
    """
    texts = list(map(as_text, cells))
    counts = Counter(texts)
    if "+" not in counts:
        missing = DASHES.union(missing)
    commonest: dict[str, str] = {}
    spelling = {}
    for text in sorted(counts, key=lambda text: (-counts[text], text)):
        word = "" if is_missing(text, missing) else _whole(unicodedata.normalize("NFC", text.strip()))
        spelling[text] = commonest.setdefault(_whole(fold(text)), word)
    return [spelling[text] for text in texts]


def read_category(value: object, known: Iterable[str] = (), missing: Collection[str] = MISSING) -> str:
    """The known category that one value spells, or else the value as text, or "" if it is missing."""
    key = _whole(fold(as_text(value)))
    for category in known:
        if _whole(fold(category)) == key:
            return category
    return read_categories([value], missing)[0]


def _whole(text: str) -> str:
    """A column of whole numbers with a gap comes out of pandas as 3.0, 4.0."""
    whole = _WHOLE_FLOAT.fullmatch(text)
    return whole[1] if whole else text
