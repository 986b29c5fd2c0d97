"""Putting a CT and segments into the scene, and into view."""

import numpy as np
import slicer
from numpy.typing import NDArray
from vtk.util.numpy_support import numpy_to_vtk

from mcmo.imaging import Grid

from .outputs import PARTS, findOutput
from .segments import ROLE, nameOf, segmentsOf
from .voxels import ijkToRas

CaseNodes = tuple[slicer.vtkMRMLScalarVolumeNode, slicer.vtkMRMLSegmentationNode]

_SOFT_TISSUE_WINDOW_AND_LEVEL = (400, 50)
_TUMOUR_COLOUR = (0.95, 0.84, 0.30)
_COLOURS = {
    "Kidney": (0.73, 0.40, 0.33),
    "Fluid": (0.20, 0.55, 1.0),
    "Fat": (1.0, 0.60, 0.10),
    "Calcified": (1.0, 0.20, 0.25),
    "Exophytic": (0.20, 0.80, 0.55),
    "Rim": (0.80, 0.50, 0.90),
}


def addCase(name: str, scan: NDArray, grid: Grid, masks: dict[str, NDArray]) -> CaseNodes:
    """Add and show a CT with named masks on its grid. The views jump to the first mask."""
    volumeNode = slicer.util.addVolumeFromArray(
        scan, ijkToRas(grid), slicer.mrmlScene.GenerateUniqueName(name)
    )
    volumeNode.GetDisplayNode().AutoWindowLevelOff()
    volumeNode.GetDisplayNode().SetWindowLevel(*_SOFT_TISSUE_WINDOW_AND_LEVEL)
    segmentationNode = _addSegmentation(f"{volumeNode.GetName()} segmentation", volumeNode, grid, masks)
    segmentationNode.GetDisplayNode().SetOpacity2DFill(0.1)
    slicer.util.setSliceViewerLayers(background=volumeNode, fit=True)
    _jumpTo(segmentationNode, 0)
    return volumeNode, segmentationNode


def addParts(
    volumeNode: slicer.vtkMRMLScalarVolumeNode,
    frame: slicer.vtkMRMLTransformNode | None,
    grid: Grid,
    parts: dict[str, NDArray],
) -> slicer.vtkMRMLSegmentationNode:
    """Those that are not empty, in place of the last parts shown. The views jump to the last, the rim."""
    if old := findOutput(PARTS, "vtkMRMLSegmentationNode"):
        slicer.mrmlScene.RemoveNode(old)
    present = {name: mask for name, mask in parts.items() if mask.any()}
    node = _addSegmentation(f"Parts of the tumour on {nameOf(volumeNode)}", volumeNode, grid, present)
    node.SetAttribute(ROLE, PARTS)
    node.SetAndObserveTransformNodeID(frame.GetID() if frame else None)
    node.GetDisplayNode().SetOpacity2DFill(0.25)
    _jumpTo(node, -1)
    return node


def _addSegmentation(
    name: str, volumeNode: slicer.vtkMRMLScalarVolumeNode, grid: Grid, masks: dict[str, NDArray]
) -> slicer.vtkMRMLSegmentationNode:
    """Each mask gets a layer of its own, so they may overlap."""
    node = slicer.mrmlScene.AddNewNodeByClass("vtkMRMLSegmentationNode", name)
    node.CreateDefaultDisplayNodes()
    node.SetReferenceImageGeometryParameterFromVolumeNode(volumeNode)
    for title, mask in masks.items():
        layer = slicer.vtkOrientedImageData()
        layer.SetDimensions(grid.size)
        layer.SetImageToWorldMatrix(slicer.util.vtkMatrixFromArray(ijkToRas(grid)))
        layer.GetPointData().SetScalars(numpy_to_vtk(mask.astype(np.uint8).ravel(), deep=True))
        node.AddSegmentFromBinaryLabelmapRepresentation(layer, title, _COLOURS.get(title, _TUMOUR_COLOUR))
    return node


def _jumpTo(segmentationNode: slicer.vtkMRMLSegmentationNode, index: int) -> None:
    centre = segmentationNode.GetSegmentCenterRAS(list(segmentsOf(segmentationNode))[index])
    for sliceNode in slicer.util.getNodesByClass("vtkMRMLSliceNode"):
        sliceNode.JumpSliceByOffsetting(*centre)
