"""Drawing a segment on a CT, none of whose voxels is read yet."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from mcmo.base import InputError
from mcmo.imaging.geometries import settle_geometry
from mcmo.imaging.grid import Grid
from mcmo.imaging.lesions import (
    check_filled,
    check_measurable,
)
from mcmo.imaging.placement import onto_lattice, spread_over, tight
from mcmo.imaging.refusals import OtherSlicesError
from mcmo.imaging.restacking import Restacking, covers
from mcmo.imaging.segments import Mask, Segment
from mcmo.imaging.volume import Volume


class Fit:
    """The regular grid that a CT has at a segment, whatever its header or slices are like."""

    def __init__(self, stored: Volume, segment: Mask) -> None:
        self._stored = stored
        self._ct, segment = settle_geometry(stored, segment)
        self.restacking = Restacking(self._ct, segment)
        self.lattice = self.restacking.grid.to_lps()
        self.segment = self.restacking.in_patient(segment)

    def organ(self, mask: Mask | None) -> Mask | None:
        """Another segment on the lattice, less the tumours that its outline may include."""
        if mask is None:
            return None
        ct, mask = settle_geometry(self._stored, mask)
        mask = self.restacking.in_patient(replace(mask, grid=mask.grid.moved(ct.grid, self._ct.grid)))
        organ, tumours = onto_lattice(mask, self.lattice), onto_lattice(self.segment, self.lattice)
        if organ is None or tumours is None:
            return organ
        return tight(replace(organ, voxels=organ.voxels & ~spread_over(tumours, organ.grid)))


def check_outline(segment: Segment) -> None:
    """Refuse a segment that could be measured on no CT. One that passes may still not fit its own."""
    any_ct = Volume(Grid((1, 1, 1), np.array([0.7, 0.7, 1.0]), np.zeros(3), np.eye(3)), lambda _: ())
    with suppress(OtherSlicesError):
        drawn = draw(segment, any_ct)
        check_measurable(drawn.voxels)
        if np.count_nonzero(drawn.voxels.any(axis=(1, 2))) > 2:  # two may be neighbours on their own CT
            check_filled(drawn.voxels)


def draw(segment: Segment, ct: Volume) -> Mask:
    mask = tight(segment.draw(ct))
    if mask is None:
        raise InputError(
            f"The segment is empty: {segment.describe()} has no outline. Choose another, or outline the "
            "tumour and save it again."
        )
    return mask


def reaches(segment: Segment, ct: Volume) -> bool:
    try:
        return covers(ct, draw(segment, ct))
    except InputError:
        return False
