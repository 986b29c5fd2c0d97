"""Opening a DICOM segmentation of either kind."""

from pathlib import Path

from mcmo.base import InputError, listed
from mcmo.imaging.dicom.finding import is_dicom
from mcmo.imaging.dicom.headers import read_dataset, references_of, text
from mcmo.imaging.dicom.references import References
from mcmo.imaging.dicom.rtstruct import rtstruct_segments
from mcmo.imaging.dicom.seg import seg_segments
from mcmo.imaging.dicom.tree import scan_tree
from mcmo.imaging.refusals import parsing
from mcmo.imaging.segments import Segment

_SWAPPED = "Are the image and the mask swapped?"


def read_dicom_segmentation(path: Path) -> tuple[list[Segment], References]:
    """From a SEG or RTSTRUCT file, or from a folder that holds one."""
    if path.is_dir():
        path = only_segmentation(path)
    with parsing("a DICOM SEG or RTSTRUCT"):
        if not is_dicom(path):
            raise InputError(
                "It is not NIfTI, NRRD, MetaImage, DICOM SEG or RTSTRUCT. Save it as one of them."
            )
        dataset = read_dataset(path)
        modality = text(dataset, "Modality")
        if modality == "RTSTRUCT" or "ROIContourSequence" in dataset:
            return rtstruct_segments(dataset), references_of(dataset)
        if modality == "SEG" or "SegmentSequence" in dataset:
            return seg_segments(dataset, path), references_of(dataset)
    raise InputError(f"It is DICOM, but neither a SEG nor an RTSTRUCT. {_SWAPPED}")


def only_segmentation(folder: Path) -> Path:
    found = [outline.path for outline in scan_tree(folder).segmentations]
    if not found:
        raise InputError(f"It is a folder with no DICOM SEG or RTSTRUCT. Give the mask's file. {_SWAPPED}")
    if len(found) > 1:
        names = listed([str(path.relative_to(folder)) for path in found])
        raise InputError(f"It holds {len(found)} segmentations: {names}. Give one of them.")
    return found[0]
