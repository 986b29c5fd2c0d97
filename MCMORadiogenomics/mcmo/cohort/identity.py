"""Keeping who a patient is out of case ids, feature tables and pages."""

import hashlib
import os
import re
from collections.abc import Iterable
from pathlib import Path

from mcmo.cohort.cases import Case
from mcmo.tables import is_missing, loose_name, name_words

_IDENTIFYING = re.compile(
    r"birth|geburt|naissance|nacimiento|nascita|accession|medicalrecord|socialsecurity|insurance(n|id)"
    r"|(hospital|record|chart|nhs|passport|acc)(no|nr|num|number)$|nationalid"
    r"|(patient|pat|pt|first|last|full|family|given|middle|sur|fore|maiden|vor|nach)names?"
    r"|address|phone|email|postcode|postalcode|zipcode|^dob$"
)
_IDENTIFYING_WORDS = frozenset(
    {"dob", "born", "mrn", "ssn", "initials", "zip", "nom", "prénom", "nombre", "apellido", "nome", "cognome"}
    | {"姓名", "氏名"}
)
_NAMED_THINGS = re.compile(
    r"scanner|model|manufacturer|site|cent(re|er)|hospital|institution|protocol|series|kernel|study|cohort"
    r"|gene|drug|segment|roi|group|reader"
)
_PATH = re.compile(
    r"^(?:[A-Za-z]:[\\/]|\\\\|~?/\w+/|\.\.?[\\/])|\.(?:nii|gz|nrrd|nhdr|mh[ad]|dcm|zip)\"?$", re.I
)
_PATH_WORDS = frozenset({"path", "filepath", "file", "filename", "folder", "directory", "dir"})
_PERSON = re.compile(r"[^\W\d_]{2,}(?:[ ,^'-]+[^\W\d_]{2,})*[ ,^]+[^\W\d_]{2,}")


def identifies_patients(column: str) -> bool:
    """Whether a column is named as names, birth dates, record numbers and addresses are."""
    words, spelled = set(name_words(column)), loose_name(column)
    a_name = bool(words & {"name", "names"}) and not _NAMED_THINGS.search(spelled)
    return a_name or bool(words & _IDENTIFYING_WORDS or _IDENTIFYING.search(spelled))


def holds_names(cells: Iterable[str]) -> bool:
    """Whether a column of ids holds words such as "Family, Given", where a number would be expected."""
    return any(_PERSON.fullmatch(cell) and not is_missing(cell) for cell in cells)


def holds_paths(column: str, cells: Iterable[str]) -> bool:
    """Folders are often named after patients. "Path" is also short for pathology, so cells must agree."""
    named = bool(_PATH_WORDS.intersection(name_words(column)))
    return any(_PATH.search(cell) or (named and re.search(r"\w\w[\\/]\w\w", cell)) for cell in cells)


def without_paths(text: str, case: Case) -> str:
    """A message about a case, fit to be stored."""
    paths = {str(case.image): "Image", str(case.mask): "Mask"}
    for path in sorted(paths.keys() - {"."}, key=len, reverse=True):
        text = text.replace(path, paths[path])
    # Exports often name each slice after the patient.
    folders = [path for path in (case.image, case.mask) if path.name and os.path.isdir(path)]  # noqa: PTH112
    for name in {file.name for folder in folders for file in folder.rglob("*") if len(file.name) > 4}:
        text = text.replace(name, "[file]")
    return text


def without_folders(note: str, files: Iterable[str]) -> str:
    """A note that may go into a report. Folders are named after users and patients."""
    for file in sorted(files, key=len, reverse=True):
        note = note.replace(file, Path(file).name)
    return note


def pseudonym(uid: str, length: int = 8) -> str:
    """Made from a DICOM UID, which unlike a record number is too long to find by trying every one."""
    return hashlib.sha256(uid.encode()).hexdigest()[:length]
