"""Whether a column is known to hold nothing that tells who a patient is.

Users write in every language, so the values decide. A known name can only condemn a column, or excuse a
category for being rare.
"""

import math
import re
import unicodedata
from collections.abc import Iterable, Mapping

from mcmo.cohort.label_words import read_label
from mcmo.cohort.roles import Role, role_by_name
from mcmo.tables import UNNAMED, loose_name, name_words, read_numbers

Counts = Mapping[str, int]
"""How many patients have each value of a column."""

_LONG_INTEGER = 10**4  # postcodes, record numbers, and dates as a spreadsheet counts them
_LONG_NUMBER = 10**6
_MOST_WORDS, _MOST_LETTERS = 6, 60
_WIDE_LETTERS_IN_A_PHRASE = 6  # Chinese and Japanese put no spaces between words
_PATIENTS_PER_CATEGORY, _PATIENTS_PER_PROPER_NAME = 3, 5
_FEW_CATEGORIES = 5

_CODE = re.compile(
    r"[a-z][\dx]?|[-+]+|(stage )?[iv]{1,3}[abc]?|([cpy]{0,2}[tnm][\dx][a-d]? ?){1,4}|pseudonym-\d+", re.I
)
_AROUND_A_NUMBER = re.compile(r"^[<>≤≥~]=? ?|(?<=\d) ?(mm|cm|ml|kg|hu|%|y|yrs?|years?)$", re.I)
_PADDED = re.compile(r"0\d+")
_DATE = re.compile(r"\d+[-./ 年]+\w+[-./ 月]+\d\d")
_RECORD = re.compile(r"(\d\D*){5}|[@^\\]|\w\w/.*/")  # a long number, an address, a DICOM name or a path
_PROPER_NAME = re.compile(r"[^\W\d_]{2,}(?:[ ,^'-]+[^\W\d_]{2,})*[ ,^]+[^\W\d_]{2,}")

_IDENTIFYING = re.compile(
    r"birth|geburt|naissance|nacimiento|nascita|accession|medicalrecord|socialsecurity|insurance(n|id)"
    r"|(hospital|record|chart|nhs|passport|acc)(no|nr|num|number)$|nationalid"
    r"|(patient(en)?|pat|pt|first|last|full|family|given|middle|sur|fore|maiden|vor|nach)names?"
    r"|address|phone|email|postcode|postalcode|zipcode|^dob$|姓名|氏名"
)
_IDENTIFYING_WORDS = re.compile(r"names?|dob|born|mrn|ssn|initials|zip|nom|prénom|nombre|apellido|(cog)?nome")
_PERSON_WORDS = frozenset({"patient", "subject", "participant", "id", "code", "number", "no", "nr"})
_THINGS = frozenset(
    {"study", "group", "set", "model", "gene", "drug", "mask", "source", "roi", "segment", "lesion", "kidney"}
)


def is_harmless(name: str, counts: Counts) -> bool:
    """Whether a column holds only labels, ordinary numbers, short codes and categories."""
    if name.startswith(UNNAMED) or (counts and _is_named_like_identity(name)):
        return False
    numbers = {} if _is_named_like_id(name) else _numbers(counts)
    if _are_long(numbers.values()):
        return False
    words = {text: count for text, count in counts.items() if text not in numbers and not _is_code(text)}
    if any(is_remark_or_date(text) or _RECORD.search(text) for text in words):
        return False
    patients = sum(counts.values())
    if _is_describing(name):
        return len(words) <= max(_FEW_CATEGORIES, patients / _PATIENTS_PER_CATEGORY)
    return _are_categories(words, patients)


def is_remark_or_date(text: str) -> bool:
    return _length(text) > _MOST_WORDS or len(text) > _MOST_LETTERS or bool(_DATE.search(text))


def is_proper_name(text: str) -> bool:
    """Whether it is words such as "Family, Given", with no number."""
    return bool(_PROPER_NAME.fullmatch(text)) and read_label(text) is None


def _are_categories(words: Counts, patients: int) -> bool:
    """Categories grow far more slowly in number than patients do. Names keep pace, even if each repeats."""
    like_people = any(is_proper_name(text) and (text.istitle() or text.isupper()) for text in words)
    patients_each = _PATIENTS_PER_PROPER_NAME if like_people else _PATIENTS_PER_CATEGORY
    if len(words) > min(math.sqrt(patients), patients / patients_each):
        return False
    # One patient's value may be a rare category, if it looks like the others and is no remark among them.
    shared = [text for text, count in words.items() if count > 1]
    longest = max(map(_length, shared), default=1)
    return len(words) <= 2 * len(shared) + 1 and all(_length(text) <= longest for text in words)


def _numbers(texts: Iterable[str]) -> dict[str, float]:
    """The values that are numbers, perhaps with a unit. 0042 is no measurement."""
    texts = [text for text in texts if not _PADDED.fullmatch(text)]
    values = read_numbers(_AROUND_A_NUMBER.sub("", text) for text in texts).values
    return {text: abs(value) for text, value in zip(texts, values.tolist(), strict=True) if value == value}


def _are_long(numbers: Iterable[float]) -> bool:
    """A measurement with decimals may be large, and whole now and then."""
    large = [number for number in numbers if _LONG_INTEGER <= number < math.inf]
    whole = sum(number.is_integer() for number in large)
    return whole * 2 > len(large) or max(large, default=0) >= _LONG_NUMBER


def _is_code(text: str) -> bool:
    """A stage, a sex or a label. A record number can be spelled like a protein change, but is longer."""
    is_label = read_label(text) is not None and not re.search(r"\d{5}", text)
    return is_label or bool(_CODE.fullmatch(text))


def _length(text: str) -> int:
    wide = sum(unicodedata.east_asian_width(letter) == "W" for letter in text)
    return len(text.split()) + wide // _WIDE_LETTERS_IN_A_PHRASE


def _is_describing(name: str) -> bool:
    """A hospital describes a scan, but a hospital code may be a patient's."""
    is_known = _names_a_thing(name) or role_by_name(name) in (Role.PATIENT, Role.OUTCOME)
    return is_known and _PERSON_WORDS.isdisjoint(name_words(name))


def _names_a_thing(name: str) -> bool:
    others = set(name_words(name)) - {"name"}
    return role_by_name(name) in (Role.SITE, Role.SCAN) or (bool(others) and others <= _THINGS)


def _is_named_like_id(name: str) -> bool:
    return "id" in name_words(name) or role_by_name(name) == Role.ID


def _is_named_like_identity(name: str) -> bool:
    """No value shows that 1947 is a year of birth. A scanner's name is not a patient's."""
    by_a_word = any(map(_IDENTIFYING_WORDS.fullmatch, name_words(name))) and not _names_a_thing(name)
    return by_a_word or bool(_IDENTIFYING.search(loose_name(name)))
