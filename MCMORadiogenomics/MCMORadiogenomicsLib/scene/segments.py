"""Which segments a segmentation has, and whether one has changed."""

from collections.abc import Hashable
from typing import Any

import slicer
import vtk

from mcmo.imaging import named_like_organ, named_like_tumour

ROLE = "MCMORadiogenomics.Role"
"""The attribute that marks a node as one of this module's outputs."""
LABELMAP = slicer.vtkSegmentationConverter.GetBinaryLabelmapRepresentationName()


def nameOf(named: slicer.vtkMRMLNode | slicer.vtkSegment) -> str:
    return _asText(named.GetName() or "")


def _asText(name: str | bytes) -> str:
    """VTK gives bytes for what is not UTF-8, as from a file written on Windows."""
    return name.decode("cp1252", errors="replace") if isinstance(name, bytes) else name


def segmentsOf(segmentationNode: slicer.vtkMRMLSegmentationNode | None) -> dict[str, slicer.vtkSegment]:
    """By ID."""
    if segmentationNode is None:
        return {}
    segmentation = segmentationNode.GetSegmentation()
    return {_asText(key): segmentation.GetSegment(key) for key in segmentation.GetSegmentIDs()}


def segmentNames(segmentationNode: slicer.vtkMRMLSegmentationNode | None) -> dict[str, str]:
    return {key: nameOf(segment) or key for key, segment in segmentsOf(segmentationNode).items()}


def hasVoxels(image: vtk.vtkImageData | None) -> bool:
    return bool(image and image.GetNumberOfPoints() and image.GetPointData().GetScalars())


def likelyTumour(names: dict[str, str]) -> str:
    """The ID of the one segment named like a tumour, or of a lone one that is no organ. Else empty."""
    candidates = [key for key, name in names.items() if named_like_tumour(name)]
    if len(names) == 1:
        candidates = [key for key, name in names.items() if not named_like_organ(name)]
    return candidates[0] if len(candidates) == 1 else ""


def nodesOfKind(className: str) -> list[slicer.vtkMRMLNode]:
    """Those that a user would choose from: of no subclass, not hidden, and none of our own outputs."""
    nodes = []
    for node in slicer.util.getNodesByClass(className):
        if node.GetClassName() == className and not (node.GetHideFromEditors() or node.GetAttribute(ROLE)):
            nodes.append(node)
    return nodes


def sourceVolume(segmentationNode: slicer.vtkMRMLSegmentationNode) -> slicer.vtkMRMLNode | None:
    """The volume that it was drawn on, if the scene knows."""
    return segmentationNode.GetNodeReference(segmentationNode.GetReferenceImageGeometryReferenceRole())


def fingerprint(volumeNode: Any, segmentationNode: Any, *segmentIds: str) -> Hashable:
    """Changes with anything that could change a measurement, but not with colours or window and level."""
    matrix = vtk.vtkMatrix4x4()
    volumeNode.GetIJKToRASMatrix(matrix)
    state = [*slicer.util.arrayFromVTKMatrix(matrix).flat, _changedAt(volumeNode.GetImageData())]
    source = segmentationNode.GetSegmentation().GetSourceRepresentationName()
    for key in segmentIds:
        segment = segmentsOf(segmentationNode)[key]
        state += [key, segment.GetName(), _changedAt(segment.GetRepresentation(source))]
    for parent in (volumeNode.GetParentTransformNode(), segmentationNode.GetParentTransformNode()):
        state.append((parent.GetID(), parent.GetTransformToWorldMTime()) if parent else None)
    return tuple(state)


def _changedAt(content: vtk.vtkDataObject | None) -> int | None:
    return content.GetMTime() if content else None
