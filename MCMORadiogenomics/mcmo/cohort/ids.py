"""Case and patient ids. They are text, and equal only when spelled alike; TCGA barcodes name a patient."""

import re
import unicodedata
from collections.abc import Iterable

from mcmo.base.errors import InputError
from mcmo.cohort.cells import fold

_TCGA = re.compile(r"TCGA[-._](\w\w)[-._](\w{4})(?![^\W_])(?:[-.](\d\d)(?=[A-Z]?(?:[-.]|$)))?", re.IGNORECASE)
_WHOLE_FLOAT = re.compile(r"(\d+)\.0")
_ROUNDED_BY_EXCEL = re.compile(r"\d([.,]\d+)?[Ee]\+\d\d")
_FIRST_NORMAL_SAMPLE = 10
_SUMMARIES = frozenset({"total", "totals", "grand total", "sum", "mean", "average", "median", "sd", "count"})


def read_id(text: str, where: str) -> str:
    """The id in a clean cell. A column of whole numbers with a gap comes out of pandas as 7.0, 8.0."""
    if _ROUNDED_BY_EXCEL.fullmatch(text):
        raise InputError(
            f"{where}: the id {text} is a long number that a spreadsheet has rounded. "
            "Format the column as text, and enter the ids again."
        )
    whole = _WHOLE_FLOAT.fullmatch(text)
    return whole[1] if whole else unicodedata.normalize("NFC", text)


def is_summary(text: str) -> bool:
    """Whether an id cell starts a row of totals or means."""
    return fold(text).rstrip(":") in _SUMMARIES


def join_key(text: str) -> str:
    """The id by which labels are joined: the patient of a TCGA barcode, and any other id as it is."""
    barcode = _TCGA.match(text)
    return f"TCGA-{barcode[1]}-{barcode[2]}".upper() if barcode else text


def sample_type(text: str) -> int | None:
    """A TCGA barcode's sample type: 1 to 9 are tumours."""
    barcode = _TCGA.match(text)
    return int(barcode[3]) if barcode and barcode[3] else None


def is_normal_sample(text: str) -> bool:
    return (sample_type(text) or 0) >= _FIRST_NORMAL_SAMPLE


def near_misses(ours: Iterable[str], theirs: Iterable[str]) -> list[tuple[str, str]]:
    """Pairs of ids that differ only in letter case, punctuation or leading zeros."""
    loose = {_loosely(text): text for text in sorted(theirs)}
    return [(text, loose[key]) for text in sorted(ours) if (key := _loosely(text)) in loose]


def _loosely(text: str) -> tuple[str, ...]:
    return tuple(part.lstrip("0") for part in re.findall(r"\d+|[^\W\d_]+", fold(text)))
