"""What a column's name says that it holds. A known name may exempt it from a check, so few are known."""

import re
from enum import StrEnum
from functools import lru_cache

from mcmo.cohort.columns import (
    DEFAULT_GENES,
    ID_NAMES,
    IMAGE,
    LABEL,
    MASK,
    MEASURED_SEGMENT,
    PERSON_NAMES,
    RESERVED,
    SCAN,
    SEGMENT,
)
from mcmo.tables import UNNAMED, loose_name, name_words


class Role(StrEnum):
    ID = "id"
    BOOKKEEPING = "bookkeeping"
    OUTCOME = "outcome"
    PATIENT = "patient or tumour"
    SITE = "site or scanner"
    SCAN = "scan"
    UNKNOWN = "unknown"


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_CAMEL_HUMP = re.compile(r"(?<=[a-z]{2})(?=[A-Z])")
_IN_BRACKETS = re.compile(r"\(.*?\)|\[.*?\]")
_RECORDS = re.compile(r"(?:^|_)(?:diagnostics|general_info|mcmo)_")
_LIFEX = re.compile(r"(?:^|_)(?:INFO|PARAMS|CHECK)_|^(?:TimePosition|zLocation)")
_MIRP = re.compile(
    r"image_(?:file_name|directory|study|series|modality|pet_suv|mask|settings|voxel_size|noise|rotation"
    r"|translation)|img_data_|id_(?:subject|cohort)"
)
_ROW_NUMBERS = _words("index idx level0 row rownum rownumber serial serialno sno slno rowid no nr number")

_SITE = _words(
    "site centre center institution hospital clinic scanner manufacturer vendor batch cohort collection "
    "machine device equipment software version platform zentrum klinik centro"
)
_SCAN = _words(
    "phase kernel kvp kv ma mas thickness spacing slice slices pixel voxel matrix fov protocol contrast "
    "reconstruction tube dose ctdi pitch reader radiologist rater observer series acquisition quality "
    "schichtdicke"
)
_MUTATION = _words("mutation mutations mutated mutant mut vaf tmb ihc expression genotype msi aneuploidy")
_GENES = frozenset(map(str.lower, DEFAULT_GENES)) | _words(
    "setd2 kdm5c mtor tp53 pten tsc1 tsc2 arid1a pik3ca cdkn2a muc4 ttn egfr kras alk braf idh idh1 mgmt"
)
_PATIENT = _words(
    "age sex gender race ethnicity ancestry bmi smoking smoker tobacco grade grading isup fuhrman stage "
    "staging ajcc tnm histology histologic histological subtype necrosis sarcomatoid invasion metastasis "
    "metastases laterality survival os pfs pfi dfs dfi rfs dss css vital death dead deceased censored "
    "recurrence relapse progression followup âge sexe sexo edad età geschlecht stadium estadio stade grado "
    "papillary chromophobe malignant malignancy benign 年龄 性别 分级 分期"
)
# These describe the patient or the tumour only if the name has no other word than the plain ones below.
_PATIENT_IF_PLAIN = _words(
    "size volume vol diameter diam weight height pt pn pm side margin event outcome response diagnosis "
    "alter grad größe follow birth contact"
)
_PLAIN = _words(
    "tumour tumor lesion mass patient body max maximum maximal largest longest axial mean pathologic "
    "pathological path radiographic radiologic clinical morph morphological status in of at to up last "
    "mm mm3 cm cm3 ml cc kg m days months years time jahre"
)
_OF_THE_TUMOUR = re.compile(
    r"(?:tumou?r|primary|anatomic|icd|metasta\w+)_(?!source)(?:\w+_)?site"
    r"|(?:tumou?r|cancer)_(?:status|type|event)|residual_tumou?r|treatment_(?:outcome|response)|lymph_node"
    r"|^age_at_|^site_of_(?:metasta|recurr|tumou?r)|clear_cell"
)


@lru_cache(maxsize=2**12)
def role_by_name(name: str) -> Role:
    """What the name alone says. Whether a column links rows, or holds ids, its values decide."""
    if _names_an_id(name):
        return Role.ID
    if name in (SEGMENT, MEASURED_SEGMENT) or _LIFEX.search(name) or _MIRP.match(name):
        return Role.SCAN
    words = name_words(_CAMEL_HUMP.sub("_", name))
    joined = "_".join(words)
    if _RECORDS.search(joined):
        return Role.SCAN if joined.endswith("image_original_spacing") else Role.BOOKKEEPING
    if _OF_THE_TUMOUR.search(joined) and _SITE.intersection(words) <= {"site"}:
        return Role.PATIENT
    if _SITE.intersection(words):
        return Role.SITE
    if _SCAN.intersection(words):
        return Role.SCAN
    if name in RESERVED:
        return Role.BOOKKEEPING
    if words == [LABEL] or _GENES.intersection(words) or _MUTATION.intersection(words):
        return Role.OUTCOME
    telling = set(name_words(_CAMEL_HUMP.sub("_", _IN_BRACKETS.sub(" ", name)))) - _PLAIN
    if _PATIENT.intersection(words) or (telling and telling <= _PATIENT_IF_PLAIN):
        return Role.PATIENT
    return Role.UNKNOWN


def is_bookkeeping(name: str) -> bool:
    """Whether a column says which case a row is, or is another program's record of how it was measured."""
    is_record = _RECORDS.search("_".join(name_words(name))) or _LIFEX.search(name) or _MIRP.match(name)
    return name in RESERVED or _names_an_id(name) or bool(is_record)


def _names_an_id(name: str) -> bool:
    return (
        name in (IMAGE, MASK, SCAN, "X", "...1", "#")  # R calls row numbers X or ...1
        or name.startswith(UNNAMED)
        or loose_name(name) in (*ID_NAMES, *PERSON_NAMES)
        or loose_name(name) in _ROW_NUMBERS
    )
