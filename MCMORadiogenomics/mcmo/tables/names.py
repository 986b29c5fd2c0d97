"""Column names, whatever their letter case or punctuation."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

UNNAMED = "Unnamed: "
"""Starts the name of a column that has none, as in pandas."""

_PUNCTUATION = re.compile(r"[\W_]+")
_GAP_NOT_BETWEEN_DIGITS = re.compile(r"(?<!\d)_|_(?!\d)")


def name_words(name: str) -> list[str]:
    """A name's words in lower case: ``Wavelet.LLH glcm`` gives wavelet, llh and glcm."""
    return _PUNCTUATION.sub(" ", unicodedata.normalize("NFKC", name).casefold()).split()


@lru_cache(maxsize=2**16)
def loose_name(name: str) -> str:
    """What stays of a name through a spreadsheet, R or retyping: ``Patient ID`` gives ``patientid``.

    Digits stay apart, so that ``sigma-1-0`` is not ``sigma-10``.
    """
    return _GAP_NOT_BETWEEN_DIGITS.sub("", "_".join(name_words(name)))


def find_columns(wanted: Iterable[str], names: Iterable[str]) -> dict[str, str]:
    """For each wanted name that is there, the name that spells it: exactly, or else as the only like one."""
    alike: dict[str, set[str]] = {}
    for name in names:
        alike.setdefault(loose_name(name), set()).add(name)
    found = {}
    for name in wanted:
        matches = alike.get(loose_name(name), set())
        if name in matches:
            found[name] = name
        elif len(matches) == 1:
            (found[name],) = matches
    return found
