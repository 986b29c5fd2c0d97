"""Cases from DICOM as an archive delivers it: one for each segmentation, on the series that it refers to.

A case is named by its patient id only if its files are de-identified, since elsewhere that id is a
hospital's record number. Other patients get a pseudonym, made from the UID of their first study.
"""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path

from mcmo.base import Progress, counted, option
from mcmo.cohort.cases import Case, Cohort
from mcmo.cohort.columns import PATIENT_ID
from mcmo.cohort.identity import pseudonym
from mcmo.imaging import files_under, is_dicom, naming, parsing, scan_tree
from mcmo.tables import loose_name, name_words

PSEUDONYM_NOTE = (
    "Cases whose DICOM files are not de-identified have pseudonyms. To join labels, use "
    f"{option('save_list')} and fill in that list, or use {option('keep_patient_ids')} if your patient "
    "ids may appear in the output."
)
_NO_SERIES = "The CT series that this segmentation refers to is not in the folder. Add it."
_NOBODY = re.compile(r"(anon(ymous|ymi[sz]ed)?|deidentified|unknown|none|removed)*")


@dataclass(frozen=True)
class DicomPatient:
    patient_id: str
    name: str
    study_uid: str
    instance_uid: str
    deidentified: bool
    """The header says so, or holds no birth date and no name besides the id or a word like "anonymous"."""

    @classmethod
    def of(cls, file: Path) -> "DicomPatient":
        from pydicom import dcmread  # slow to import

        with naming(str(file)), parsing("DICOM"):
            header = dcmread(file, stop_before_pixels=True, force=True)
            patient_id, name = (str(header.get(tag) or "").strip() for tag in ("PatientID", "PatientName"))
        nameless = _NOBODY.fullmatch(loose_name(name).replace(loose_name(patient_id), ""))
        declared = header.get("PatientIdentityRemoved") == "YES"
        deidentified = declared or bool(nameless and not header.get("PatientBirthDate"))
        study_uid, instance_uid = (
            str(header.get("StudyInstanceUID", "")),
            str(header.get("SOPInstanceUID", "")),
        )
        return cls(patient_id, name, study_uid, instance_uid, deidentified)

    @property
    def key(self) -> str:
        """What tells patients apart. Some tools give all of them one id, such as "anonymous"."""
        return self.study_uid if _NOBODY.fullmatch(loose_name(self.patient_id)) else self.patient_id

    def is_named_in(self, text: str) -> bool:
        parts = [part for part in name_words(self.name) if len(part) > 1]
        parts.append("".join(name_words(self.patient_id)))
        return any(part and part in "".join(name_words(text)) for part in parts)


def dicom_tree_cases(root: Path, keep_patient_ids: bool, progress: Progress | None) -> Cohort:
    tree = scan_tree(root, progress)
    masks = tree.segmentations
    owners = [DicomPatient.of(mask.series.files[0] if mask.series else mask.path) for mask in masks]
    names = _patient_names(owners, keep_patient_ids)
    outlines = Counter(names)
    cases = {}
    for mask, name in zip(masks, names, strict=True):
        case_id = name
        if outlines[name] > 1:
            case_id += f"-{pseudonym(DicomPatient.of(mask.path).instance_uid, 6)}"
        image, problem = (mask.series.folder, "") if mask.series else (Path(), _NO_SERIES)
        cases[case_id] = Case(case_id, image, mask.path, columns={PATIENT_ID: name}, problem=problem)

    segmented = {owner.patient_id for owner in owners}
    scanned = {DicomPatient.of(ct.files[0]).patient_id for ct in tree.series if ct.modality == "CT"}
    several = sum(count > 1 for count in outlines.values())
    notes = [PSEUDONYM_NOTE] if set(names) - segmented else []
    if several:
        notes.append(
            f"Each segmentation is a case, and {counted(several, 'patient')} had several. If they are phases "
            f"or second readings, use {option('save_list')} and say so in that list's phase and reader "
            "columns."
        )
    if scanned - segmented:
        notes.append(
            f"Left out, with CT but no segmentation: {counted(len(scanned - segmented), 'patient')}."
        )
    if tree.unreadable:
        notes.append(f"Left out, as damaged: {counted(len(tree.unreadable), 'DICOM file')}.")
    return Cohort(tuple(cases[case_id] for case_id in sorted(cases)), tuple(notes))


def safe_folder_id(folder: Path) -> str:
    """The name of a case's folder, unless DICOM in it shows that this is the patient's name or number."""
    file = next(filter(is_dicom, files_under(folder)), None)
    patient = DicomPatient.of(file) if file else None
    if patient and not patient.deidentified and patient.is_named_in(folder.name):
        return f"patient-{pseudonym(patient.study_uid)}"
    return folder.name


def _patient_names(owners: list[DicomPatient], keep_patient_ids: bool) -> list[str]:
    studies = defaultdict(list)
    for owner in owners:
        studies[owner.key].append(owner)
    names = {}
    for key, own in studies.items():
        may_show = keep_patient_ids or all(owner.deidentified for owner in own)
        first_study = min(owner.study_uid for owner in own)
        names[key] = key if may_show and own[0].patient_id == key else f"patient-{pseudonym(first_study)}"
    return [names[owner.key] for owner in owners]
