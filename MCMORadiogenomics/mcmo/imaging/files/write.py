"""Saving a region as files that Slicer opens and that read back as the same region."""

from pathlib import Path

import numpy as np
import SimpleITK as sitk

from mcmo.base import InputError, StrPath, atomic_path
from mcmo.imaging.files.itk import itk_name
from mcmo.imaging.grid import occupied_box
from mcmo.imaging.refusals import muted_stderr
from mcmo.imaging.region import ACQUISITION_PREFIX, Region
from mcmo.imaging.segments import TUMOUR_ID

_IMAGE_SUFFIXES = (".nrrd", ".nii", ".nii.gz", ".mha")
_TUMOUR_COLOUR, _KIDNEY_COLOUR = "0.95 0.84 0.57", "0.73 0.4 0.33"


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
    """Write the tumour as a Slicer segmentation, with its kidney if the region has one."""
    labels = region.mask.astype(np.uint8)
    name = " ".join((region.segment_name or "Tumour").split())
    segments = [("Segment_1", name, _TUMOUR_COLOUR)]
    if region.kidney is not None:
        labels[region.kidney & ~region.mask] = 2
        segments = [(TUMOUR_ID, name, _TUMOUR_COLOUR), ("Segment_2", "Kidney", _KIDNEY_COLOUR)]
    fields = {
        "Segmentation_ContainedRepresentationNames": "Binary labelmap|",
        "Segmentation_MasterRepresentation": "Binary labelmap",
        "Segmentation_ReferenceImageExtentOffset": "0 0 0",
    }
    for number, (identifier, name, colour) in enumerate(segments):
        box = occupied_box(labels == number + 1) or region.box
        fields |= {
            f"Segment{number}_ID": identifier,
            f"Segment{number}_Name": name,
            f"Segment{number}_LabelValue": str(number + 1),
            f"Segment{number}_Layer": "0",
            f"Segment{number}_Color": colour,
            f"Segment{number}_Extent": " ".join(f"{part.start} {part.stop - 1}" for part in box[::-1]),
        }
    mask = region.grid.to_sitk(labels)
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
