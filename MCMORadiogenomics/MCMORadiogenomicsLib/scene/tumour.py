"""From a volume node and a segment to the engine's checked region."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from typing import Any

import numpy as np
import slicer
import vtk

from mcmo.base import InputError
from mcmo.features import FeatureSettings
from mcmo.imaging import (
    NO_KIDNEY,
    Mask,
    Region,
    Segment,
    Volume,
    check_region_size,
    choose_segment,
    lesion_volumes,
    load_region,
    naming,
)

from .dicom import dicomFacts
from .outlines import readOutline
from .segments import hasVoxels, nameOf, segmentsOf
from .voxels import Voxels, between, coverage, resampleMask, resampleScan, windowAround

_WARPED_MARGIN_MM = (20.0, 60.0)
_WARP_NOTE = "The volume has a warping transform, as after a gantry tilt. It was resampled to a regular grid."


class Tumour:
    """A segment on its CT. Under a linear transform the CT is taken as acquired; a warp is applied first."""

    def __init__(
        self,
        volumeNode: slicer.vtkMRMLScalarVolumeNode,
        segmentationNode: slicer.vtkMRMLSegmentationNode,
        segment: str | None,
        lesion: int | str | None = None,
        kidney: str | None = None,
    ) -> None:
        lattice = _voxels(volumeNode).grid
        if not isinstance(segmentationNode, slicer.vtkMRMLSegmentationNode):
            raise InputError(
                "Give a segmentation node. A label map can be converted to one in the Data module."
            )
        self._volumeNode = volumeNode
        self.frame = None if _isWarped(volumeNode) else volumeNode.GetParentTransformNode()
        offered = []
        for key, found in segmentsOf(segmentationNode).items():
            read = cache(partial(readOutline, segmentationNode, found, self.frame, lattice))
            offered.append(Segment(found.GetLabelValue(), _ignoringCt(read), nameOf(found) or key, key))
        # Label values repeat between layers, and one segment's ID may be another's name.
        self._segments = [replace(one, value=number, id=None) for number, one in enumerate(offered, 1)]
        with naming(nameOf(segmentationNode)):
            self._number, self._notes = _findSegment(offered, segment)
            isNamed = kidney and kidney != NO_KIDNEY
            self._options = {
                "lesion": lesion,
                "kidney": _findSegment(offered, kidney)[0] if isNamed else kidney,
            }
            self._mask = _drawn(offered[self._number - 1])

    def lesionsMl(self) -> tuple[float, ...]:
        check_region_size(self._mask.grid)
        return lesion_volumes(self._mask)

    def region(self, settings: FeatureSettings) -> Region:
        """What these settings measure."""
        return self.regionOn(self._volumeNode, settings)

    def regionOn(self, volumeNode: Any, settings: FeatureSettings, contextMm: float = 0.0) -> Region:
        """On its own CT or, carried over, on another phase's. A report needs `contextMm`, and the kidney."""
        from mcmo.features import region_for  # it needs pyradiomics, which counting lesions does not

        load = partial(region_for, settings=settings, context_mm=contextMm, with_kidney=contextMm > 0)
        if volumeNode is self._volumeNode:
            return self._load(load, volumeNode, settings.margin_mm)
        return self._load(partial(load, drawn_on=self._scan(self._volumeNode, np.inf)), volumeNode, np.inf)

    def crop(self, marginMm: float) -> Region:
        """The lesion exactly as drawn, and its kidney, to be stored and measured later."""
        load = partial(load_region, margin_mm=marginMm, keep_specks=True, with_kidney=True)
        return self._load(load, self._volumeNode, marginMm)

    def _load(self, load: Callable[..., Region], volumeNode: Any, marginMm: float) -> Region:
        region = load(self._scan(volumeNode, marginMm), self._segments, self._number, **self._options)
        warpNotes = [_WARP_NOTE] if _isWarped(volumeNode) else []
        return replace(region, notes=(*self._notes, *warpNotes, *region.notes))

    def _scan(self, volumeNode: Any, marginMm: float) -> Volume:
        """A CT in the outline's frame. A warped one is kept only around the outline."""
        scan, parent = _voxels(volumeNode), volumeNode.GetParentTransformNode()
        if _isWarped(volumeNode):
            warp = between(parent, self.frame)
            still = vtk.vtkTransform()
            window = windowAround(self._mask.grid, still, scan.grid, np.clip(marginMm, *_WARPED_MARGIN_MM))
            outline = resampleMask(Voxels(self._mask.voxels.view(np.uint8), self._mask.grid), still, window)
            if outline.array[~coverage(scan, warp, window)].any():
                raise InputError(
                    "The segment reaches outside the CT. Give the whole scan on which it was drawn."
                )
            scan = resampleScan(scan, warp, window)
        elif parent is not self.frame:
            move = vtk.vtkMatrix4x4()
            slicer.vtkMRMLTransformNode.GetMatrixTransformBetweenNodes(parent, self.frame, move)
            scan = _voxels(volumeNode, move)
        with naming(nameOf(volumeNode)):
            return replace(scan.asVolume(), metadata=dicomFacts(volumeNode))


def _ignoringCt(read: Callable[[], Mask | None]) -> Callable[[object], Mask | None]:
    return lambda _: read()


def _drawn(segment: Any) -> Mask:
    mask = segment.draw(None)
    if mask is None:
        raise InputError(f"The segment '{segment.name}' is empty. Outline the tumour in the Segment Editor.")
    return mask


def _findSegment(offered: list[Segment], wanted: str | None) -> tuple[int, tuple[str, ...]]:
    """Its place among them, from 1, and any note on the choice. An ID comes before a name."""
    byId = [segment for segment in offered if segment.id == wanted]
    chosen, notes = (byId[0], ()) if byId else choose_segment(offered, wanted)
    return offered.index(chosen) + 1, notes


def _isWarped(volumeNode: Any) -> bool:
    parent = volumeNode.GetParentTransformNode()
    return parent is not None and not parent.IsTransformToWorldLinear()


def _voxels(volumeNode: Any, move: vtk.vtkMatrix4x4 | None = None) -> Voxels:
    isLabelMap = isinstance(volumeNode, slicer.vtkMRMLLabelMapVolumeNode)
    if isLabelMap or not isinstance(volumeNode, slicer.vtkMRMLScalarVolumeNode):
        raise InputError("Give the CT as a scalar volume node.")
    image = volumeNode.GetImageData()
    with naming(nameOf(volumeNode)):
        if not hasVoxels(image):
            raise InputError("It holds no image. Load the CT again.")
        if image.GetNumberOfScalarComponents() > 1:
            raise InputError("It has several values in each voxel, as a colour image does. Give the CT.")
        matrix = vtk.vtkMatrix4x4()
        volumeNode.GetIJKToRASMatrix(matrix)
        if move:
            vtk.vtkMatrix4x4.Multiply4x4(move, matrix, matrix)
        scan = Voxels.viewing(image, matrix)
        scan.grid.check()
    return scan
