"""Saving a region as files that Slicer opens and that read back as the same region."""

from pathlib import Path

import SimpleITK as sitk

from mcmo.base import InputError, StrPath, atomic_path
from mcmo.imaging.files.itk import itk_name
from mcmo.imaging.refusals import muted_stderr
from mcmo.imaging.region import ACQUISITION_PREFIX, Region

_IMAGE_SUFFIXES = (".nrrd", ".nii", ".nii.gz", ".mha")


def write_case(region: Region, image_path: StrPath, seg_nrrd_path: StrPath) -> None:
    """Write the cropped CT and its segment. Neither file is replaced unless both were written.

    Headers are made afresh: they hold the geometry, the segment's name and the scanner's settings alone.
    """
    image = region.grid.to_sitk(region.image)
    for name, value in region.acquisition.items():
        image.SetMetaData(ACQUISITION_PREFIX + name, value)
    _check_suffix(image_path, _IMAGE_SUFFIXES)
    with atomic_path(image_path) as draft:
        _write(image, draft)
        write_segment(region, seg_nrrd_path)


def write_segment(region: Region, seg_nrrd_path: StrPath) -> None:
    """Write the segment alone, as a Slicer segmentation."""
    mask = region.grid.to_sitk(region.mask)
    fields = {
        "Segment0_ID": "Segment_1",
        "Segment0_Name": " ".join((region.segment_name or "Tumour").split()),
        "Segment0_LabelValue": "1",
        "Segment0_Layer": "0",
        "Segment0_Color": "0.95 0.84 0.57",
        "Segment0_Extent": " ".join(f"{part.start} {part.stop - 1}" for part in region.box[::-1]),
        "Segmentation_ContainedRepresentationNames": "Binary labelmap|",
        "Segmentation_MasterRepresentation": "Binary labelmap",
        "Segmentation_ReferenceImageExtentOffset": "0 0 0",
    }
    for key, value in fields.items():
        mask.SetMetaData(key, value)
    _check_suffix(seg_nrrd_path, (".nrrd",))
    with atomic_path(seg_nrrd_path) as draft:
        _write(mask, draft)


def _check_suffix(path: StrPath, suffixes: tuple[str, ...]) -> None:
    if not Path(path).name.endswith(suffixes):
        raise InputError(f"Cannot write {path}: its name must end in {' or '.join(suffixes)}.")


def _write(image: sitk.Image, path: Path) -> None:
    try:
        with muted_stderr():
            sitk.WriteImage(image, itk_name(path), useCompression=True)
    except RuntimeError as error:
        raise OSError("the folder is not writable or the disk is full") from error
