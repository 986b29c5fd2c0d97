"""RTSTRUCT contours, matched to slices by position."""

from collections import defaultdict
from dataclasses import replace
from functools import partial

import numpy as np
from pydicom import Dataset

from mcmo.base import Floats, InputError, Ints
from mcmo.imaging.dicom.headers import text
from mcmo.imaging.dicom.planes import SAME_PLANE, plane_step
from mcmo.imaging.dicom.polygons import fill, through_centres
from mcmo.imaging.grid import Grid
from mcmo.imaging.names import named_like_organ
from mcmo.imaging.placement import check_region_size
from mcmo.imaging.refusals import OtherSlicesError, parsing
from mcmo.imaging.restacking import onto_slices
from mcmo.imaging.segments import Mask, Segment
from mcmo.imaging.volume import Volume

_FLAT = 0.5  # of a slice, between a contour's lowest and highest point
_ON_THE_SLICE = 0.01
_WIDEST_OPENING = 1.5  # times its longest side, for an open contour to be a ring


def rtstruct_segments(dataset: Dataset) -> list[Segment]:
    """The regions that enclose something, and any that may be a tumour whose outline was never drawn.

    Markers and rulers are not offered, unless that would leave only organs to be taken for the tumour.
    """
    names = {int(roi.ROINumber): text(roi, "ROIName") for roi in dataset.StructureSetROISequence}
    contours: dict[int, list[Dataset]] = {number: [] for number in names}
    for roi in dataset.ROIContourSequence:
        contours.setdefault(int(roi.ReferencedROINumber), []).extend(roi.get("ContourSequence") or ())
    organs = {number for number, name in names.items() if named_like_organ(name)}
    offered = {number for number, own in contours.items() if any(map(_may_enclose, own))}
    if offered <= organs:
        offered |= contours.keys() - organs
    offered |= {number for number, own in contours.items() if not any(map(_raw_points, own))} - organs
    return [
        Segment(number, partial(_draw, contours[number]), names.get(number) or None)
        for number in sorted(offered)
    ]


def _kind(contour: Dataset) -> str:
    return text(contour, "ContourGeometricType").upper()


def _may_enclose(contour: Dataset) -> bool:
    """Whether it has three points. Its type is no guide: writers have their own, or call a ring open."""
    return _raw_points(contour).count(b"\\") >= 8


def _draw(contours: list[Dataset], ct: Volume) -> Mask | None:
    with parsing("an RTSTRUCT"):
        if not any(map(_may_enclose, contours)):
            return None
        distinct = {points.tobytes(): points for points in map(_points, contours) if len(points)}
        drawn, by_slice = _on_the_cts_slices(list(distinct.values()), ct)
        lattice = _with_slices_along([points for points in drawn if len(points) >= 3], ct.grid.to_lps())
        polygons = [lattice.indices(points).round(6) for points in drawn]
        traced = through_centres([polygon[:, :2] for polygon in polygons])
        if not traced:  # points and rulers enclose nothing
            polygons = [polygon for polygon in polygons if len(polygon) >= 3]
            traced = through_centres([polygon[:, :2] for polygon in polygons])
        planes, lowest, step = _planes(np.array([polygon[:, 2].mean() for polygon in polygons]))
        corners = np.concatenate(polygons)[:, :2]
        start = np.floor(corners.min(axis=0))
        grid = lattice.window(
            [*start, lowest], [*(np.ceil(corners.max(axis=0)) - start + 1), planes.max() + 1]
        )
        grid = replace(grid, spacing=grid.spacing * [1, 1, step])
        check_region_size(grid)
        on_plane = defaultdict(list)
        for plane, polygon in zip(planes, polygons, strict=True):
            on_plane[plane].append(polygon[:, :2] - start)
        exclusive = any(_kind(contour).endswith("XOR") for contour in contours)
        voxels = np.zeros(grid.shape, bool)
        for plane, own in on_plane.items():
            voxels[plane] = fill(own, grid.shape[1:], traced=traced, exclusive=exclusive)
        return Mask(voxels, grid, by_slice=by_slice)


def _planes(heights: Floats) -> tuple[Ints, float, float]:
    """Each contour's plane, the height of the lowest and the step between them, all in CT slices."""
    step = plane_step(heights)
    on_slices = step.is_integer() and np.abs(heights - np.rint(heights)).max() < 2 * SAME_PLANE
    lowest = np.rint(heights.min()) if on_slices else heights.min()
    planes = np.rint((heights - lowest) / step).astype(int)
    if np.abs((heights - lowest) / step - planes).max() > 2 * SAME_PLANE:
        raise OtherSlicesError("Its contours are unevenly spaced. Give the series on which they were drawn.")
    return planes, lowest, step


def _on_the_cts_slices(contours: list[Floats], ct: Volume) -> tuple[list[Floats], bool]:
    """Contours that were drawn on the slices of an irregular CT move with them. Also whether they were."""
    points = np.concatenate(contours)
    ends = np.cumsum([len(contour) for contour in contours])[:-1]
    irregular = ct.positions is not None
    if not irregular and through_centres(np.split(ct.grid.indices(points), ends)):
        return contours, False
    indices = _as_rt_utils_sees(ct).indices(points)
    on_its_slices = np.abs(indices - np.rint(indices))[:, 2].max() < _ON_THE_SLICE
    if on_its_slices and through_centres(np.split(indices, ends)):
        return np.split(ct.grid.points(indices), ends), irregular
    stacked = onto_slices(points, ct)
    return (contours, False) if stacked is None else (np.split(stacked, ends), True)


def _as_rt_utils_sees(ct: Volume) -> Grid:
    """It takes every series to be square and even, and swaps a pixel's width and height."""
    width, height, step = ct.grid.spacing
    if ct.positions is not None:
        step *= ct.grid.indices(ct.positions[-1])[2] / (len(ct.positions) - 1)
    return replace(ct.grid, spacing=np.array([height, width, step]))


def _raw_points(contour: Dataset) -> bytes:
    """The text itself, as pydicom would make an object of every number."""
    element = contour.get_item("ContourData")
    return (element.value if element else None) or b""


def _points(contour: Dataset) -> Floats:
    raw = _raw_points(contour)
    points = np.array(raw.rstrip(b"\0 ").split(b"\\") if raw else (), dtype=float).reshape(-1, 3)
    if not np.isfinite(points).all() or len(points) < int(contour.get("NumberOfContourPoints") or 0):
        raise ValueError("missing points")
    if _kind(contour).startswith("OPEN") and len(points) >= 3:
        closing, *sides = np.linalg.norm(points - np.roll(points, 1, axis=0), axis=1)
        if closing > _WIDEST_OPENING * max(sides):
            raise InputError("One of its contours is an open line. Close or delete it, and export it again.")
    return points


def _with_slices_along(contours: list[Floats], ct: Grid) -> Grid:
    """The CT's grid with its axes turned so that each contour lies in a plane of the last."""
    depths = np.max([np.ptp(ct.indices(points), axis=0) for points in contours], axis=0)
    axis = 2 - int(depths[::-1].argmin())
    if depths[axis] > _FLAT:
        raise OtherSlicesError(
            "Its contours cut across the CT's slices. Give the series on which they were drawn."
        )
    order = [other for other in range(3) if other != axis] + [axis]
    return Grid(tuple(ct.size[i] for i in order), ct.spacing[order], ct.origin, ct.direction[:, order])
