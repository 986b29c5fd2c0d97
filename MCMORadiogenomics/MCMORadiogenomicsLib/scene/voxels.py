"""Slicer's images as the engine's grids, and resampling them through Slicer's transforms."""

import itertools
from dataclasses import dataclass
from typing import Any

import numpy as np
import slicer
import vtk
from numpy.typing import NDArray
from vtk.util.numpy_support import numpy_to_vtk, vtk_to_numpy

from mcmo.base import Bools, Floats
from mcmo.imaging import Grid, Volume, check_region_size, read_occupied, volume_of_array

_RAS_TO_LPS = np.diag([-1.0, -1.0, 1.0, 1.0])


@dataclass(frozen=True)
class Voxels:
    array: NDArray[Any]
    """It may be a view of Slicer's own memory, so never write to it."""
    grid: Grid

    @classmethod
    def viewing(cls, image: vtk.vtkImageData, ijkToRas: vtk.vtkMatrix4x4) -> "Voxels":
        matrix = _RAS_TO_LPS @ slicer.util.arrayFromVTKMatrix(ijkToRas)
        spacing = np.linalg.norm(matrix[:3, :3], axis=0)
        lattice = Grid((1, 1, 1), spacing, matrix[:3, 3], matrix[:3, :3] / spacing)
        grid = lattice.window(image.GetExtent()[::2], image.GetDimensions())
        return cls(vtk_to_numpy(image.GetPointData().GetScalars()).reshape(grid.shape), grid)

    def asVolume(self) -> Volume:
        return volume_of_array(self.array, self.grid.spacing, self.grid.origin, self.grid.direction)

    def croppedTo(self, label: int) -> "Voxels | None":
        """The label as 0 and 1 in its bounding box. Slice by slice, so that a whole body is never copied."""
        slices = ((k, plane[None] == label) for k, plane in enumerate(self.array))
        occupied = read_occupied(Volume(self.grid, lambda _: slices))
        return Voxels(occupied[0][..., 0].view(np.uint8), occupied[1]) if occupied else None


def ijkToRas(grid: Grid) -> Floats:
    matrix = np.eye(4)
    matrix[:3, :3], matrix[:3, 3] = grid.steps, grid.origin
    return _RAS_TO_LPS @ matrix


def between(source: Any, target: Any) -> vtk.vtkGeneralTransform:
    """From one transform node's frame to another's. None is the world."""
    transform = vtk.vtkGeneralTransform()
    slicer.vtkMRMLTransformNode.GetTransformBetweenNodes(source, target, transform)
    return transform


def windowAround(inner: Grid, transform: vtk.vtkAbstractTransform, lattice: Grid, marginMm: float) -> Grid:
    """The part of a lattice that holds a transformed grid and a margin. It may reach beyond the lattice."""
    # A warp can bulge between the corners, so points are taken throughout.
    indices = itertools.product(*(np.linspace(-0.5, size - 0.5, 7) for size in inner.size))
    flip = _RAS_TO_LPS.diagonal()[:3]
    moved = [transform.TransformPoint(point * flip) * flip for point in inner.points(list(indices))]
    reached = lattice.indices(moved)
    margin = marginMm / lattice.spacing + 3
    first, last = np.floor(reached.min(axis=0) - margin), np.ceil(reached.max(axis=0) + margin)
    return lattice.window(first, last - first + 1)


def resampleMask(mask: Voxels, transform: vtk.vtkAbstractTransform, window: Grid) -> Voxels:
    return _run(_reslicer(mask, transform, window), window)


def resampleScan(scan: Voxels, transform: vtk.vtkAbstractTransform, window: Grid) -> Voxels:
    """Interpolated linearly, as Slicer hardens a transform. Beyond the scan, its edge continues."""
    reslicer = _reslicer(scan, transform, window)
    reslicer.SetInterpolationModeToLinear()
    reslicer.SetBorderThickness(sum(window.size))
    return _run(reslicer, window)


def coverage(scan: Voxels, transform: vtk.vtkAbstractTransform, window: Grid) -> Bools:
    """Which voxels of the window the transformed scan reaches."""
    reslicer = _reslicer(scan, transform, window)
    reslicer.SetOutputScalarType(vtk.VTK_FLOAT)
    reslicer.SetBackgroundLevel(np.nan)
    return ~np.isnan(_run(reslicer, window).array)


def _reslicer(source: Voxels, transform: vtk.vtkAbstractTransform, window: Grid) -> vtk.vtkImageReslice:
    check_region_size(window)
    image = vtk.vtkImageData()
    image.SetDimensions(source.grid.size)
    image.GetPointData().SetScalars(numpy_to_vtk(source.array.ravel()))
    windowToSource = vtk.vtkGeneralTransform()
    windowToSource.PostMultiply()
    windowToSource.Concatenate(ijkToRas(window).ravel())
    windowToSource.Concatenate(transform.GetInverse())
    windowToSource.Concatenate(np.linalg.inv(ijkToRas(source.grid)).ravel())
    reslicer = vtk.vtkImageReslice()
    reslicer.SetInputData(image)
    reslicer.SetResliceTransform(windowToSource)
    reslicer.SetOutputOrigin(0, 0, 0)
    reslicer.SetOutputSpacing(1, 1, 1)
    reslicer.SetOutputExtent([end for size in window.size for end in (0, size - 1)])
    return reslicer


def _run(reslicer: vtk.vtkImageReslice, window: Grid) -> Voxels:
    reslicer.Update()
    array = vtk_to_numpy(reslicer.GetOutput().GetPointData().GetScalars())
    return Voxels(array.reshape(window.shape), window)
