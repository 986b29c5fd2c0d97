"""DICOM SEG: binary, fractional and label-map. Only the attributes that place its frames are needed."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydicom import Dataset, uid

from mcmo.base import Floats, InputError
from mcmo.imaging.dicom.frames import Frame, frame_value, frames_of
from mcmo.imaging.dicom.headers import text
from mcmo.imaging.dicom.pixels import stored_values, unknown_compression
from mcmo.imaging.dicom.planes import SAME_PLANE, plane_step
from mcmo.imaging.dicom.stacks import axes_of
from mcmo.imaging.grid import Grid
from mcmo.imaging.placement import check_region_size, tight
from mcmo.imaging.refusals import OtherSlicesError, parsing
from mcmo.imaging.restacking import onto_slices
from mcmo.imaging.segments import SMOOTH_NOTE, Mask, Segment
from mcmo.imaging.volume import Volume


def seg_segments(dataset: Dataset, path: Path) -> list[Segment]:
    syntax = dataset.file_meta.TransferSyntaxUID
    if not syntax.is_transfer_syntax or (syntax == uid.RLELossless and dataset.BitsAllocated == 1):
        raise unknown_compression(dataset)
    if syntax == uid.ExplicitVRBigEndian and dataset["PixelData"].VR == "OB":
        dataset.file_meta.TransferSyntaxUID = uid.ExplicitVRLittleEndian  # single bytes have no order
    described = len(dataset.get("PerFrameFunctionalGroupsSequence") or ()) or 1
    usual = {"SamplesPerPixel": 1, "PixelRepresentation": 0, "BitsStored": dataset.BitsAllocated}
    for keyword, value in (usual | {"NumberOfFrames": described}).items():
        dataset.setdefault(keyword, value)
    if int(dataset.NumberOfFrames) < described:
        raise ValueError("frames that are described but not counted")
    dataset.PhotometricInterpretation = "MONOCHROME2"  # a label map may come with a palette
    names = {int(item.SegmentNumber): text(item, "SegmentLabel") for item in dataset.SegmentSequence}
    if _kind(dataset) == "LABELMAP":
        names = {
            number: name
            for number, name in names.items()
            if number not in (0, dataset.get("PixelPaddingValue"))
        }
    return [
        Segment(number, partial(_draw, dataset, path, number), name or None) for number, name in names.items()
    ]


def _kind(dataset: Dataset) -> str:
    return text(dataset, "SegmentationType").upper()


def _draw(dataset: Dataset, path: Path, number: int, ct: Volume) -> Mask | None:
    with parsing("a DICOM SEG"):
        frames = frames_of(dataset, path)
        if len(frames) < int(dataset.NumberOfFrames):
            raise InputError("Its frames have no position in the patient. Export it again from its CT.")
        planes = list(filter(None, map(tight, _planes(dataset, frames, number))))
        if not planes:
            return None
        origins = np.array([plane.grid.origin for plane in planes])
        parallel = abs(planes[0].grid.direction[:, 2] @ ct.grid.direction[:, 2]) > 1 - 1e-6
        stacked = onto_slices(origins, ct) if parallel else None
        stated = 0.0
        if stacked is None:
            stated = abs(float(frame_value(dataset, 0, "PixelMeasuresSequence", "SpacingBetweenSlices") or 0))
        voxels, grid = _stack(planes, origins if stacked is None else stacked, stated, ct.grid)
        notes = (SMOOTH_NOTE,) if _full_value(dataset) > 1 else ()
        return Mask(voxels, grid, notes, by_slice=stacked is not None)


def _full_value(dataset: Dataset) -> int:
    return int(dataset.get("MaximumFractionalValue") or 255) if _kind(dataset) == "FRACTIONAL" else 1


def _planes(dataset: Dataset, frames: list[Frame], number: int) -> Iterator[Mask]:
    """The segment on each frame that may hold it."""
    for frame in frames:
        grid = Grid(
            (*frame.size, 1), np.array([*frame.pixel_spacing, 1]), np.array(frame.position), axes_of(frame)
        )
        grid.check()
        if _kind(dataset) == "LABELMAP":
            yield Mask(_values(dataset, frame)[None] == number, grid)
        elif _segment_of(dataset, frame) == number:
            values = _values(dataset, frame)
            yield Mask(values[None] >= (_full_value(dataset) + 1) // 2, grid)


def _segment_of(dataset: Dataset, frame: Frame) -> int:
    stated = frame_value(dataset, frame.index, "SegmentIdentificationSequence", "ReferencedSegmentNumber")
    if stated is None and len(dataset.SegmentSequence) > 1:
        raise InputError("Its frames do not say which segment they belong to. Export it again.")
    return int(dataset.SegmentSequence[0].SegmentNumber if stated is None else stated)


def _values(dataset: Dataset, frame: Frame) -> NDArray[Any]:
    """One-bit frames follow one another with no padding, which pydicom's reader of one frame overlooks."""
    if dataset.BitsAllocated != 1 or dataset.file_meta.TransferSyntaxUID.is_compressed:
        return stored_values(dataset, frame.index)
    count = frame.size[0] * frame.size[1]
    first, skipped = divmod(frame.index * count, 8)
    packed = np.frombuffer(dataset.PixelData, np.uint8, count=(skipped + count + 7) // 8, offset=first)
    return np.unpackbits(packed, bitorder="little")[skipped : skipped + count].reshape(frame.size[::-1])


def _stack(planes: list[Mask], origins: Floats, stated_step: float, ct: Grid) -> tuple[NDArray[Any], Grid]:
    """Planes, each cropped and with its own origin, as one array."""
    first = planes[0].grid
    if any(not np.allclose(plane.grid.steps, first.steps, atol=1e-3) for plane in planes):
        raise InputError("Its frames differ in orientation or pixel size. Export it again from one CT.")
    normal = first.direction[:, 2]
    step = _step(origins @ normal, stated_step, ct_step=np.abs(normal @ ct.steps).max())
    lattice = Grid(first.size, np.array([*first.spacing[:2], step]), origins[0], first.direction)
    places = lattice.indices(origins)
    starts = np.rint(places).astype(int)
    if np.abs(places - starts)[:, 2].max() > 2 * SAME_PLANE:
        raise OtherSlicesError("Its frames are unevenly spaced. Give the series on which they were drawn.")
    stops = starts + [plane.grid.size for plane in planes]
    corner = starts.min(axis=0)
    grid = lattice.window(corner, stops.max(axis=0) - corner)
    check_region_size(grid)
    voxels = np.zeros(grid.shape, bool)
    for plane, start, stop in zip(planes, starts - corner, stops - corner, strict=True):
        voxels[tuple(map(slice, start[::-1], stop[::-1]))] |= plane.voxels
    return voxels, grid


def _step(heights: Floats, stated: float, ct_step: float) -> float:
    """The distance between planes: the one stated, if the planes bear it out."""
    places = np.unique((heights - heights.min()).round(3)) / (stated or 1)
    fits = np.abs(places - np.rint(places)).max() <= SAME_PLANE
    too_fine = stated < ct_step * (1 - SAME_PLANE) and len(places) > 1 and np.diff(places).min() > 1.5
    step = stated if stated and fits and not too_fine else plane_step(heights / ct_step) * ct_step
    steps = round(np.ptp(heights) / step)
    return np.ptp(heights) / steps if steps else step  # a rounded spacing would drift over many slices
