"""A segment's voxels, adding nothing to the scene.

Slicer's own export is not used. It reports success when it has failed, leaves nodes and representations
behind, and allocates a label map as large as the whole CT.
"""

import slicer
import vtk

from mcmo.base import InputError
from mcmo.imaging import Grid, Mask

from .segments import LABELMAP, hasVoxels, nameOf
from .voxels import Voxels, between, ijkToRas, resampleMask, windowAround


def readOutline(
    segmentationNode: slicer.vtkMRMLSegmentationNode,
    segment: slicer.vtkSegment,
    frame: slicer.vtkMRMLTransformNode | None,
    lattice: Grid,
) -> Mask | None:
    """Where a transform's frame sees it, or None if it is empty. `lattice` serves if it needs new voxels."""
    name, parent = nameOf(segment), segmentationNode.GetParentTransformNode()
    toFrame = None if parent is frame else between(parent, frame)
    kind = segmentationNode.GetSegmentation().GetSourceRepresentationName()
    source = segment.GetRepresentation(kind)
    if isinstance(source, vtk.vtkPolyData):
        segment, toFrame = _rasterised(source, kind, toFrame, lattice), None
    labelmap = segment.GetRepresentation(LABELMAP)
    if labelmap is None and source is not None and source.GetNumberOfPoints():
        raise InputError(
            f"Slicer could not turn '{name}' ({kind.lower()}) into voxels. Create its binary labelmap "
            "in the Segmentations module, and make that the source. Contours need the SlicerRT extension."
        )
    if not hasVoxels(labelmap):
        return None
    matrix = vtk.vtkMatrix4x4()
    labelmap.GetImageToWorldMatrix(matrix)
    mask = Voxels.viewing(labelmap, matrix).croppedTo(segment.GetLabelValue())
    if mask and toFrame:
        mask = resampleMask(mask, toFrame, windowAround(mask.grid, toFrame, lattice, 0))
    return Mask(mask.array.view(bool), mask.grid) if mask else None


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
