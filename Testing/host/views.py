"""A real slice view, rendered offscreen."""

import slicer
import vtk
from vtk.util.numpy_support import vtk_to_numpy


def render_slice(host, size, field_of_view_mm, centre=None):
    """The red view's CT and segments, as rows of RGB pixels. `centre` is a point in RAS."""
    scene, application_logic = slicer.mrmlScene, host.scene.application_logic
    logic = slicer.vtkMRMLSliceLogic()
    logic.SetMRMLApplicationLogic(application_logic)
    logic.SetMRMLScene(scene)
    view = scene.GetSingletonNode("Red", "vtkMRMLSliceNode")
    logic.SetSliceNode(view)
    view.SetDimensions(size, size, 1)
    view.SetFieldOfView(field_of_view_mm, field_of_view_mm, 1)
    if centre is not None:
        view.JumpSliceByCentering(*centre)

    mapper, image, renderer = vtk.vtkImageMapper(), vtk.vtkActor2D(), vtk.vtkRenderer()
    mapper.SetInputConnection(logic.GetImageDataConnection())
    mapper.SetColorWindow(255)
    mapper.SetColorLevel(127.5)
    image.SetMapper(mapper)
    image.GetProperty().SetDisplayLocationToBackground()
    renderer.AddViewProp(image)
    window, interactor = vtk.vtkRenderWindow(), vtk.vtkGenericRenderWindowInteractor()
    window.SetOffScreenRendering(True)
    window.SetSize(size, size)
    window.AddRenderer(renderer)
    interactor.SetRenderWindow(window)

    segments, group = (
        slicer.vtkMRMLSegmentationsDisplayableManager2D(),
        slicer.vtkMRMLDisplayableManagerGroup(),
    )
    segments.SetMRMLApplicationLogic(application_logic)
    group.SetRenderer(renderer)
    group.AddDisplayableManager(segments)
    group.SetMRMLDisplayableNode(view)
    window.Render()
    grab = vtk.vtkWindowToImageFilter(input=window, read_front_buffer=False)
    grab.Update()
    pixels = vtk_to_numpy(grab.GetOutput().GetPointData().GetScalars()).reshape(size, size, 3)[::-1].copy()
    group.SetMRMLDisplayableNode(None)
    logic.SetMRMLScene(None)
    window.Finalize()
    return pixels
