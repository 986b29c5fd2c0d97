"""Which columns of a table are features. An outcome among them would make any model look excellent."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from fnmatch import fnmatchcase

import numpy as np

from mcmo.base import Floats, InputError, listed
from mcmo.cohort.columns import DEFAULT_GENES, ID_NAMES, LABEL, RESERVED, find_columns
from mcmo.features import FEATURE_NAMES
from mcmo.tables import UNNAMED, Sheet, column_key, squash

MAX_OFFERED_COLUMNS = 200

_OURS = frozenset(FEATURE_NAMES)
_CLASS = "(?:firstorder|glcm|glrlm|glszm|gldm|ngtdm|shape|shape2[dD])"
_FILTER = "(?:original|wavelet|log|square|squareroot|logarithm|exponential|gradient|lbp)"
_AS_WRITTEN = re.compile(rf"._(?!shape_(?![A-Z])){_CLASS}_.")  # tumour_shape_score is a reader's opinion
_RESPELLED = re.compile(rf"(?:^|_){_FILTER}_(?:.*_)?{_CLASS}_.")
_BOOKKEEPING = re.compile(r"(?:^|_)(?:diagnostics|general_info|mcmo)_")
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_NUMBER = re.compile(r"\s*[+-]?\d[\d.,]*([eE][+-]?\d+)?\s*")
_ROW_NUMBERS = frozenset(
    {"", "index", "idx", "level0", "row", "rownum", "rownumber", "serial", "rowid", "no", "nr", "number"}
)
_DESCRIBING_NAMES = frozenset(
    {
        *("y", "class", "target", "group", "time", "centre", "center", "fold", "set", "year", "weight"),
        *("height", "kvp", "kernel", "pixelsizemm", "slicethickness", "slicethicknessmm", "pixelspacing"),
    }
)
_DESCRIBING_WORDS = frozenset(
    {
        *(
            "id",
            "mrn",
            "label",
            "outcome",
            "status",
            "event",
            "response",
            "diagnosis",
            "histology",
            "subtype",
        ),
        *("survival", "os", "pfs", "dfs", "rfs", "dss", "death", "dead", "recurrence", "relapse", "followup"),
        *("follow", "days", "months", "years", "date", "progression", "metastasis", "censored"),
        *("mutation", "mutations", "mutated", "mutant", "mut", "vaf", "tmb", "expression", "ihc"),
        *("grade", "isup", "fuhrman", "stage", "tnm", "age", "sex", "gender", "bmi"),
        *("site", "scanner", "hospital", "institution", "batch", "cohort", "manufacturer"),
        *map(str.lower, DEFAULT_GENES),
    }
)


def is_radiomic(name: str) -> bool:
    """Whether mcmo or pyradiomics gives a feature this name."""
    key = column_key(name)
    named = key in _OURS or _AS_WRITTEN.search(name) or _RESPELLED.search(key)
    return bool(named) and not is_bookkeeping(name)


def is_bookkeeping(name: str) -> bool:
    """Whether a column says which case a row is, or how it was measured."""
    spelled = squash(name)
    return (
        name in RESERVED
        or name.startswith(UNNAMED)
        or name in ("X", "...1")  # row numbers, after R has read them
        or spelled in ID_NAMES
        or spelled in _ROW_NUMBERS
        or bool(_BOOKKEEPING.search(column_key(name)))
    )


def feature_spelling(name: str) -> str:
    """Our own features keep their lower-case names, however the header spells them."""
    return key if (key := column_key(name)) in _OURS else name


def candidate_features(header: Sequence[str], not_features: Collection[str]) -> tuple[list[str], bool]:
    """The columns that may be features, and whether their names prove that they are."""
    withheld = set(map(column_key, not_features))
    free = [name for name in header if column_key(name) not in withheld and not is_bookkeeping(name)]
    if radiomic := list(filter(is_radiomic, free)):
        return radiomic, True
    return [name for name in free if not _describes_the_case(name, withheld)], False


def picked_features(
    source: str, header: Sequence[str], features: Sequence[str], not_features: Collection[str]
) -> dict[str, str]:
    """Each feature asked for, and its column. A name with ``*`` stands for all the columns that fit it."""
    withheld = set(map(column_key, (*not_features, *DEFAULT_GENES, LABEL)))
    found, picked, absent = find_columns(features, header), {}, []
    for name in features:
        if name in found:
            picked[name] = found[name]
        elif "*" in name and (fitting := _fitting(name, header, withheld)):
            picked |= {feature_spelling(column): column for column in fitting}
        else:
            absent.append(name)
    if absent:
        raise InputError(f"{source} has no column for the feature {listed(absent)}.")
    for column in picked.values():
        if is_bookkeeping(column) or column_key(column) in withheld:
            raise InputError(
                f"{column} cannot be a feature: it is a label, an id, or a clinical or grouping variable."
            )
    name_of = {column: name for name, column in picked.items()}  # a column picked twice counts once
    return {name: column for column, name in name_of.items()}


def carried_columns(header: Sequence[str], asked: Collection[str]) -> list[str]:
    """Which of these columns to keep as text: all that are needed, and enough others to choose from."""
    starts = tuple(map(column_key, (*asked, *DEFAULT_GENES, LABEL)))
    counts = Counter(header)
    needed = {
        name
        for name in header
        if name in RESERVED
        or squash(name) in ID_NAMES
        or column_key(name) in starts
        or (counts[name] == 1 and column_key(name).startswith(starts))
    }
    others = [
        name
        for name in header
        if counts[name] == 1 and not is_radiomic(name) and not _BOOKKEEPING.search(column_key(name))
    ]
    kept = needed.union(others[:MAX_OFFERED_COLUMNS])
    return [name for name in counts if name in kept]


def looks_measured(numbers: Floats, words: int) -> bool:
    """Whether a column of unknown meaning holds measurements: not text, a yes-or-no label or a row count."""
    present = numbers[~np.isnan(numbers)]
    if len(present) <= words:
        return False
    counts_rows = len(present) > 2 and present.min() in (0, 1) and (np.diff(np.sort(present)) == 1).all()
    is_label = len(set(present.tolist())) <= 2 and np.isin(present, (-1, 0, 1, 2)).all()
    return not counts_rows and not is_label


def numeric_columns_left_out(sheet: Sheet, used: Collection[str], not_features: Collection[str]) -> list[str]:
    """Columns that a user may have expected to be features, going by the first rows."""
    expected = set(map(column_key, not_features))
    return sorted(
        name
        for at, name in enumerate(sheet.header)
        if name not in used
        and not is_bookkeeping(name)
        and column_key(name) not in expected
        and any(_NUMBER.fullmatch(cell) for _, cells in sheet.sample for cell in cells[at : at + 1])
    )


def _fitting(pattern: str, header: Sequence[str], withheld: Collection[str]) -> list[str]:
    return [
        name
        for name in header
        if fnmatchcase(name.lower(), pattern.lower())
        and not is_bookkeeping(name)
        and (is_radiomic(name) or not _describes_the_case(name, withheld))
        and column_key(name) not in withheld
    ]


def _describes_the_case(name: str, withheld: Collection[str]) -> bool:
    words = column_key(_CAMEL_HUMP.sub("_", name)).split("_")
    return squash(name) in _DESCRIBING_NAMES or any(w in _DESCRIBING_WORDS or w in withheld for w in words)
