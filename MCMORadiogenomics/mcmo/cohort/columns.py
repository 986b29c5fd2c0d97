"""Column names with a meaning, and how a name is found whatever its letter case or punctuation."""

from collections.abc import Iterable, Sequence

from mcmo.tables import column_key, squash

CASE_ID = "case_id"
IMAGE = "image"
MASK = "mask"
SEGMENT = "segment"
PATIENT_ID = "patient_id"
PHASE = "phase"
READER = "reader"
SPLIT = "split"
EXCLUDE_REASON = "exclude_reason"
LIST_COLUMNS = (CASE_ID, IMAGE, MASK, SEGMENT, PATIENT_ID, PHASE, READER, SPLIT, EXCLUDE_REASON)

NOTES = "mcmo_notes"
SETTINGS = "mcmo_settings"
MEASURED_SEGMENT = "mcmo_segment"
DICE = "mcmo_dice"
SYNTHETIC = "mcmo_synthetic"
CHECKSUM = "mcmo_checksum"
RESERVED = (*LIST_COLUMNS, NOTES, SETTINGS, MEASURED_SEGMENT, DICE, SYNTHETIC, CHECKSUM)

DEFAULT_GENES = ("VHL", "PBRM1", "BAP1")
LABEL = "label"
# Other names for an id, as `squash` spells them, the likeliest first.
CASE_NAMES = (
    "caseid",
    "case",
    "casename",
    "casenumber",
    "caseno",
    "sampleid",
    "sample",
    "samplename",
    "studyidsampleid",
    "tumorsamplebarcode",
)
PATIENT_NAMES = (
    "patientid",
    "patient",
    "patientidentifier",
    "patientnumber",
    "patientno",
    "patid",
    "subjectid",
    "subject",
    "participantid",
    "bcrpatientbarcode",
    "casesubmitterid",
)
ID_NAMES = (*CASE_NAMES, "id", "identifier", "barcode", "submitterid", *PATIENT_NAMES)

_RESERVED_BY_SPELLING = {name.replace("_", ""): name for name in RESERVED}


def standard_name(name: str) -> str:
    """The reserved name that this one spells, or else the name itself."""
    return _RESERVED_BY_SPELLING.get(squash(name), name)


def find_columns(wanted: Iterable[str], names: Sequence[str]) -> dict[str, str]:
    """For each wanted name that is there, the name that spells it: exactly, or else as the only like one."""
    exact = set(names)
    alike: dict[str, set[str]] = {}
    for name in names:
        alike.setdefault(column_key(name), set()).add(name)
    found = {}
    for name in wanted:
        matches = {name} if name in exact else alike.get(column_key(standard_name(name)), set())
        if len(matches) == 1:
            (found[name],) = matches
    return found


def id_columns(names: Sequence[str], kinds: Sequence[str] = ID_NAMES) -> list[str]:
    """The columns that are named like an id, the likeliest first."""
    spelled = {squash(name): name for name in names}
    return [spelled[kind] for kind in kinds if kind in spelled]
