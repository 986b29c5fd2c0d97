"""The Segment Editor module's `editor`, on Slicer's real logic, and a brush to draw with."""

import numpy as np
import slicer
from vtk.util.numpy_support import vtk_to_numpy


class SegmentEditor:
    """It keeps the calls that it gets."""

    def __init__(self, application_logic):
        self.calls = []
        self._logic = slicer.vtkSlicerSegmentEditorLogic()
        self._logic.SetMRMLApplicationLogic(application_logic)
        self._logic.SetMRMLScene(slicer.mrmlScene)

    def setSegmentationNode(self, node):
        self.calls.append(("setSegmentationNode", node))
        if slicer.mrmlScene.GetFirstNodeByClass("vtkMRMLSegmentEditorNode") is None:
            self._logic.SetSegmentEditorNode(slicer.mrmlScene.AddNewNodeByClass("vtkMRMLSegmentEditorNode"))
        self._logic.SetSegmentationNode(node)

    def setSourceVolumeNode(self, node):
        self.calls.append(("setSourceVolumeNode", node))
        self._logic.SetSourceVolumeNode(node)

    def setCurrentSegmentID(self, segment_id):
        self.calls.append(("setCurrentSegmentID", segment_id))
        self._logic.SetCurrentSegmentID(segment_id)

    def paint(self, voxels):
        """Add voxels of the source volume to the current segment, as every effect does in the end."""
        logic = self._logic
        logic.UpdateReferenceGeometryImage()
        logic.ResetModifierLabelmapToDefault()
        brush = logic.GetModifierLabelmap()
        vtk_to_numpy(brush.GetPointData().GetScalars())[:] = np.ravel(voxels)
        brush.Modified()
        node, segment_id = logic.GetSegmentationNode(), logic.GetCurrentSegmentID()
        logic.ModifySegmentByLabelmap(node, segment_id, brush, logic.ModificationModeAdd, False, False)
