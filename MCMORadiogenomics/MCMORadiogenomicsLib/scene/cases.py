"""Putting a CT and its segments into the scene, and into view."""

import slicer
from numpy.typing import NDArray

from mcmo.imaging import Grid

from .voxels import ijkToRas

CaseNodes = tuple[slicer.vtkMRMLScalarVolumeNode, slicer.vtkMRMLSegmentationNode]

_SOFT_TISSUE_WINDOW_AND_LEVEL = (400, 50)
_COLOURS = ((0.95, 0.84, 0.30), (0.73, 0.40, 0.33))


def addCase(name: str, scan: NDArray, grid: Grid, masks: dict[str, NDArray]) -> CaseNodes:
    """Add and show a CT with named masks on its grid. The views jump to the first mask."""
    volumeNode = slicer.util.addVolumeFromArray(
        scan, ijkToRas(grid), slicer.mrmlScene.GenerateUniqueName(name)
    )
    volumeNode.GetDisplayNode().AutoWindowLevelOff()
    volumeNode.GetDisplayNode().SetWindowLevel(*_SOFT_TISSUE_WINDOW_AND_LEVEL)
    segmentationNode = slicer.mrmlScene.AddNewNodeByClass(
        "vtkMRMLSegmentationNode", f"{volumeNode.GetName()} segmentation"
    )
    segmentationNode.CreateDefaultDisplayNodes()
    segmentationNode.GetDisplayNode().SetOpacity2DFill(0.1)
    segmentationNode.SetReferenceImageGeometryParameterFromVolumeNode(volumeNode)
    segmentation = segmentationNode.GetSegmentation()
    for (segmentName, mask), colour in zip(masks.items(), _COLOURS, strict=False):
        segmentId = segmentation.AddEmptySegment("", segmentName, colour)
        slicer.util.updateSegmentBinaryLabelmapFromArray(
            mask.astype("uint8"), segmentationNode, segmentId, volumeNode
        )
    slicer.util.setSliceViewerLayers(background=volumeNode, fit=True)
    centre = segmentationNode.GetSegmentCenterRAS(segmentation.GetNthSegmentID(0))
    for sliceNode in slicer.util.getNodesByClass("vtkMRMLSliceNode"):
        sliceNode.JumpSliceByOffsetting(*centre)
    return volumeNode, segmentationNode
