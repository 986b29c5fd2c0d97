"""Case and patient ids. They are text, and equal only when spelled alike; TCGA barcodes name a patient."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

import pandas as pd

from mcmo.base import InputError
from mcmo.cohort.columns import IMAGE, id_columns
from mcmo.tables import UNNAMED, fold, is_missing, name_words

_TCGA = re.compile(r"TCGA[-._](\w\w)[-._](\w{4})(?![^\W_])(?:[-.](\d\d)(?=[A-Z]?(?:[-.]|$)))?", re.IGNORECASE)
_WHOLE_FLOAT = re.compile(r"(\d+)\.0")
_ROUNDED_BY_EXCEL = re.compile(r"\d([.,]\d+)?[Ee]\+\d\d")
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
            return len(texts) > 1
        if len(texts) < len(columns) or "" in texts:
            return False
        if name.startswith(UNNAMED):
            return not any(texts == {str(n + first) for n in range(len(texts))} for first in (0, 1))
        return all(re.search(r"[^\W\deE]", text) for text in texts)

    return sorted(filter(identifies, columns), key=lambda n: (-columns[n].nunique(), n != IMAGE, n))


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
    return [(text, loose[_loosely(text)]) for text in sorted(ours) if _loosely(text) in loose]


def _loosely(text: str) -> tuple[str, ...]:
    return tuple(part.lstrip("0") for part in re.findall(r"\d+|[^\W\d_]+", fold(text)))
