"""What Slicer knows of a volume that its DICOM module loaded."""

from pathlib import Path

import slicer

from mcmo.imaging import MODALITY, parsing

from ..paths import isFile


def dicomFacts(volumeNode: slicer.vtkMRMLScalarVolumeNode) -> dict[str, str]:
    """The modality and the scanner's settings, as the engine's metadata. Nothing about the patient."""
    facts = {MODALITY: _modality(volumeNode)}
    instances = (volumeNode.GetAttribute("DICOM.instanceUIDs") or "").split()
    database = getattr(slicer, "dicomDatabase", None)
    if instances and database and database.isOpen:
        path = database.fileForInstance(instances[len(instances) // 2])
        if isFile(path):  # a saved scene may come from another machine
            from mcmo.imaging import slice_metadata  # pydicom is slow to import

            with parsing("DICOM"):
                facts |= slice_metadata(Path(path))
    return facts


def _modality(volumeNode: slicer.vtkMRMLScalarVolumeNode) -> str:
    scene = volumeNode.GetScene()
    # Not GetSubjectHierarchyNode, which may add a node.
    hierarchy = scene.GetFirstNodeByClass("vtkMRMLSubjectHierarchyNode") if scene else None
    item = hierarchy.GetItemByDataNode(volumeNode) if hierarchy else 0
    name = slicer.vtkMRMLSubjectHierarchyConstants.GetDICOMSeriesModalityAttributeName()
    return hierarchy.GetItemAttribute(item, name) if hierarchy and item else ""
