"""The cases in a folder that is laid out as a challenge, a network or an archive leaves it."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from mcmo.base import InputError, Progress, counted, listed
from mcmo.cohort.cases import Case, Cohort
from mcmo.cohort.columns import SPLIT
from mcmo.cohort.dicom_tree import PSEUDONYM_NOTE, dicom_tree_cases, safe_folder_id
from mcmo.imaging import files_under, is_dicom, named_like_tumour

_VOLUME = re.compile(r"(?P<stem>.+?)(\.seg)?\.(nii(\.gz)?|nrrd|nhdr|mha|mhd)", re.IGNORECASE)
_MASK_NAME = re.compile(r"seg|mask|label|(?<![a-z])roi|contour", re.IGNORECASE)
_KITS_CASE = re.compile(r"case_\d{5}")
_KITS_MASKS = ("segmentation.nii.gz", "aggregated_MAJ_seg.nii.gz")
_KITS_TUMOUR = "2"
_PAIRED_FOLDERS = {
    "images": ("labels", "masks", "segmentations"),
    "imagesTr": ("labelstr",),
    "imagesTs": ("labelsts",),
}


def cases_in_folder(
    root: Path, segment: str | None, keep_patient_ids: bool, progress: Progress | None
) -> Cohort:
    folders = [folder for folder in _entries(root) if folder.is_dir()]
    paired = _paired_folders(root, folders, segment)
    if paired.cases:
        return paired
    with_volumes = list(filter(_volumes, folders))
    if len(with_volumes) * 2 <= len(folders):
        tree = dicom_tree_cases(root, keep_patient_ids, progress)
        if tree.cases:
            return tree
    others = [folder.name for folder in folders if folder not in with_volumes]
    notes = [f"Left out, with no label map: {listed(others)}."] if others else []
    return _case_folders(with_volumes, segment, keep_patient_ids).with_notes(notes)


def _paired_folders(root: Path, subfolders: list[Path], segment: str | None) -> Cohort:
    """A folder of images beside a folder of masks with the same names, as in nnU-Net."""
    folders = {folder.name.lower(): folder for folder in subfolders}
    dataset = _nnunet_description(root / "dataset.json")
    label = _label_value(dataset.get("labels", {}), segment)
    channels = dataset.get("channel_names") or dataset.get("modality") or {}
    channel = next((key for key, name in channels.items() if name == "CT"), "0").zfill(4)
    cases, unlabelled = [], []
    for image_folder, mask_folders in _PAIRED_FOLDERS.items():
        images = _volumes(folders.get(image_folder.lower()))
        masks = _volumes(next((folders[name] for name in mask_folders if name in folders), None))
        paired = set()
        for stem, mask in masks.items():
            case_id = re.sub(r"[-_. ](seg(mentation)?|mask|label)$", "", stem, flags=re.IGNORECASE)
            names = [f"{case_id}{ending}" for ending in (f"_{channel}", "", "_ct", "_CT", "_image", "_img")]
            image = next((images[name] for name in [*names, stem] if name in images), Path())
            problem = "" if image.name else f"No file in {image_folder} is named like its mask."
            columns = {SPLIT: "test"} if image_folder == "imagesTs" else {}
            cases.append(Case(case_id, image, mask, label, columns, problem=problem))
            paired |= {case_id, *names, stem}
        unlabelled += [stem for stem in images if paired.isdisjoint((stem, re.sub(r"_\d{4}$", "", stem)))]
    if len({case.case_id for case in cases}) < len(cases):
        raise InputError(f"{root} holds several masks for one case. Name each case's files in a cohort list.")
    notes = [f"By dataset.json, label {label} is the tumour."] if label else []
    if unlabelled:
        notes.append(f"Left out, with no mask: {counted(len(unlabelled), 'image')} ({listed(unlabelled)}).")
    return Cohort(tuple(cases), tuple(notes))


def _nnunet_description(path: Path) -> dict[str, dict[str, object]]:
    """The parts of dataset.json that are tables. Without it, label values must be chosen by number."""
    with suppress(OSError, ValueError, AttributeError):
        return {key: part for key, part in json.loads(path.read_bytes()).items() if isinstance(part, dict)}
    return {}


def _label_value(labels: dict[str, object], segment: str | None) -> str | None:
    """The value of the label named `segment`, or else of the one tumour. nnU-Net 1 and 2 swap the two."""
    values = []
    for key, entry in labels.items():
        name, value = (str(entry), key) if key.isdigit() else (key, str(entry).strip("[]"))
        wanted = name.casefold() == segment.casefold() if segment else named_like_tumour(name)
        if wanted and value.isdigit():
            values.append(value)
    return values[0] if len(values) == 1 else None


def _case_folders(folders: list[Path], segment: str | None, keep_patient_ids: bool) -> Cohort:
    """A folder per case, as in KiTS. The CT may be DICOM, but the mask is a label map."""
    cases = [_case_in(folder) for folder in folders]
    notes = []
    if segment is None and any(case.segment for case in cases):
        notes.append(f"These are KiTS cases, so label {_KITS_TUMOUR} is the tumour.")
    else:
        cases = [replace(case, segment=None) for case in cases]
    if not keep_patient_ids:
        renamed = [replace(c, case_id=safe_folder_id(f)) for c, f in zip(cases, folders, strict=True)]
        notes += [PSEUDONYM_NOTE] if renamed != cases else []
        cases = renamed
    return Cohort(tuple(cases), tuple(notes))


def _case_in(folder: Path) -> Case:
    files = [file for file in _entries(folder) if _VOLUME.fullmatch(file.name)]
    masks = [file for file in files if _MASK_NAME.search(file.name)]
    masks = masks or [file for file in files if named_like_tumour(file.name)]
    images = [file for file in files if file not in masks]
    if not images and any(map(is_dicom, files_under(folder))):
        images = [folder]
    kits = [file for file in masks if file.name in _KITS_MASKS] if _KITS_CASE.fullmatch(folder.name) else []
    masks = kits[-1:] or masks
    if len(images) == len(masks) == 1:
        return Case(folder.name, images[0], masks[0], _KITS_TUMOUR if kits else None)
    problem = (
        f"Its folder holds {counted(len(images), 'image')} and {counted(len(masks), 'mask')} (a file with "
        "seg, mask, label or roi in its name). Leave one of each, or name them in a cohort list."
    )
    return Case(folder.name, Path(), Path(), problem=problem)


def _volumes(folder: Path | None) -> dict[str, Path]:
    """The image files in a folder, by their names without the endings."""
    named = ((_VOLUME.fullmatch(file.name), file) for file in (_entries(folder) if folder else ()))
    return {name["stem"]: file for name, file in named if name}


def _entries(folder: Path) -> Iterator[Path]:
    """In order of name, without what macOS and Python leave behind."""
    return (entry for entry in sorted(folder.iterdir()) if not entry.name.startswith((".", "__")))
