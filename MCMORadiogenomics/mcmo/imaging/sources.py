"""Opening a CT or a segmentation, whichever format it is in."""

import os
from collections.abc import Callable
from pathlib import Path

import SimpleITK as sitk

from mcmo.base import InputError, StrPath
from mcmo.imaging.dicom.references import References
from mcmo.imaging.files.formats import volume_of_file
from mcmo.imaging.files.itk import volume_of_image
from mcmo.imaging.files.label_map import read_segments
from mcmo.imaging.files.structures import is_structure_folder, structure_segments
from mcmo.imaging.hounsfield import check_modality
from mcmo.imaging.segments import Segment
from mcmo.imaging.volume import MODALITY, Volume

Source = StrPath | sitk.Image | Volume | list[Segment]
"""A file or folder, or what is already in memory. Only a segmentation can be a list of segments."""


def name_of(source: Source, otherwise: str) -> str:
    return os.fspath(source) if isinstance(source, str | os.PathLike) else otherwise


def open_segmentation(mask: Source) -> tuple[list[Segment], References]:
    """Its segments, and what a DICOM file says of its scan."""
    if isinstance(mask, list) and all(isinstance(segment, Segment) for segment in mask):
        return mask, References()
    opened = _open(mask)
    if isinstance(opened, Volume):
        return read_segments(opened), References()
    if is_structure_folder(opened):
        return structure_segments(opened), References()
    from mcmo.imaging.dicom.segmentation import read_dicom_segmentation  # pydicom is slow to import

    return read_dicom_segmentation(opened)


def open_ct(
    image: Source, references: References, covers: Callable[[Volume], bool] | None = None
) -> tuple[Volume, tuple[str, ...]]:
    """The CT, and any notes on how it was chosen. `covers` tells which scans reach the tumour."""
    volume = _open(image)
    if isinstance(volume, Path):
        from mcmo.imaging.dicom.ct import read_dicom_ct

        return read_dicom_ct(volume, references, covers)
    if "Segment0_ID" in volume.metadata:
        raise InputError("It is a segmentation, not a CT. Are the image and the mask swapped?")
    if volume.layers > 1:
        raise InputError(f"It has {volume.layers} values in each voxel, as a colour image does. Give the CT.")
    check_modality(volume.metadata.get(MODALITY, "").strip())
    return volume, ()


def _open(source: Source) -> Volume | Path:
    """A volume, or the path of a folder or of what can only be DICOM."""
    if isinstance(source, Volume):
        return source
    if isinstance(source, sitk.Image):
        return volume_of_image(source)
    if not isinstance(source, str | os.PathLike):
        raise InputError(f"Give a path or a SimpleITK image; {type(source).__name__} has no geometry.")
    if not os.path.exists(source):  # noqa: PTH110 (Path.exists raises on a name that is too long)
        raise InputError("There is no such file or folder. Check the path.")
    path = Path(source)
    return volume_of_file(path) or path
