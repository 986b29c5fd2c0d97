"""One tumour on its CT: what every reader ends in, and all that features are measured from."""

import hashlib
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal, Self

import numpy as np
import SimpleITK as sitk
from numpy.typing import ArrayLike, NDArray

from mcmo.base import Bools
from mcmo.imaging.grid import Box, Grid, occupied_box
from mcmo.imaging.volume import Volume, read_window

ACQUISITION_FIELDS = ("scanner", "kvp", "kernel", "pixel_size_mm", "slice_thickness_mm")
ACQUISITION_PREFIX = "mcmo_"
"""Before each of those fields in an image's metadata."""

_SPARE_VOXELS = 2  # beyond a margin, for a contour that grows or shifts


@dataclass(frozen=True, eq=False)
class Region:
    """A crop of the CT and the tumour's mask, on one grid. Arrays run superior, posterior, left."""

    image: NDArray[Any]
    """Hounsfield units."""
    mask: Bools
    grid: Grid
    segment_name: str | None = None
    notes: tuple[str, ...] = ()
    acquisition: dict[str, str] = field(default_factory=dict)
    """Those of `ACQUISITION_FIELDS` that are known."""
    lesion: int | Literal["all"] = 1
    lesions_ml: tuple[float, ...] = ()
    """The volume of each lesion in the segment, largest first."""
    kidney: Bools | None = None
    """As far as the crop reaches, and without the tumour."""
    no_kidney: str = "The kidney was not read."
    """Why `kidney` is None."""
    carried_mm: tuple[float, ...] | None = None
    """How far left, posterior and superior the outline was moved, if it was drawn on another CT."""
    scan: Volume | None = field(default=None, repr=False)
    """The whole CT, whose voxels are read only when they are asked for."""

    @property
    def scan_grid(self) -> Grid:
        """The whole CT's grid, of which `grid` is a window."""
        return self.scan.grid.to_lps() if self.scan else self.grid

    @property
    def spacing(self) -> tuple[float, ...]:
        """Millimetres along x, y and z: the reverse of the arrays' order."""
        return tuple(self.grid.spacing.tolist())

    @property
    def volume_ml(self) -> float:
        return int(np.count_nonzero(self.mask[self.box])) * self.grid.voxel_mm3 / 1000

    @cached_property
    def box(self) -> Box:
        """The tumour's bounding box in the arrays."""
        box = occupied_box(self.mask)
        assert box is not None, "a region is never empty"
        return box

    def cropped(self, margin_mm: float, margin_voxels: int = 0) -> Self:
        """A view with no more of the CT around the tumour than this."""
        window = window_around(self.grid.crop(self.box), self.grid, margin_mm, margin_voxels)
        box = self.grid.box_of(window)
        kidney = None if self.kidney is None else self.kidney[box]
        return replace(self, image=self.image[box], mask=self.mask[box], kidney=kidney, grid=window)

    def read_scan(self, box: Box) -> NDArray[Any]:
        """The CT in any box of `scan_grid`. It is read again only if the crop does not hold it."""
        window = self.scan_grid.crop(box)
        held = self.image[self.grid.overlap(window)[0]]
        return held if held.shape == window.shape or self.scan is None else read_window(self.scan, window)

    def contour_hash(self) -> str:
        """A SHA-256 of the tumour's voxels and their place, whatever file or margin they came with."""
        tight = self.grid.crop(self.box)
        place = np.vstack([tight.size, tight.origin * 10, tight.steps * 1000])
        digest = hashlib.sha256(np.rint(place.round(2)).astype("<i8").tobytes())
        digest.update(np.packbits(self.mask[self.box]).tobytes())
        return digest.hexdigest()

    def to_sitk(self) -> tuple[sitk.Image, sitk.Image]:
        """The image, and the mask as zeros and ones."""
        return self.grid.to_sitk(self.image), self.grid.to_sitk(self.mask)


def window_around(tumour: Grid, ct: Grid, margin_mm: ArrayLike, margin_voxels: int = 0) -> Grid:
    """A tumour's box and a margin, as far as the CT reaches."""
    first = np.rint(ct.indices(tumour.origin))
    margin = np.ceil(np.divide(margin_mm, ct.spacing)) + margin_voxels + _SPARE_VOXELS
    start = np.maximum(first - margin, 0)
    return ct.window(start, np.minimum(first + tumour.size + margin, ct.size) - start)
