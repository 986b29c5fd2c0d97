"""A real MRML scene with the module logics that the application would give it."""

import slicer
import vtk

_LOGICS = {
    "Colors": "vtkSlicerColorLogic",
    "SubjectHierarchy": "vtkSlicerSubjectHierarchyModuleLogic",
    "Volumes": "vtkSlicerVolumesLogic",
    "Segmentations": "vtkSlicerSegmentationsModuleLogic",
    "Tables": "vtkSlicerTablesLogic",
    "Plots": "vtkSlicerPlotsLogic",
    "Transforms": "vtkSlicerTransformLogic",
}


class Scene:
    def __init__(self, cache):
        self.scene = slicer.mrmlScene = slicer.vtkMRMLScene()
        self.application_logic = slicer.vtkSlicerApplicationLogic()
        self.application_logic.SetMRMLScene(self.scene)
        self._remote_io = slicer.vtkMRMLRemoteIOLogic()
        self._remote_io.SetMRMLScene(self.scene)
        self._remote_io.GetCacheManager().SetRemoteCacheDirectory(str(cache))
        self._remote_io.AddDataIOToScene()
        self.logics = {name: getattr(slicer, kind)() for name, kind in _LOGICS.items()}
        for name, logic in self.logics.items():
            logic.SetMRMLApplicationLogic(self.application_logic)
            logic.SetMRMLScene(self.scene)
            self.application_logic.SetModuleLogic(name, logic)
        self.logics["Colors"].AddDefaultColorNodes()
        self.scene.AddNode(slicer.vtkMRMLLayoutNode())
        slicer.vtkMRMLSliceNode.AddDefaultSliceOrientationPresets(self.scene)
        for name, orientation in (("Red", "Axial"), ("Green", "Coronal"), ("Yellow", "Sagittal")):
            view, layers = (
                self.scene.CreateNodeByClass("vtkMRMLSliceNode"),
                slicer.vtkMRMLSliceCompositeNode(),
            )
            view.UnRegister(None)
            view.SetDefaultOrientation(orientation)
            view.SetOrientation(orientation)
            for node in (view, layers):
                node.SetLayoutName(name)
                self.scene.AddNode(node)

    def loadNodes(self, file_type, properties, loaded: vtk.vtkCollection, messages):
        """What `slicer.app.coreIOManager()` does for `slicer.util.loadVolume` and `loadSegmentation`."""
        path, name = properties["fileName"], properties.get("name", "")
        if file_type == "VolumeFile":
            node = self.logics["Volumes"].AddArchetypeVolume(path, name or "Volume", 0)
        elif file_type == "SegmentationFile":
            node = self.logics["Segmentations"].LoadSegmentationFromFile(path, True, name)
        else:
            raise NotImplementedError(f"The test host cannot read a {file_type}")
        if node:
            loaded.AddItem(node)
        return node is not None
