"""From a volume node and a segment to the engine's checked region, adding nothing to the scene.

Slicer's own export is not used. It reports success when it has failed, leaves nodes and representations
behind, and allocates a label map as large as the whole CT.
"""

from dataclasses import replace

import numpy as np
import slicer
import vtk

from mcmo.base import InputError
from mcmo.features import FeatureSettings, region_for
from mcmo.imaging import Grid, Region, Segment, Volume, choose_segment, load_region, naming

from .dicom import dicomFacts
from .segments import LABELMAP, hasVoxels, nameOf, segmentNames, segmentsOf
from .voxels import (
    Voxels,
    coverage,
    ijkToRas,
    resampleMask,
    resampleScan,
    windowAround,
)

_WARPED_MARGIN_MM = (20.0, 60.0)
_WARP_NOTE = "The volume has a warping transform, as after a gantry tilt. It was resampled to a regular grid."


def readRegion(
    volumeNode: slicer.vtkMRMLScalarVolumeNode,
    segmentationNode: slicer.vtkMRMLSegmentationNode,
    segment: str | None,
    settings: FeatureSettings,
    contextMm: float = 0.0,
) -> Region:
    """The region that these settings measure, with `contextMm` around it for a picture."""
    scan, outline, notes = _read(volumeNode, segmentationNode, segment, settings.margin_mm)
    region = region_for(scan, outline, settings=settings, context_mm=contextMm)
    return replace(region, notes=(*notes, *region.notes))


def readOutlinedCrop(
    volumeNode: slicer.vtkMRMLScalarVolumeNode,
    segmentationNode: slicer.vtkMRMLSegmentationNode,
    segment: str | None,
    marginMm: float,
) -> Region:
    """The segment exactly as drawn, to be stored and measured later."""
    scan, outline, _ = _read(volumeNode, segmentationNode, segment, marginMm)
    return load_region(scan, outline, margin_mm=marginMm, keep_specks=True)


def _read(
    volumeNode: slicer.vtkMRMLScalarVolumeNode,
    segmentationNode: slicer.vtkMRMLSegmentationNode,
    segment: str | None,
    marginMm: float,
) -> tuple[Volume, Volume, tuple[str, ...]]:
    """Under a linear transform the CT is measured as it was acquired. A warp is applied to it first."""
    scan = _scan(volumeNode)
    if not isinstance(segmentationNode, slicer.vtkMRMLSegmentationNode):
        raise InputError("Give a segmentation node. A label map can be converted to one in the Data module.")
    parent = volumeNode.GetParentTransformNode()
    warped = parent is not None and not parent.IsTransformToWorldLinear()
    with naming(nameOf(segmentationNode)):
        segmentId, notes = _findSegment(segmentationNode, segment)
        mask, toFrame = _outline(segmentationNode, segmentId, None if warped else parent, scan.grid)
        if warped:
            scan, mask = _hardened(
                scan, _between(parent, None), mask, toFrame or vtk.vtkTransform(), marginMm
            )
            notes = (*notes, _WARP_NOTE)
        elif toFrame:
            mask = resampleMask(mask, toFrame, windowAround(mask.grid, toFrame, scan.grid, 0))
    name = segmentNames(segmentationNode)[segmentId]
    with naming(nameOf(volumeNode)):
        image = replace(scan.asVolume(), metadata=dicomFacts(volumeNode))
    return image, mask.asVolume(name), notes


def _scan(volumeNode: slicer.vtkMRMLScalarVolumeNode) -> Voxels:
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
        scan = Voxels.viewing(image, matrix)
        scan.grid.check()
    return scan


def _findSegment(
    segmentationNode: slicer.vtkMRMLSegmentationNode, wanted: str | None
) -> tuple[str, tuple[str, ...]]:
    names = segmentNames(segmentationNode)
    if wanted is not None and wanted in names:
        return wanted, ()
    offered = [
        Segment(segmentsOf(segmentationNode)[key].GetLabelValue(), lambda _: None, name, key)
        for key, name in names.items()
    ]
    chosen, notes = choose_segment(offered, wanted)
    return str(chosen.id), notes


