"""Case and patient ids. They are equal only when spelled alike; TCGA's and CPTAC's name a patient."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from mcmo.base import Floats, InputError
from mcmo.cohort.columns import IMAGE, id_columns
from mcmo.cohort.label_words import holds_labels
from mcmo.tables import UNNAMED, fold, is_missing, name_words

_TCGA = re.compile(r"TCGA[-._](\w\w)[-._](\w{4})(?![^\W_])(?:[-.](\d\d)(?=[A-Z]?(?:[-.]|$)))?", re.IGNORECASE)
_CPTAC = re.compile(r"(C3[LN])[-._](\d{5})(?![^\W_])(?:[-._](?:(\d\d)|(N|NAT))(?![^\W_]))?", re.IGNORECASE)
_WHOLE_FLOAT = re.compile(r"(\d+)\.0")
_ROUNDED_BY_EXCEL = re.compile(r"\d([.,]\d+)?[Ee]\+\d\d")
_PATH = re.compile(r".*(?:\w[\\/]\S*\w[\\/]\w.*|\.(?:nii|gz|nrrd|nhdr|mh[ad]|dcm|zip))", re.IGNORECASE)
_CODE = re.compile(r"(?=.*\d\d)(?:\S+ )?\S+")
_LONG_NUMBER = re.compile(r"0\d{2,}|\d{6,}")
_DATE_OR_AMOUNT = re.compile(
    r"""(?:19|20)\d\d[01]\d[0-3]\d                                 # 20190312
    | \d{1,4}([-/. ])(?:\d\d?|[a-z]{3,9})\1\d{1,4}(?:[ t].*)?      # 12.03.2019, 12 Mar 2019
    | (?:jan|feb|mar|apr|may|ju[nl]|aug|sep|oct|nov|dec)[- ]\d+    # Mar-19
    | \d{4}(?:[-/]\d\d?|-?q\d|年.*) | \d\d?:\d\d.*                 # 2019-03, 09:30
    | \W?[1-9]\d{0,2}[-/:]\d\d?\D* | \d{2,3}/\d{2,3}               # 60-69, 120/80
    | \W?\s?\d{1,4}(?:[.,]\d+)?\s?[^\d.,]+\d?                      # <12 cm3
    """,
    re.IGNORECASE | re.VERBOSE,
)
_NUMBER = re.compile(r"[+-]?[\d.,]+(?:e[+-]?\d+)?", re.IGNORECASE)
_FIRST_NORMAL_SAMPLE = 10
_SUMMARIES = frozenset({"total", "totals", "grand total", "sum", "mean", "average", "median", "count"})


def read_id(text: str, where: str) -> str:
    """The id in a clean cell. A column of whole numbers with a gap comes out of pandas as 7.0, 8.0."""
    if _ROUNDED_BY_EXCEL.fullmatch(text):
        raise InputError(
            f"{where}: the id {text} is a long number that a spreadsheet has rounded. "
            "Format the column as text, and enter the ids again."
        )
    whole = _WHOLE_FLOAT.fullmatch(text)
    return whole[1] if whole else unicodedata.normalize("NFC", text)


def id_candidates(columns: pd.DataFrame) -> list[str]:
    """The columns that may say which case a row is, the likeliest first."""
    named = [name for name in id_columns(list(columns)) if columns[name].ne("").any()]
    if named:
        return named

    def identifies(name: str) -> bool:
        texts = set(columns[name])
        if "id" in name_words(name):
            return len(texts) > max(1, len(columns) / 10)  # and not a Site ID
        if len(texts) < len(columns) or "" in texts:
            return False
        if name.startswith(UNNAMED):
            return not any(texts == {str(n + first) for n in range(len(texts))} for first in (0, 1))
        return all(re.search(r"[^\W\deE]", text) for text in texts)

    return sorted(filter(identifies, columns), key=lambda n: (-columns[n].nunique(), n != IMAGE, n))


def holds_ids(cells: Iterable[str]) -> bool:
    """Whether filled cells are codes, long numbers, paths or people's names, with few rows to each."""
    counts = Counter(filter(None, cells))
    ids = [text for text in counts if _looks_like_an_id(text)]
    if len(ids) < max(3, len(counts) / 2) or holds_labels(counts):
        return False
    numbers = [text for text in counts if text.isdecimal()]
    if len(numbers) > 0.9 * len(counts) and not _are_numbered_alike(numbers):
        return False
    # Twenty sites of six patients, S01 to S20, are not twenty patients. Few sites have a long code.
    is_long = sum(bool(re.search(r"\d{4}|[\\/]", text)) for text in ids) > len(ids) / 2
    most_rows = min(10, max(4, len(ids) / 2) if is_long else max(min(3, len(ids) / 3), len(ids) / 7))
    return sum(counts[text] for text in ids) <= most_rows * len(ids)


