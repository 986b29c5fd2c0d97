"""The cases in a folder that is laid out as a challenge, a network or an archive leaves it."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from mcmo.base import InputError, Progress, counted, listed
from mcmo.cohort.cases import Case, Cohort
from mcmo.cohort.columns import SPLIT
from mcmo.cohort.dicom_tree import PSEUDONYM_NOTE, dicom_tree_cases, safe_folder_id
from mcmo.cohort.nnunet import read_description
from mcmo.imaging import files_under, is_dicom, named_like_tumour

_VOLUME = re.compile(r"(?P<stem>.+?)(\.seg)?\.(nii(\.gz)?|nrrd|nhdr|mha|mhd)", re.IGNORECASE)
_MASK_NAME = re.compile(r"seg|mask|label|(?<![a-z])roi|contour", re.IGNORECASE)
_KITS_CASE = re.compile(r"case_\d{5}")
_KITS_MASKS = ("segmentation.nii.gz", "aggregated_MAJ_seg.nii.gz")
_KITS_KIDNEY, _KITS_TUMOUR = "1", "2"
_PAIRED_FOLDERS = {
    "images": ("labels", "masks", "segmentations"),
    "imagesTr": ("labelstr",),
    "imagesTs": ("labelsts",),
}


def cases_in_folder(
    root: Path, segment: str | None, kidney: str | None, keep_patient_ids: bool, progress: Progress | None
) -> Cohort:
    folders = [folder for folder in _entries(root) if folder.is_dir()]
    paired = _paired_folders(root, folders, segment, kidney)
    if paired.cases:
        return paired
    with_masks = list(filter(_holds_masks, folders))
    if len(with_masks) * 2 <= len(folders):
        tree = dicom_tree_cases(root, keep_patient_ids, progress)
        if tree.cases:
            return tree
    others = [folder.name for folder in folders if folder not in with_masks]
    notes = [f"Left out, with no label map: {listed(others)}."] if others else []
    return _case_folders(with_masks, segment, kidney, keep_patient_ids).with_notes(notes)


def _paired_folders(root: Path, subfolders: list[Path], segment: str | None, kidney: str | None) -> Cohort:
    """A folder of images beside a folder of masks with the same names, as in nnU-Net."""
    folders = {folder.name.lower(): folder for folder in subfolders}
    described = read_description(root / "dataset.json")
    channel, label, kidney = described.ct_channel, described.tumour(segment), described.kidney(kidney)
    cases, unlabelled = [], []
    for image_folder, mask_folders in _PAIRED_FOLDERS.items():
        images = _volumes(folders.get(image_folder.lower()))
        masks = _masks(next((folders[name] for name in mask_folders if name in folders), None))
        paired = set()
        for stem, mask in masks.items():
            case_id = re.sub(r"[-_. ](seg(mentation)?|mask|label)$", "", stem, flags=re.IGNORECASE)
            names = [f"{case_id}{ending}" for ending in (f"_{channel}", "", "_ct", "_CT", "_image", "_img")]
            image = next((images[name] for name in [*names, stem] if name in images), Path())
            problem = "" if image.name else f"No file in {image_folder} is named like its mask."
            columns = {SPLIT: "test"} if image_folder == "imagesTs" else {}
            cases.append(
                Case(case_id, image, mask, segment=label, kidney=kidney, columns=columns, problem=problem)
            )
            paired |= {case_id, *names, stem}
        unlabelled += [stem for stem in images if paired.isdisjoint((stem, re.sub(r"_\d{4}$", "", stem)))]
    if len({case.case_id for case in cases}) < len(cases):
        raise InputError(f"{root} holds several masks for one case. Name each case's files in a cohort list.")
    notes = [f"By dataset.json, label {label} is the tumour."] if label else []
    if unlabelled:
        notes.append(f"Left out, with no mask: {counted(len(unlabelled), 'image')} ({listed(unlabelled)}).")
    return Cohort(tuple(cases), tuple(notes))


def _case_folders(
    folders: list[Path], segment: str | None, kidney: str | None, keep_patient_ids: bool
) -> Cohort:
    """A folder per case, as in KiTS. The CT may be DICOM, but the masks are label maps."""
    cases, notes = [], {}
    for folder in folders:
        case = _case_in(folder, case_id=folder.name if keep_patient_ids else safe_folder_id(folder))
        if case.case_id != folder.name:
            notes["pseudonyms"] = PSEUDONYM_NOTE
        if _is_kits_mask(case.mask):
            case = replace(case, segment=segment or _KITS_TUMOUR, kidney=kidney or _KITS_KIDNEY)
            if not segment:
                notes["KiTS"] = f"These are KiTS cases, so label {_KITS_TUMOUR} is the tumour."
        cases.append(case)
    return Cohort(tuple(cases), tuple(notes.values()))


def _case_in(folder: Path, case_id: str) -> Case:
    files = [file for file in _entries(folder) if _VOLUME.fullmatch(file.name)]
    masks = [file for file in files if _MASK_NAME.search(file.name)]
    masks = masks or [file for file in files if named_like_tumour(file.name)]
    images = [file for file in files if file not in masks]
    if not images and any(map(is_dicom, files_under(folder))):
        images = [folder]
    masks = list(filter(_is_kits_mask, masks))[-1:] or masks or _structure_folders(folder)
    if len(images) == len(masks) == 1:
        return Case(case_id, images[0], masks[0])
    problem = (
        f"Its folder holds {counted(len(images), 'image')} and {counted(len(masks), 'mask')} (a file with "
        "seg, mask, label or roi in its name). Leave one of each, or name them in a cohort list."
    )
    return Case(case_id, Path(), Path(), problem=problem)


def _is_kits_mask(file: Path) -> bool:
    return file.name in _KITS_MASKS and bool(_KITS_CASE.fullmatch(file.parent.name))


def _structure_folders(folder: Path) -> list[Path]:
    """Subfolders with a mask for each structure, as TotalSegmentator writes them under any name."""
    found = [entry for entry in _entries(folder) if entry.is_dir() and _volumes(entry)]
    return [entry for entry in found if _MASK_NAME.search(entry.name)] or found


def _holds_masks(folder: Path) -> bool:
    return bool(_volumes(folder) or _structure_folders(folder))


def _masks(folder: Path | None) -> dict[str, Path]:
    """Each case's label map, or its folder of structures."""
    subfolders = [entry for entry in _entries(folder) if entry.is_dir()] if folder else []
    return {entry.name: entry for entry in subfolders if _volumes(entry)} | _volumes(folder)


def _volumes(folder: Path | None) -> dict[str, Path]:
    """The image files in a folder, by their names without the endings."""
    named = ((_VOLUME.fullmatch(file.name), file) for file in (_entries(folder) if folder else ()))
    return {name["stem"]: file for name, file in named if name}


def _entries(folder: Path) -> Iterator[Path]:
    """In order of name, without what macOS and Python leave behind."""
    entries = sorted(folder.iterdir(), key=str)  # paths themselves sort another way on Windows
    return (entry for entry in entries if not entry.name.startswith((".", "__")))