def _outline(
    segmentationNode: slicer.vtkMRMLSegmentationNode,
    segmentId: str,
    frame: slicer.vtkMRMLTransformNode | None,
    lattice: Grid,
) -> tuple[Voxels, vtk.vtkAbstractTransform | None]:
    """The segment's voxels, and any transform that they still need to reach the frame."""
    segmentation = segmentationNode.GetSegmentation()
    segment = segmentsOf(segmentationNode)[segmentId]
    name = nameOf(segment)
    parent = segmentationNode.GetParentTransformNode()
    toFrame = None if parent is frame else _between(parent, frame)
    sourceName = segmentation.GetSourceRepresentationName()
    if isinstance(source := segment.GetRepresentation(sourceName), vtk.vtkPolyData):
        segment, toFrame = _rasterised(source, sourceName, toFrame, lattice), None
    labelmap = segment.GetRepresentation(LABELMAP)
    if labelmap is None and source is not None and source.GetNumberOfPoints():
        raise InputError(
            f"Slicer could not turn '{name}' ({sourceName.lower()}) into voxels. Create its binary labelmap "
            "in the Segmentations module, and make that the source. Contours need the SlicerRT extension."
        )
    if hasVoxels(labelmap):
        matrix = vtk.vtkMatrix4x4()
        labelmap.GetImageToWorldMatrix(matrix)
        if mask := Voxels.viewing(labelmap, matrix).croppedTo(segment.GetLabelValue()):
            return mask, toFrame
    raise InputError(f"The segment '{name}' is empty. Outline the tumour in the Segment Editor.")


def _rasterised(
    surface: vtk.vtkPolyData, kind: str, toFrame: vtk.vtkAbstractTransform | None, lattice: Grid
) -> slicer.vtkSegment:
    """A copy of a surface, converted on the CT's own voxels."""
    mover = vtk.vtkTransformPolyDataFilter()
    mover.SetInputData(surface)
    mover.SetTransform(toFrame or vtk.vtkTransform())
    segment = slicer.vtkSegment()
    if surface.GetNumberOfPoints():
        mover.Update()
        segment.AddRepresentation(kind, mover.GetOutput())
        copy = slicer.vtkSegmentation()
        copy.SetSourceRepresentationName(kind)
        converter = slicer.vtkSegmentationConverter
        matrix = slicer.util.vtkMatrixFromArray(ijkToRas(lattice))
        geometry = converter.SerializeImageGeometry(
            matrix, [n for size in lattice.size for n in (0, size - 1)]
        )
        copy.SetConversionParameter(converter.GetReferenceImageGeometryParameterName(), geometry)
        copy.AddSegment(segment, "copy")
        copy.CreateRepresentation(LABELMAP)
    return segment


def _hardened(
    scan: Voxels,
    warp: vtk.vtkAbstractTransform,
    mask: Voxels,
    maskToWorld: vtk.vtkAbstractTransform,
    marginMm: float,
) -> tuple[Voxels, Voxels]:
    window = windowAround(mask.grid, maskToWorld, scan.grid, np.clip(marginMm, *_WARPED_MARGIN_MM))
    mask = resampleMask(mask, maskToWorld, window)
    if mask.array[~coverage(scan, warp, window)].any():
        raise InputError("The segment reaches outside the CT. Give the whole scan on which it was drawn.")
    return resampleScan(scan, warp, window), mask


def _between(
    source: slicer.vtkMRMLTransformNode | None, target: slicer.vtkMRMLTransformNode | None
) -> vtk.vtkGeneralTransform:
    transform = vtk.vtkGeneralTransform()
    slicer.vtkMRMLTransformNode.GetTransformBetweenNodes(source, target, transform)
    return transform
