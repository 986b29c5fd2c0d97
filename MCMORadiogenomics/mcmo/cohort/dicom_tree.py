"""Cases from DICOM as an archive delivers it: one for each segmentation, on the series that it refers to.

A case is named by its patient id only if its files are de-identified, since elsewhere that id is a
hospital's record number. Other patients get a pseudonym, made from the UID of their first study.
"""

from collections import Counter
from pathlib import Path

from mcmo.base import Progress, counted
from mcmo.cohort.cases import Case, Cohort
from mcmo.cohort.columns import PATIENT_ID
from mcmo.cohort.identity import DicomPatient, pseudonym
from mcmo.imaging import files_under, is_dicom, scan_tree

PSEUDONYM_NOTE = (
    "Cases whose DICOM files are not de-identified have pseudonyms. To join labels, use --save-list and "
    "fill in that list, or use --keep-patient-ids if your patient ids may appear in the output."
)
_NO_SERIES = "The CT series that this segmentation refers to is not in the folder. Add it."


def dicom_tree_cases(root: Path, keep_patient_ids: bool, progress: Progress | None) -> Cohort:
    tree = scan_tree(root, progress)
    masks = tree.segmentations
    owners = [DicomPatient.of(mask.series.files[0] if mask.series else mask.path) for mask in masks]
    names = _patient_names(owners, keep_patient_ids)
    outlines = Counter(names)
    cases = [
        Case(
            name
            if outlines[name] == 1
            else f"{name}-{pseudonym(DicomPatient.of(mask.path).instance_uid, 6)}",
            mask.series.folder if mask.series else Path(),
            mask.path,
            columns={PATIENT_ID: name},
            problem="" if mask.series else _NO_SERIES,
        )
        for mask, name in zip(masks, names, strict=True)
    ]
    cases = sorted({case.case_id: case for case in cases}.values(), key=lambda case: case.case_id)

    notes = [PSEUDONYM_NOTE] if set(names) - {owner.patient_id for owner in owners} else []
    if several := sum(count > 1 for count in outlines.values()):
        notes.append(
            f"Each segmentation is a case, and {counted(several, 'patient')} had several. If they are phases "
            "or second readings, use --save-list and say so in that list's phase and reader columns."
        )
    scanned = {
        DicomPatient.of(series.files[0]).patient_id for series in tree.series if series.modality == "CT"
    }
    if unsegmented := scanned - {owner.patient_id for owner in owners}:
        notes.append(f"Left out, with CT but no segmentation: {counted(len(unsegmented), 'patient')}.")
    if tree.unreadable:
        notes.append(f"Left out, as damaged: {counted(len(tree.unreadable), 'DICOM file')}.")
    return Cohort(tuple(cases), tuple(notes))


def safe_folder_id(folder: Path) -> str:
    """The name of a case's folder, unless DICOM in it shows that this is the patient's name or number."""
    file = next(filter(is_dicom, files_under(folder)), None)
    patient = DicomPatient.of(file) if file else None
    if patient and not patient.deidentified and patient.is_named_in(folder.name):
        return f"patient-{pseudonym(patient.study_uid)}"
    return folder.name


def _patient_names(owners: list[DicomPatient], keep_patient_ids: bool) -> list[str]:
    studies: dict[str, list[DicomPatient]] = {}
    for owner in owners:
        studies.setdefault(owner.key, []).append(owner)
    names = {
        key: key
        if own[0].patient_id == key and (keep_patient_ids or all(owner.deidentified for owner in own))
        else f"patient-{pseudonym(min(owner.study_uid for owner in own))}"
        for key, own in studies.items()
    }
    return [names[owner.key] for owner in owners]
