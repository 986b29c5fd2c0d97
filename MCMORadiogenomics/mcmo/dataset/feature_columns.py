"""Which columns of a table are features. An outcome among them would make any model look excellent."""

import re
from collections.abc import Collection, Sequence
from fnmatch import fnmatchcase

import numpy as np

from mcmo.base import Floats, InputError, listed
from mcmo.cohort import (
    DEFAULT_GENES,
    LABEL,
    RESERVED,
    Role,
    counts_rows,
    holds_ids,
    is_bookkeeping,
    role_by_name,
)
from mcmo.features import all_families, describe_feature
from mcmo.tables import as_text, find_columns, loose_name, name_words

_OWN_NAMES = frozenset().union(*(family.names for family in all_families().values()))
_FEW_LEVELS = 6
_SCAN_SETTING = re.compile(
    r"slicethick|schichtdicke|(?:pixel|voxel|slice)(?:size|spacing)|^spacing|tube(?:current|voltage)|^kvp?$"
    r"|^mas$|^exposure|ctdi|^pitch$|^fov|fieldofview|reconstructiondiameter|binwidth"
)
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_DESCRIBING_NAMES = frozenset(
    {
        *("y", "class", "target", "group", "time", "centre", "center", "fold", "set", "year", "weight"),
        *("height", "kvp", "kernel", "pixelsizemm", "slicethickness", "slicethicknessmm", "pixelspacing"),
    }
)
_DESCRIBING_WORDS = frozenset(
    {
        *("id", "mrn", "label", "outcome", "status", "event", "response", "diagnosis", "histology"),
        *("survival", "os", "pfs", "dfs", "rfs", "dss", "death", "dead", "recurrence", "relapse", "followup"),
        *("follow", "days", "months", "years", "date", "progression", "metastasis", "censored"),
        *("mutation", "mutations", "mutated", "mutant", "mut", "vaf", "tmb", "expression", "ihc"),
        *("grade", "isup", "fuhrman", "stage", "tnm", "subtype", "age", "sex", "gender", "bmi"),
        *("site", "scanner", "hospital", "institution", "batch", "cohort", "manufacturer"),
        *map(str.lower, DEFAULT_GENES),
    }
)


def candidate_features(header: Sequence[str], not_features: Collection[str]) -> tuple[list[str], bool]:
    """The columns that may be features, and whether their names prove that they are."""
    withheld = set(map(loose_name, not_features))
    free = [name for name in header if loose_name(name) not in withheld]
    radiomic = list(filter(describe_feature, free))
    if radiomic:
        return radiomic, True
    return [name for name in free if _may_be_measured(name, withheld)], False


def picked_features(
    source: str, header: Sequence[str], features: Sequence[str], not_features: Collection[str]
) -> dict[str, str]:
    """Each column asked for, and its feature's name. A name with ``*`` stands for all that fit it."""
    withheld = set(map(loose_name, (*not_features, *DEFAULT_GENES, LABEL)))
    found = find_columns(features, header)
    picked, absent = {}, []
    for name in features:
        fitting = _fitting(name, header, withheld) if "*" in name else []
        if name in found:
            picked[found[name]] = name
        elif fitting:
            picked |= {column: feature_spelling(column) for column in fitting}
        else:
            absent.append(name)
    if absent:
        raise InputError(f"{source} has no column for the feature {listed(absent)}.")
    for column in picked:
        is_record = column in RESERVED or role_by_name(column) in (Role.ID, Role.BOOKKEEPING)
        if is_record or loose_name(column) in withheld:
            raise InputError(
                f"{column} cannot be a feature: it is a label, an id, or a clinical or grouping variable."
            )
    return picked


def feature_spelling(name: str) -> str:
    """Our own features keep their lower-case names, however the header spells them."""
    plain = "_".join(name_words(name))
    return plain if plain in _OWN_NAMES else name


def looks_measured(numbers: Floats) -> bool:
    """Whether numbers of unknown meaning are measurements, and not a label, a code, an id or a date."""
    present = numbers[~np.isnan(numbers)]
    if not np.isfinite(present).all() or (np.abs(present) > 1e15).any():
        return True
    if (present != present.round(3)).any():
        return True
    distinct = np.unique(present)
    if len(distinct) <= 2 and np.isin(distinct, (-1, 0, 1, 2)).all():
        return False
    if len(present) >= 30 and 1 < len(distinct) <= min(_FEW_LEVELS, len(present) / 10):
        return False  # such as a site's number, or the slice thickness
    return bool((distinct % 1).any()) or not _is_a_numbering(present)


def _is_a_numbering(whole: Floats) -> bool:
    steps = np.diff(whole)
    is_sorted = len(np.unique(whole)) >= 20 and ((steps >= 0).all() or (steps <= 0).all())
    from_one = len(whole) > 2 and whole.min() in (0, 1) and (np.diff(np.sort(whole)) == 1).all()
    are_dates = whole.min() >= 19_000_101 and whole.max() <= 21_001_231
    are_records = len(whole) >= 10 and whole.min() >= 100_000 and holds_ids(map(as_text, whole))
    return bool(is_sorted or from_one or are_dates or are_records or counts_rows(whole))


def _fitting(pattern: str, header: Sequence[str], withheld: set[str]) -> list[str]:
    fitting = []
    for name in header:
        if fnmatchcase(name.lower(), pattern.lower()) and loose_name(name) not in withheld:
            fitting.append(name)
    return [name for name in fitting if describe_feature(name) or _may_be_measured(name, withheld)]


def _may_be_measured(name: str, withheld: set[str]) -> bool:
    """A column such as KDM5C_depth goes with the gene in use."""
    words = set(name_words(_CAMEL_HUMP.sub("_", name)))
    describes_the_case = (
        loose_name(name) in _DESCRIBING_NAMES or words & _DESCRIBING_WORDS or words & withheld
    )
    return not (is_bookkeeping(name) or describes_the_case or _SCAN_SETTING.search(loose_name(name)))
