"""What a column's name says that it holds."""

import re

from mcmo.cohort.columns import ID_NAMES, RESERVED
from mcmo.tables import UNNAMED, loose_name, name_words

_BOOKKEEPING = re.compile(r"(?:^|_)(?:diagnostics|general_info|mcmo)_")
_ROW_NUMBERS = frozenset(
    {"", "index", "idx", "level0", "row", "rownum", "rownumber", "serial", "rowid", "no", "nr", "number"}
)


def is_bookkeeping(name: str) -> bool:
    """Whether a column says which case a row is, or how it was measured."""
    return (
        name in RESERVED
        or name.startswith(UNNAMED)
        or name in ("X", "...1")  # row numbers, after R has read them
        or loose_name(name) in ID_NAMES
        or loose_name(name) in _ROW_NUMBERS
        or bool(_BOOKKEEPING.search("_".join(name_words(name))))
    )
