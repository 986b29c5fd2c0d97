"""RTSTRUCT contours, matched to slices by position and filled by the even-odd rule."""

from collections import defaultdict
from dataclasses import replace
from functools import partial

import numpy as np
from pydicom import Dataset

from mcmo.base import Bools, Floats, InputError
from mcmo.imaging.dicom.headers import text
from mcmo.imaging.dicom.planes import SAME_PLANE, plane_step
from mcmo.imaging.grid import Grid
from mcmo.imaging.placement import check_region_size
from mcmo.imaging.refusals import parsing
from mcmo.imaging.segments import Mask, Segment
from mcmo.imaging.volume import Volume

_CLOSED = ("CLOSED_PLANAR", "CLOSEDPLANAR_XOR")
_FLAT = 0.5  # of a slice, between a contour's lowest and highest point
_MAX_CROSSINGS = 10**7


def rtstruct_segments(dataset: Dataset) -> list[Segment]:
    """The regions that enclose something. Points and open lines are not offered."""
    names = {int(roi.ROINumber): text(roi, "ROIName") for roi in dataset.StructureSetROISequence}
    closed = defaultdict(list)
    for roi in dataset.ROIContourSequence:
        for contour in roi.get("ContourSequence", ()):
            if contour.ContourGeometricType in _CLOSED:
                closed[int(roi.ReferencedROINumber)].append(contour)
    return [
        Segment(number, partial(_draw, contours), names.get(number) or None)
        for number, contours in sorted(closed.items())
    ]


def _draw(contours: list[Dataset], scan: Volume) -> Mask | None:
    with parsing("an RTSTRUCT"):
        # A contour stored twice would cancel itself.
        distinct = {points.tobytes(): points for points in map(_points, contours) if len(points) >= 3}
        if not distinct:
            return None
        ct = _with_slices_along(list(distinct.values()), scan.grid.to_lps())
        polygons = [ct.indices(points).round(6) for points in distinct.values()]
        heights = np.array([polygon[:, 2].mean() for polygon in polygons])
        step = plane_step(heights)
        on_slices = step.is_integer() and np.abs(heights - np.rint(heights)).max() < 2 * SAME_PLANE
        lowest = np.rint(heights.min()) if on_slices else heights.min()
        planes = np.rint((heights - lowest) / step).astype(int)
        if np.abs((heights - lowest) / step - planes).max() > 2 * SAME_PLANE:
            raise InputError("Its contours are unevenly spaced. Give the series on which they were drawn.")
        corners = np.concatenate(polygons)[:, :2]
        start = np.floor(corners.min(axis=0))
        grid = ct.window([*start, lowest], [*(np.ceil(corners.max(axis=0)) - start + 1), planes.max() + 1])
        grid = replace(grid, spacing=grid.spacing * [1, 1, step])
        check_region_size(grid)
        voxels = np.zeros(grid.shape, bool)
        for plane, polygon in zip(planes, polygons, strict=True):
            _toggle_crossings(voxels[plane], polygon[:, :2] - start)
        return Mask(np.logical_xor.accumulate(voxels, axis=2), grid)


def _points(contour: Dataset) -> Floats:
    """From the raw text, as pydicom would make an object of every number."""
    raw = contour.get_item("ContourData").value or b""
    points = np.array(raw.rstrip(b"\0 ").split(b"\\") if raw else (), dtype=float).reshape(-1, 3)
    if not np.isfinite(points).all() or len(points) < int(contour.get("NumberOfContourPoints") or 0):
        raise ValueError("missing points")
    return points


def _with_slices_along(contours: list[Floats], ct: Grid) -> Grid:
    """The CT's grid with its axes turned so that each contour lies in a plane of the last."""
    depths = np.max([np.ptp(ct.indices(points), axis=0) for points in contours], axis=0)
    axis = 2 - int(depths[::-1].argmin())
    if depths[axis] > _FLAT:
        raise InputError("Its contours cut across the CT's slices. Give the series on which they were drawn.")
    order = [other for other in range(3) if other != axis] + [axis]
    return Grid(tuple(ct.size[i] for i in order), ct.spacing[order], ct.origin, ct.direction[:, order])


def _toggle_crossings(plane: Bools, polygon: Floats) -> None:
    """Along each row of voxel centres, flip the first voxel past each edge. Inside follows an odd number."""
    (x0, y0), (x1, y1) = polygon.T, np.roll(polygon, -1, axis=0).T
    first = np.ceil(np.minimum(y0, y1)).astype(int)
    counts = np.ceil(np.maximum(y0, y1)).astype(int) - first
    if counts.sum() > _MAX_CROSSINGS:
        raise ValueError("a scribble, not an outline")
    edge = np.repeat(np.arange(len(counts)), counts)
    rows = first[edge] + np.arange(len(edge)) - (counts.cumsum() - counts)[edge]
    columns = x0[edge] + (rows - y0[edge]) / (y1 - y0)[edge] * (x1 - x0)[edge]
    np.logical_xor.at(plane, (rows, np.ceil(columns.round(6)).astype(int)), True)
