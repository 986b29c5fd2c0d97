"""DICOM SEG: binary, fractional and label-map, read through highdicom."""

from functools import partial
from pathlib import Path

import numpy as np
from highdicom.seg import Segmentation
from pydicom import Dataset, uid

from mcmo.base import InputError
from mcmo.imaging.dicom.frames import frame_value, frames_of
from mcmo.imaging.dicom.headers import text
from mcmo.imaging.dicom.pixels import unknown_compression
from mcmo.imaging.dicom.planes import SAME_PLANE, plane_step
from mcmo.imaging.dicom.stacks import axes_of
from mcmo.imaging.grid import Grid
from mcmo.imaging.refusals import parsing
from mcmo.imaging.segments import SMOOTH_NOTE, Mask, Segment
from mcmo.imaging.volume import Volume

_KIND = "a DICOM SEG whose frames form a regular volume"


def seg_segments(dataset: Dataset, path: Path) -> list[Segment]:
    syntax = dataset.file_meta.TransferSyntaxUID
    if not syntax.is_transfer_syntax or (syntax == uid.RLELossless and dataset.BitsAllocated == 1):
        raise unknown_compression(dataset)
    if syntax == uid.ExplicitVRBigEndian and dataset["PixelData"].VR == "OB":
        dataset.file_meta.TransferSyntaxUID = uid.ExplicitVRLittleEndian  # single bytes have no order
    background = (0, dataset.get("PixelPaddingValue"))
    return [
        Segment(number, partial(_draw, dataset, path, number), text(item, "SegmentLabel") or None)
        for item in dataset.SegmentSequence
        if (number := int(item.SegmentNumber)) not in background
    ]


def _draw(dataset: Dataset, path: Path, number: int, ct: Volume) -> Mask | None:
    with parsing(_KIND):
        frames = frames_of(dataset, path)
        if not frames:
            raise InputError("Its frames have no position in the patient. Export it again from its CT.")
        axes = axes_of(frames[0])
        heights = np.array([frame.position for frame in frames]) @ axes[:, 2]
        step = _settle_step(dataset, heights, ct_step=np.abs(axes[:, 2] @ ct.grid.steps).max())
        # highdicom builds the volume from the first frame to the last, so a false header is refused first.
        size = (*frames[0].size, round(np.ptp(heights) / step) + 1)
        Grid(size, np.array([*frames[0].pixel_spacing, step]), np.array(frames[0].position), axes).check()
        volume = Segmentation.from_dataset(dataset, copy=False).get_volume(
            segment_numbers=[number], rescale_fractional=False, atol=SAME_PLANE * step
        )
        voxels = volume.array[..., 0]
        full = int(dataset.MaximumFractionalValue) if dataset.SegmentationType == "FRACTIONAL" else 1
        notes = (SMOOTH_NOTE,) if full > 1 else ()
        grid = Grid(
            voxels.shape[::-1],
            np.array(volume.spacing[::-1]),
            np.array(volume.position),
            volume.direction[:, ::-1],
        )
        return Mask(voxels >= (full + 1) // 2, grid, notes)


def _settle_step(dataset: Dataset, heights: np.ndarray, ct_step: float) -> float:
    """Write into the header the distance between slices, which highdicom would take as the smallest gap."""
    step = abs(float(frame_value(dataset, 0, "PixelMeasuresSequence", "SpacingBetweenSlices") or 0))
    places = (heights - heights.min()) / (step or 1)
    if not step or np.abs(places - np.rint(places)).max() > SAME_PLANE:
        step = plane_step(heights / ct_step) * ct_step
    if steps := round(np.ptp(heights) / step):
        step = np.ptp(heights) / steps  # a rounded spacing would drift over many slices
    for groups in (*dataset.SharedFunctionalGroupsSequence, *dataset.PerFrameFunctionalGroupsSequence):
        for measures in groups.get("PixelMeasuresSequence", ()):
            measures.SpacingBetweenSlices = f"{step:.10g}"
    return step
