"""From an image and a segmentation, in any format that is read, to one checked region."""

import os
from pathlib import Path

import numpy as np
import SimpleITK as sitk

from mcmo.base import InputError, StrPath
from mcmo.imaging.dicom.references import References
from mcmo.imaging.files.itk import is_itk_file, volume_of_file, volume_of_image
from mcmo.imaging.files.label_map import read_segments
from mcmo.imaging.grid import Grid
from mcmo.imaging.hounsfield import check_modality, check_values
from mcmo.imaging.pieces import check_measurable, without_specks
from mcmo.imaging.placement import check_header_kept, place
from mcmo.imaging.refusals import naming
from mcmo.imaging.region import ACQUISITION_FIELDS, ACQUISITION_PREFIX, Region, window_around
from mcmo.imaging.segments import Mask, Segment, choose_segment
from mcmo.imaging.volume import MODALITY, Volume, read_box

Source = StrPath | sitk.Image | Volume


def load_region(
    image: Source,
    mask: Source,
    segment: str | float | None = None,
    *,
    margin_mm: float = 20.0,
    context_mm: float = 0.0,
    keep_specks: bool = False,
) -> Region:
    """Place one segment on its CT, and crop both around it.

    Args:
        image: A NIfTI, NRRD or MetaImage file, a DICOM folder or file, or a SimpleITK image.
        mask: A label map, .seg.nrrd, DICOM SEG or RTSTRUCT file, or a SimpleITK image.
        segment: A name, ID or label value. Not needed if there is one segment, or one named like a tumour.
        margin_mm: How much CT to keep on every side. It may be infinite.
        context_mm: A wider margin within the axial plane, for pictures.
        keep_specks: Whether to keep pieces that are too small to measure.
    """
    image_name, mask_name = name_of(image, "The image"), name_of(mask, "The mask")
    with naming(mask_name):
        segments, mask_grid, references = open_segmentation(mask)
    with naming(image_name):
        ct, ct_notes = open_ct(image, references)
    lps = ct.grid.to_lps()
    with naming(mask_name):
        chosen, choice_notes = choose_segment(segments, segment)
        if mask_grid:
            check_header_kept(mask_grid, ct.grid)
        placed = place(chosen.draw(ct.grid), lps)
        if not keep_specks:
            placed = without_specks(placed)
        check_measurable(placed.voxels)
    with naming(image_name):
        window = window_around(placed.grid, lps, np.maximum(margin_mm, [context_mm, context_mm, 0]))
        voxels = np.ascontiguousarray(ct.grid.array_to_lps(read_box(ct, ct.grid.box_of(window))))
        box = window.box_of(placed.grid)
        value_notes = check_values(voxels, voxels[box][placed.voxels], ct)
    tumour = np.zeros(window.shape, bool)
    tumour[box] = placed.voxels
    notes = (*ct_notes, *choice_notes, *placed.notes, *value_notes, *_edge_notes(placed, lps))
    return Region(voxels, tumour, window, chosen.name, notes, _acquisition(ct))


def name_of(source: Source, otherwise: str) -> str:
    return os.fspath(source) if isinstance(source, str | os.PathLike) else otherwise


def open_segmentation(mask: Source) -> tuple[list[Segment], Grid | None, References]:
    """Its segments, the grid of a label map, and what a DICOM file says of its scan."""
    volume = _open(mask)
    if isinstance(volume, Path):
        from mcmo.imaging.dicom.segmentation import read_dicom_segmentation  # pydicom is slow to import

        segments, references = read_dicom_segmentation(volume)
        return segments, None, references
    return read_segments(volume), volume.grid, References()


def open_ct(image: Source, references: References) -> tuple[Volume, tuple[str, ...]]:
    """The CT, and any notes on how it was chosen."""
    volume = _open(image)
    if isinstance(volume, Path):
        from mcmo.imaging.dicom.ct import read_dicom_ct

        return read_dicom_ct(volume, references)
    if "Segment0_ID" in volume.metadata:
        raise InputError("It is a segmentation, not a CT. Are the image and the mask swapped?")
    if volume.layers > 1:
        raise InputError(f"It has {volume.layers} values in each voxel, as a colour image does. Give the CT.")
    check_modality(volume.metadata.get(MODALITY, "").strip())
    return volume, ()


def _open(source: Source) -> Volume | Path:
    """A volume, or the path of what can only be DICOM."""
    if isinstance(source, Volume):
        return source
    if isinstance(source, sitk.Image):
        return volume_of_image(source)
    if not isinstance(source, str | os.PathLike):
        raise InputError(f"Give a path or a SimpleITK image; {type(source).__name__} has no geometry.")
    if not os.path.exists(source):  # noqa: PTH110 (Path.exists raises on a name that is too long)
        raise InputError("There is no such file or folder. Check the path.")
    path = Path(source)
    return volume_of_file(path) if is_itk_file(path) else path


def _edge_notes(mask: Mask, ct: Grid) -> tuple[str, ...]:
    box = ct.box_of(mask.grid)
    if any(part.start == 0 or part.stop == size for part, size in zip(box, ct.shape, strict=True)):
        return ("The segment touches the edge of the CT, so part of the tumour may be missing.",)
    return ()


def _acquisition(ct: Volume) -> dict[str, str]:
    """Only DICOM, and files written from it, say how a scan was made."""
    stored = {name: ct.metadata.get(ACQUISITION_PREFIX + name) for name in ACQUISITION_FIELDS}
    return {name: value for name, value in stored.items() if value}
