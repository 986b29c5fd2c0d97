"""What one cell's text means, wherever it came from. Prediction uses this, so it imports no pandas."""

import datetime
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache

import numpy as np

Row = tuple[int, list[str]]
"""A row's number, as a spreadsheet shows it, and its cells."""

_MISSING = frozenset(
    {
        *("", "na", "n/a", "n.a", "nan", "-nan", "null", "<na>", "missing", "?", "unknown", "unk"),
        *("ns", "np", "not profiled", "not sequenced", "not tested", "not done", "not assessed"),
        *("not available", "not applicable", "not reported", "not evaluated"),
        *("#n/a", "#nv", "#div/0!", "#num!", "#value!", "#ref!", "#null!", "#name?"),
    }
)
_NOTHING = frozenset({"", "-", "0", "0.0", "no", "none", "false", "na", "n/a", "nan", "null"})
# A spreadsheet runs a cell that starts with one of these signs, unless an apostrophe comes first.
_FORMULA = re.compile(r"'*\s*[=+\-@]")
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


def is_missing(text: str) -> bool:
    return fold(text).strip("[]") in _MISSING


def is_set(text: str) -> bool:
    """Whether a cell such as an `exclude_reason` says anything but no."""
    return fold(text) not in _NOTHING


def categories(texts: Iterable[str]) -> list[str]:
    """Each text in the commonest spelling of its word, and "" where it is missing."""
    texts = list(texts)
    spellings: dict[str, str] = {}
    counts = Counter(texts)
    for text in sorted(counts, key=lambda text: (-counts[text], text)):
        spellings.setdefault(fold(text), "" if is_missing(text) else unicodedata.normalize("NFC", text))
    spelled = {text: spellings[fold(text)] for text in counts}
    return [spelled[text] for text in texts]