def counts_rows(numbers: Floats) -> bool:
    """Whether whole numbers are spread more evenly than chance spreads them, as serial numbers are."""
    present = numbers[np.isfinite(numbers)]
    distinct, counts = np.unique(present, return_counts=True)
    if len(distinct) < 8 or (distinct % 1).any() or counts.mean() > max(3, min(10, len(distinct) / 5)):
        return False
    slots = distinct[-1] - distinct[0] + 1
    if slots == len(distinct) >= 20 and distinct[0] in (0, 1):
        return True
    # The index of dispersion is 1 by chance. Its cube root is nearly normal (Wilson and Hilferty).
    dispersion = (counts**2).sum() / len(present) - len(present) / slots
    variance = 2 / (9 * slots)
    return bool(np.cbrt(dispersion) < 1 - variance - 4 * np.sqrt(variance))


def patients_of(case_ids: Sequence[str], patient_ids: Sequence[str]) -> list[str]:
    """Each row's patient: the one stated for its case, or else its case id. Letter case parts no one."""
    stated: dict[str, str] = {}
    for case, patient in sorted(zip(case_ids, patient_ids, strict=True)):
        if not is_missing(patient) and fold(stated.setdefault(case, patient)) != fold(patient):
            raise InputError(
                f"Case {case} belongs to patient {stated[case]} and to patient {patient}. "
                "Give each patient's cases ids of their own."
            )
    patients = [join_key(stated.get(case, case)) for case in case_ids]
    spelling = {patient.casefold(): patient for patient in sorted(patients, reverse=True)}
    return [spelling[patient.casefold()] for patient in patients]


def is_summary(text: str) -> bool:
    """Whether an id cell starts a row of totals or means."""
    return fold(text).rstrip(":") in _SUMMARIES


def join_key(text: str) -> str:
    """The id by which labels are joined: the patient of a TCGA or CPTAC sample, and any other id as it is."""
    barcode, specimen = _TCGA.match(text), _CPTAC.match(text)
    if barcode:
        return f"TCGA-{barcode[1]}-{barcode[2]}".upper()
    return f"{specimen[1]}-{specimen[2]}".upper() if specimen else text


def sample_type(text: str) -> int | None:
    """What tells a patient's samples apart: TCGA's sample type, or CPTAC's specimen number."""
    sample = _TCGA.match(text) or _CPTAC.match(text)
    return int(sample[3]) if sample and sample[3] else None


def is_normal_sample(text: str) -> bool:
    """TCGA's types 1 to 9 are tumours. CPTAC's numbers do not say, but an N does."""
    specimen = _CPTAC.match(text)
    return bool(specimen[4]) if specimen else (sample_type(text) or 0) >= _FIRST_NORMAL_SAMPLE


def near_misses(ours: Iterable[str], theirs: Iterable[str]) -> list[tuple[str, str]]:
    """Pairs of ids that differ only in letter case, punctuation or leading zeros."""
    loose = {_loosely(text): text for text in sorted(theirs)}
    return [(text, loose[_loosely(text)]) for text in sorted(ours) if _loosely(text) in loose]


def _looks_like_an_id(text: str) -> bool:
    if len(text) > 500 or _DATE_OR_AMOUNT.fullmatch(text):
        return False
    if _NUMBER.fullmatch(text) and text.count(".") < 4:  # a DICOM UID has more
        return bool(_LONG_NUMBER.fullmatch(text))
    words = re.split(r"[\s,^]+", text)
    is_a_name = 2 <= len(words) <= 4 and all(word[:1].isupper() and word[-1:].isalpha() for word in words)
    return is_a_name or bool(_PATH.fullmatch(text) or _CODE.fullmatch(text))


def _are_numbered_alike(numbers: list[str]) -> bool:
    """Record numbers have one length. Volumes vary in theirs, and counts of cells are rounded."""
    commonest = Counter(map(len, numbers)).most_common(1)[0][1]
    return commonest >= 0.85 * len(numbers) and not all(text.endswith("00") for text in numbers)


def _loosely(text: str) -> tuple[str, ...]:
    return tuple(part.lstrip("0") for part in re.findall(r"\d+|[^\W\d_]+", fold(text)))
