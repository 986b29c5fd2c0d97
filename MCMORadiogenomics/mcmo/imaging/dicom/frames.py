"""The place and scaling of each slice in a DICOM image file, classic or multi-frame."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydicom import Dataset

from mcmo.base import InputError
from mcmo.imaging.dicom.headers import nested, tags_of, text
from mcmo.imaging.limits import MAX_SIDE

FRAME_TAGS = tags_of(
    *("Modality", "ImageType", "SOPInstanceUID", "SeriesInstanceUID", "FrameOfReferenceUID"),
    *("AcquisitionNumber", "InstanceNumber", "TemporalPositionIdentifier", "NumberOfFrames"),
    *("Rows", "Columns", "PixelSpacing", "ImagePositionPatient", "ImageOrientationPatient"),
    *("RescaleSlope", "RescaleIntercept"),
    *("SharedFunctionalGroupsSequence", "PerFrameFunctionalGroupsSequence"),
)
_ABSURD = 1e9


@dataclass(frozen=True)
class Frame:
    path: Path
    index: int
    """Within its file."""
    instance: str
    number: float
    acquisition: tuple[str, ...]
    position: tuple[float, ...]
    orientation: tuple[float, ...]
    pixel_spacing: tuple[float, ...]
    """Between columns, then between rows: the reverse of DICOM's order."""
    size: tuple[int, int]
    slope: float
    intercept: float


def frames_of(dataset: Dataset, path: Path) -> list[Frame]:
    """Every frame that has a place in the patient. Screenshots and dose reports have none."""
    count = int(dataset.get("NumberOfFrames") or 1)
    if count > MAX_SIDE and text(dataset, "Modality") != "SEG":
        raise InputError(f"It claims {count:,} frames; the limit is {MAX_SIDE:,}.")
    described = len(dataset.get("PerFrameFunctionalGroupsSequence") or ()) or 1
    frames = (_frame(dataset, path, index) for index in range(count if described >= count else 0))
    return [frame for frame in frames if frame]


def frame_value(dataset: Dataset, index: int, group: str, keyword: str) -> Any:
    """An attribute of one frame: its own, one that all frames share, or a classic image's."""
    if "PerFrameFunctionalGroupsSequence" in dataset:
        shared = dataset.get("SharedFunctionalGroupsSequence") or ()
        for groups in (dataset.PerFrameFunctionalGroupsSequence[index], *shared):
            for value in nested(groups, group, keyword):
                return value
    return dataset.get(keyword)


def _frame(dataset: Dataset, path: Path, index: int) -> Frame | None:
    position = frame_value(dataset, index, "PlanePositionSequence", "ImagePositionPatient")
    orientation = frame_value(dataset, index, "PlaneOrientationSequence", "ImageOrientationPatient")
    spacing = frame_value(dataset, index, "PixelMeasuresSequence", "PixelSpacing")
    if not (position and orientation and spacing):
        return None
    if (len(position), len(orientation), len(spacing)) != (3, 6, 2):
        raise ValueError("a vector of the wrong length")
    if not all(abs(float(number)) < _ABSURD for number in (*position, *orientation, *spacing)):
        raise ValueError("a number that is not finite")
    slope = frame_value(dataset, index, "PixelValueTransformationSequence", "RescaleSlope")
    intercept = frame_value(dataset, index, "PixelValueTransformationSequence", "RescaleIntercept")
    time = frame_value(dataset, index, "FrameContentSequence", "TemporalPositionIndex")
    return Frame(
        path=path,
        index=index,
        instance=text(dataset, "SOPInstanceUID"),
        number=float(dataset.get("InstanceNumber") or 0),
        acquisition=(
            text(dataset, "AcquisitionNumber"),
            text(dataset, "TemporalPositionIdentifier"),
            str(time),
        ),
        position=tuple(map(float, position)),
        orientation=tuple(map(float, orientation)),
        pixel_spacing=(float(spacing[1]), float(spacing[0])),
        size=(int(dataset.Columns), int(dataset.Rows)),
        slope=float(slope or 1),
        intercept=float(intercept or 0),
    )
