"""Column names with a meaning, and how a name is found whatever its letter case or punctuation."""

from collections.abc import Iterable, Sequence

from mcmo import tables
from mcmo.base import Progress
from mcmo.tables import find_columns as find_columns
from mcmo.tables import loose_name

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
SCAN = "mcmo_scan"
OUTLINE_FROM = "mcmo_outline_from"
RESERVED = (*LIST_COLUMNS, NOTES, SETTINGS, MEASURED_SEGMENT, DICE, SYNTHETIC, CHECKSUM, SCAN, OUTLINE_FROM)

DEFAULT_GENES = ("VHL", "PBRM1", "BAP1")
LABEL = "label"
# Other names for an id, as `loose_name` spells them, the likeliest first.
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
ID_NAMES = (*CASE_NAMES, "id", "identifier", "barcode", "submitterid", *PATIENT_NAMES, "recordid")
PERSON_NAMES = ("pid", "mrn", "patientname", "infopatientid", "infopatientname")
"""These tell whose a row is, but may identify the patient, so they do not name a case."""

_RESERVED_BY_SPELLING = {name.replace("_", ""): name for name in RESERVED}


def standard_name(name: str) -> str:
    """The reserved name that this one spells, or else the name itself."""
    return _RESERVED_BY_SPELLING.get(loose_name(name), name)


def open_case_table(
    source: "tables.Source", expected: Iterable[str] = (), progress: Progress | None = None
) -> "tables.Table":
    """`open_table` for a table of cases, patients or variants. Reserved columns get their standard names."""
    headings = (*RESERVED, *ID_NAMES, *DEFAULT_GENES, LABEL, *expected)
    return tables.open_table(source, headings, rename=standard_name, progress=progress)


def id_columns(names: Sequence[str], kinds: Sequence[str] = ID_NAMES) -> list[str]:
    """The columns that are named like an id, the likeliest first."""
    spelled = {loose_name(name): name for name in names}
    return [spelled[kind] for kind in kinds if kind in spelled]
