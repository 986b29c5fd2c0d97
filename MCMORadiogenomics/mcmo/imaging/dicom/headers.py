"""Reading DICOM files' headers."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import pydicom
from pydicom import Dataset
from pydicom.dataelem import RawDataElement
from pydicom.uid import ExplicitVRLittleEndian, ImplicitVRLittleEndian

from mcmo.imaging.dicom.references import References

SEGMENTATION_MODALITIES = ("SEG", "RTSTRUCT")
_UNDEFINED = 0xFFFFFFFF


def read_dataset(path: Path, tags: Sequence[int] | None = None) -> Dataset:
    """A whole file, or only some attributes of its header."""
    dataset = pydicom.dcmread(path, stop_before_pixels=bool(tags), specific_tags=tags, force=True)  # type: ignore[arg-type]
    for element in dataset.values():  # pydicom takes a file that ends early for a shorter one
        if isinstance(element, RawDataElement) and len(element.value or b"") < element.length < _UNDEFINED:
            raise EOFError
    if "TransferSyntaxUID" not in dataset.file_meta:
        implicit, _ = dataset.original_encoding
        dataset.file_meta.TransferSyntaxUID = ImplicitVRLittleEndian if implicit else ExplicitVRLittleEndian
    return dataset


def tags_of(*keywords: str) -> tuple[int, ...]:
    return tuple(map(pydicom.tag.Tag, keywords))


def text(dataset: Dataset, keyword: str) -> str:
    return words(dataset.get(keyword))


def words(value: Any) -> str:
    parts = value if isinstance(value, pydicom.multival.MultiValue) else [value]
    return " ".join(word for part in parts if part is not None for word in str(part).split())


def nested(dataset: Dataset, *keywords: str) -> Iterator[Any]:
    """The values of the last attribute, in every item of the sequences that lead to it."""
    value = dataset.get(keywords[0])
    if len(keywords) > 1:
        for item in value or ():
            yield from nested(item, *keywords[1:])
    elif value is not None and value != "":
        yield value


REFERENCE_TAGS = tags_of(
    "FrameOfReferenceUID", "ReferencedSeriesSequence", "ReferencedFrameOfReferenceSequence"
)


def references_of(segmentation: Dataset) -> References:
    """Where SEG and RTSTRUCT each name their scan."""
    frame = "ReferencedFrameOfReferenceSequence"
    seg, rt = ["ReferencedSeriesSequence"], [frame, "RTReferencedStudySequence", "RTReferencedSeriesSequence"]

    def uids(*routes: list[str]) -> frozenset[str]:
        return frozenset(str(uid) for route in routes for uid in nested(segmentation, *route))

    return References(
        series=uids([*seg, "SeriesInstanceUID"], [*rt, "SeriesInstanceUID"]),
        instances=uids(
            [*seg, "ReferencedInstanceSequence", "ReferencedSOPInstanceUID"],
            [*rt, "ContourImageSequence", "ReferencedSOPInstanceUID"],
            ["ROIContourSequence", "ContourSequence", "ContourImageSequence", "ReferencedSOPInstanceUID"],
        ),
        frames_of_reference=uids(["FrameOfReferenceUID"], [frame, "FrameOfReferenceUID"]),
    )
