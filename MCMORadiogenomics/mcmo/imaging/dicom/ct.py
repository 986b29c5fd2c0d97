"""A CT from DICOM files. Only the slices around the tumour are decoded."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import groupby
from pathlib import Path

import numpy as np

from mcmo.base import InputError, listed
from mcmo.imaging.dicom.finding import is_dicom
from mcmo.imaging.dicom.frames import FRAME_TAGS, frame_value
from mcmo.imaging.dicom.headers import (
    SEGMENTATION_MODALITIES,
    read_dataset,
    references_of,
    tags_of,
    text,
    words,
)
from mcmo.imaging.dicom.pixels import stored_values
from mcmo.imaging.dicom.references import References
from mcmo.imaging.dicom.segmentation import only_segmentation
from mcmo.imaging.dicom.stacks import Stack, find_stacks, stacks_under
from mcmo.imaging.files.structures import is_structure_folder
from mcmo.imaging.hounsfield import check_modality
from mcmo.imaging.refusals import parsing
from mcmo.imaging.region import ACQUISITION_PREFIX
from mcmo.imaging.volume import Slab, Volume

_ACQUISITION_TAGS = tags_of(
    "Manufacturer", "ManufacturerModelName", "KVP", "ConvolutionKernel", "SliceThickness", "RescaleType"
)
_SPECTRAL_UNITS = ("MGML", "Z_EFF", "ED", "EDW", "PCT")


def read_dicom_ct(
    path: Path, references: References, covers: Callable[[Volume], bool] | None = None
) -> tuple[Volume, tuple[str, ...]]:
    """From a folder, or from one file, which stands for its whole series. Also any notes."""
    with parsing("DICOM"):
        stacks, notes = _candidates(_stacks_at(path), references)
        if covers and len(stacks) > 1 and len({stack.frame_of_reference for stack in stacks}) == 1:
            reaching = [stack for stack in stacks if covers(_volume(stack))]
            if len(reaching) == 1:
                notes += (f"Of {len(stacks)} series or phases, the one that covers the tumour was used.",)
                stacks = reaching
        if len(stacks) > 1:
            names = listed([_describe(stack) for stack in stacks])
            raise InputError(
                f"It holds {len(stacks)} series or phases, and the segmentation does not single one out: "
                f"{names}. Give one file of the right one as the image."
            )
        (stack,) = stacks
        check_modality(stack.modality)
        return replace(
            _volume(stack), metadata=slice_metadata(stack.frames[len(stack.frames) // 2].path)
        ), notes


def series_files(path: Path, mask: Path | None) -> set[Path]:
    """The files that `read_dicom_ct` may take for a segmentation, out of all that lie with them."""
    with parsing("DICOM"):
        references = References()
        if mask and mask.is_dir() and not is_structure_folder(mask):
            mask = only_segmentation(mask)
        if mask and mask.is_file() and is_dicom(mask):
            references = references_of(read_dataset(mask))
        stacks, _ = _candidates(_stacks_at(path), references)
    return {frame.path for stack in stacks for frame in stack.frames}


def _volume(stack: Stack) -> Volume:
    grid, positions = stack.geometry()
    return Volume(grid, partial(_slabs, stack), positions=positions)


def _stacks_at(path: Path) -> list[Stack]:
    if path.is_dir():
        return stacks_under(path)
    if not is_dicom(path):
        raise InputError(
            "It is not NIfTI, NRRD, MetaImage or DICOM. Convert it, or unpack it if it is an archive."
        )
    header = read_dataset(path, FRAME_TAGS)
    if text(header, "Modality") in SEGMENTATION_MODALITIES:
        raise InputError("It is a segmentation, not a CT. Are the image and the mask swapped?")
    if int(header.get("NumberOfFrames") or 1) > 1:
        return find_stacks([path])
    beside = sorted(other for other in path.parent.iterdir() if other != path and other.is_file())
    series = [
        stack for stack in find_stacks([path, *beside]) if stack.uid == text(header, "SeriesInstanceUID")
    ]
    own = [stack for stack in series if any(frame.path == path for frame in stack.frames)]
    return own or series  # a slice that two acquisitions share is kept once


def _candidates(stacks: list[Stack], references: References) -> tuple[list[Stack], tuple[str, ...]]:
    if not stacks:
        raise InputError(
            "It holds no readable DICOM slice with a position in the patient. Give the CT series."
        )
    stacks = [stack for stack in stacks if len(stack.frames) > 1] or stacks
    named = references.named(stacks)
    found = named or references.same_space(stacks)
    if not found and references.frames_of_reference and all(stack.frame_of_reference for stack in stacks):
        raise InputError(
            "The segmentation was drawn on another scan: it names neither a series here nor their frame of "
            "reference. Give the series that it belongs to."
        )
    found = found or stacks
    found = [stack for stack in found if stack.modality == "CT"] or found
    if references.series and not named:
        return found, ("The segmentation names another series, and was matched to this one by position.",)
    return found, ()


def _describe(stack: Stack) -> str:
    header = read_dataset(stack.frames[0].path)
    title = " ".join(filter(None, (text(header, key)[:40] for key in ("SeriesNumber", "SeriesDescription"))))
    return f"series {title or '?'} ({len(stack.frames)} slices, such as {stack.frames[0].path.name})"


def _slabs(stack: Stack, wanted: slice) -> Iterator[Slab]:
    numbered = list(enumerate(stack.frames))[wanted]
    for path, frames in groupby(numbered, key=lambda pair: pair[1].path):
        kind = f"a DICOM image (see {path.name})"
        with parsing(kind):
            dataset = read_dataset(path)
        for number, frame in frames:
            with parsing(kind):
                stored = stored_values(dataset, frame.index).reshape(1, *frame.size[::-1])
                if frame.slope == 1 and frame.intercept.is_integer() and stored.itemsize <= 2:
                    values = stored + np.int32(frame.intercept)
                else:
                    values = stored * np.float64(frame.slope) + frame.intercept
            yield number, values


@parsing("DICOM")
def slice_metadata(path: Path) -> dict[str, str]:
    """How one file's scan was made, as a volume's metadata. Refuses a spectral map."""
    header = read_dataset(path, FRAME_TAGS + _ACQUISITION_TAGS)

    def value(group: str, keyword: str) -> str:
        found = frame_value(header, 0, group, keyword)
        return f"{found:g}" if isinstance(found, float) else words(found)

    pixel_size = frame_value(header, 0, "PixelMeasuresSequence", "PixelSpacing")
    unit = value("PixelValueTransformationSequence", "RescaleType")
    if unit in _SPECTRAL_UNITS:
        raise InputError(
            f"It is a spectral map in {unit}, not in Hounsfield units. Give the conventional CT."
        )
    acquisition = {
        "scanner": f"{text(header, 'Manufacturer')} {text(header, 'ManufacturerModelName')}".strip(),
        "kvp": value("CTXRayDetailsSequence", "KVP"),
        "kernel": value("CTReconstructionSequence", "ConvolutionKernel"),
        "pixel_size_mm": f"{pixel_size[1]:.4g}" if pixel_size else "",
        "slice_thickness_mm": value("PixelMeasuresSequence", "SliceThickness"),
    }
    return {ACQUISITION_PREFIX + name: found for name, found in acquisition.items()}
