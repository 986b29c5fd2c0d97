"""Column names, whatever their letter case or punctuation."""

import re
import unicodedata
from functools import lru_cache

UNNAMED = "Unnamed: "
"""Starts the name of a column that has none, as in pandas."""

_PUNCTUATION = re.compile(r"[\W_]+")


@lru_cache(maxsize=2**16)
def column_key(name: str) -> str:
    """What stays of a name through a spreadsheet or R: ``Wavelet.LLH glcm`` gives ``wavelet_llh_glcm``."""
    return _PUNCTUATION.sub("_", unicodedata.normalize("NFKC", name).casefold()).strip("_")


def squash(name: str) -> str:
    """A name's letters and digits alone, so that ``PatientID`` equals ``patient id``."""
    return column_key(name).replace("_", "")
