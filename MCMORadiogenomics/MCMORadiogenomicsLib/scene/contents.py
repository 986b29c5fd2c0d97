"""Each segment's volume and mean attenuation, quickly enough to list a whole body's segments."""

from collections.abc import Hashable
from typing import Any

import numpy as np
import slicer
import vtk
from numpy.typing import NDArray
from vtk.util.numpy_support import vtk_to_numpy

from .segments import LABELMAP, hasVoxels, nameOf, segmentsOf

_MOST_SAMPLES = 30_000  # for a mean to a fraction of one HU
_SLAB_VOXELS = 2**22


def millilitres(volume: float) -> str:
    return f"{volume:.1f} mL" if volume >= 1 else f"{volume:.2f} mL"


class SegmentContents:
    """It measures a layer of segments again only when that, or the CT, has changed."""

    def __init__(self) -> None:
        self._measured: dict[Hashable, dict[int, str]] = {}

    def titles(
        self,
        volumeNode: slicer.vtkMRMLScalarVolumeNode | None,
        segmentationNode: slicer.vtkMRMLSegmentationNode | None,
    ) -> dict[str, str]:
        """By segment ID. A surface, or a segment under a warp, has its name alone."""
        known, self._measured = self._measured, {}
        titles = {}
        for key, segment in segmentsOf(segmentationNode).items():
            titles[key] = nameOf(segment) or key
            layer = segment.GetRepresentation(LABELMAP)
            toScan = _layerToScan(layer, segmentationNode, volumeNode) if layer else None
            if volumeNode is None or toScan is None:
                continue
            state = (
                layer.GetMTime(),
                volumeNode.GetImageData().GetMTime(),
                volumeNode.GetSpacing(),
                *toScan.flat,
            )
            if state not in self._measured:
                self._measured[state] = (
                    known[state] if state in known else _measure(layer, toScan, volumeNode)
                )
            titles[key] += f" ({self._measured[state].get(segment.GetLabelValue(), 'empty')})"
        return titles


def _layerToScan(
    layer: slicer.vtkOrientedImageData, segmentationNode: Any, volumeNode: Any
) -> NDArray | None:
    """From the layer's indices to the CT's, if a matrix can say that."""
    if volumeNode is None or not hasVoxels(volumeNode.GetImageData()):
        return None
    parents = segmentationNode.GetParentTransformNode(), volumeNode.GetParentTransformNode()
    toWorld, between, toIndex = vtk.vtkMatrix4x4(), vtk.vtkMatrix4x4(), vtk.vtkMatrix4x4()
    if not all(parent.IsTransformToWorldLinear() for parent in parents if parent):
        return None
    layer.GetImageToWorldMatrix(toWorld)
    slicer.vtkMRMLTransformNode.GetMatrixTransformBetweenNodes(*parents, between)
    volumeNode.GetRASToIJKMatrix(toIndex)
    return np.linalg.multi_dot([slicer.util.arrayFromVTKMatrix(m) for m in (toIndex, between, toWorld)])


def _measure(layer: slicer.vtkOrientedImageData, toScan: NDArray, volumeNode: Any) -> dict[int, str]:
    if not hasVoxels(layer):
        return {}
    scan = volumeNode.GetImageData()
    hounsfield = vtk_to_numpy(scan.GetPointData().GetScalars())
    voxelMl = abs(np.linalg.det(toScan)) * np.prod(volumeNode.GetSpacing()) / 1000
    labels, starts, lengths = _runs(vtk_to_numpy(layer.GetPointData().GetScalars()))
    described = {}
    for label in np.unique(labels[labels != 0]):
        runs = labels == label
        described[int(label)] = millilitres(lengths[runs].sum() * voxelMl)
        indices = np.unravel_index(_sample(starts[runs], lengths[runs]), layer.GetDimensions(), order="F")
        points = (np.transpose(indices) + layer.GetExtent()[::2]) @ toScan[:3, :3].T + toScan[:3, 3]
        points = np.rint(points).astype(int) - scan.GetExtent()[::2]
        inside = points[((points >= 0) & (points < scan.GetDimensions())).all(axis=1)]
        if len(inside):
            values = hounsfield[np.ravel_multi_index(tuple(inside.T), scan.GetDimensions(), order="F")]
            described[int(label)] += f", {values.mean():.0f} HU"
    return described


def _runs(voxels: NDArray) -> tuple[NDArray, NDArray, NDArray]:
    """The value, start and length of each run of equal voxels. In slabs, so that no body is copied."""
    found = [np.zeros(1, int)]
    for first in range(0, len(voxels), _SLAB_VOXELS):
        slab = voxels[first : first + _SLAB_VOXELS + 1]
        found.append(np.flatnonzero(slab[1:] != slab[:-1]) + first + 1)
    starts = np.concatenate(found)
    return voxels[starts], starts, np.diff(starts, append=len(voxels))


def _sample(starts: NDArray, lengths: NDArray) -> NDArray:
    """Every voxel of these runs or, if they are many, an even spread of them."""
    ends = np.cumsum(lengths)
    ranks = np.linspace(0, ends[-1] - 1, min(ends[-1], _MOST_SAMPLES)).round().astype(int)
    runs = np.searchsorted(ends, ranks, side="right")
    return starts[runs] + lengths[runs] - (ends[runs] - ranks)
