"""A box of pyradiomics' resampled grid, with the values that resampling the whole CT would give it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import SimpleITK as sitk

from mcmo.base import Bools, Floats
from mcmo.features.extractor.boxes import Voxels, box_between, overlap, padded, starts, stops
from mcmo.features.extractor.steps import INTERPOLATOR_REACH
from mcmo.imaging import Box, Grid

_LAST_BIT_REACH = 36  # voxels, beyond which a cubic B-spline changes no bit of a result
_ROUNDING = 1e-9


@dataclass(frozen=True, eq=False)
class Regrid:
    """Both grids start at the CT's first corner. As in pyradiomics, vectors run x, y, z."""

    old: Grid
    spacing: Floats
    around: Box
    """The tumour's box, in old voxels."""
    padding: int
    """In new voxels."""

    @cached_property
    def new(self) -> Grid:
        size = tuple(map(int, np.ceil(self.old.size * self._ratio)))
        return Grid(size, self.spacing, self.old.points(self._in_old(np.zeros(3))), self.old.direction)

    @cached_property
    def extent(self) -> Box:
        """The new voxels that pyradiomics makes."""
        first = np.floor((np.array(starts(self.around)) - 0.5) * self._ratio[::-1] - self.padding)
        last = np.ceil((np.array(stops(self.around)) - 0.5) * self._ratio[::-1] + self.padding)
        return box_between(first.clip(0), np.minimum(last + 1, self.new.shape))

    def mask(self, voxels: Bools) -> Bools:
        return self._by_itk(voxels.view(np.uint8), self.around, sitk.sitkNearestNeighbor).view(bool)

    def image(self, read: Callable[[Box], Voxels], interpolator: int) -> Voxels:
        window = self._window(INTERPOLATOR_REACH)
        if interpolator == sitk.sitkBSpline:
            voxels = read(window)
            values = self._by_splines(voxels, window)
            if not (np.abs(values - np.rint(values)) < _ROUNDING).any():
                return _as_type(values, voxels.dtype)
            window = self._window(_LAST_BIT_REACH)  # 120 or 119.999...: only ITK can say which it gives
        return self._by_itk(read(window), window, interpolator)

    @property
    def _ratio(self) -> Floats:
        return self.old.spacing / self.spacing

    @property
    def _first(self) -> Floats:
        return self._in_old(np.array(starts(self.extent)[::-1]))

    def _in_old(self, index: Voxels) -> Floats:
        """Where the centre of a new voxel lies among the old ones."""
        return 0.5 * (self.spacing - self.old.spacing) / self.old.spacing + index / self._ratio

    def _window(self, reach: int) -> Box:
        last = self._in_old(np.array(stops(self.extent)[::-1]) - 1)
        reached = box_between(np.floor(self._first)[::-1], np.ceil(last)[::-1] + 1)
        return overlap(padded(reached, reach), box_between((0, 0, 0), self.old.shape))

    def _by_itk(self, voxels: Voxels, box: Box, interpolator: int) -> Voxels:
        # New centres often fall on old ones or midway between, where rounding decides. It decides as it does
        # for pyradiomics only in an image that starts where the whole CT does.
        from_corner = self.old.to_sitk(np.pad(voxels, [(start, 0) for start in starts(box)]))
        origin = from_corner.TransformContinuousIndexToPhysicalPoint(self._first.tolist())
        size = self.new.crop(self.extent).size
        return _resample(from_corner, size, origin, self.spacing.tolist(), interpolator)

    def _by_splines(self, voxels: Voxels, box: Box) -> Floats:
        """One axis at a time, which is many times quicker than ITK's 64 weights for each voxel."""
        values = voxels.astype(float)
        for old, new, first, ratio in zip(
            box, self.extent, self._first[::-1], self._ratio[::-1], strict=True
        ):
            # ITK's answer for rows that hold a single 1 is what each old voxel gives to each new one.
            ones = sitk.GetImageFromArray(np.eye(old.stop - old.start))
            size = new.stop - new.start, old.stop - old.start
            weights = _resample(ones, size, (first - old.start, 0), (1 / ratio, 1), sitk.sitkBSpline)
            values = np.tensordot(values, weights, axes=(0, 0))  # the new axis comes last
        return values


def _as_type(values: Floats, dtype: np.dtype) -> Voxels:
    """Like ITK, drop the fraction."""
    if dtype.kind != "f":
        values = values.clip(np.iinfo(dtype).min, np.iinfo(dtype).max)
    return values.astype(dtype)


def _resample(
    image: sitk.Image,
    size: Sequence[int],
    origin: Sequence[float],
    spacing: Sequence[float],
    interpolator: int,
) -> Voxels:
    resampler = sitk.ResampleImageFilter()
    resampler.SetReferenceImage(image)
    resampler.SetSize(size)
    resampler.SetOutputOrigin(origin)
    resampler.SetOutputSpacing(spacing)
    resampler.SetInterpolator(interpolator)
    return sitk.GetArrayFromImage(resampler.Execute(image))
