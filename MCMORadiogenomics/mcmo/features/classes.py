"""pyradiomics' feature classes, without the work that each of them repeats."""

import logging
import warnings
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np
import SimpleITK as sitk
from numpy.typing import NDArray
from radiomics import cMatrices, getFeatureClasses

from mcmo.base import Bools, Ints
from mcmo.features.mesh import area_and_volume, mesh_diameters
from mcmo.features.sizes import principal_variances
from mcmo.imaging import Grid

logging.getLogger(__name__).disabled = True  # pyradiomics logs under the module of the subclasses below


_BY_DISTANCE = ("glcm", "gldm", "ngtdm")


class _Voxels(NamedTuple):
    image: NDArray[Any]
    mask: Bools
    levels: NDArray[Any]


class GreyLevels:
    """The voxels of a mask, binned once for all the classes.

    Args:
        values: Those within the mask, in the array's order.
        levels: The grey level of each, from 1.
        spacing: Along x, y and z.
    """

    def __init__(
        self, values: NDArray[Any], levels: NDArray[Any], mask: Bools, spacing: Sequence[float] = (1, 1, 1)
    ) -> None:
        self._values, self._levels, self._mask, self._spacing = values, levels, mask, spacing
        self._present = np.flatnonzero(np.bincount(levels))

    def features(
        self, group: str, names: Iterable[str] | None, setting: Mapping[str, Any]
    ) -> dict[str, float]:
        """The named features of one class, or all of them."""
        setting = dict(setting)
        if group == "firstorder":  # it ignores where voxels lie, and its percentiles are quickest once sorted
            voxels = _Voxels(np.sort(self._values), np.ones(len(self._values), bool), self._levels)
        elif group in _BY_DISTANCE and setting.get("weightingNorm") is None:
            voxels, setting["distances"] = self._in_a_row(setting)
            setting["force2D"] = False
        else:
            levels = self._in_place(padding=0)
            voxels = _Voxels(levels, levels > 0, levels)
        stand_in = sitk.Image(1, 1, 1, sitk.sitkUInt8)  # of which the class reads only the spacing
        stand_in.SetSpacing(self._spacing)
        feature_class = _subclass(group)(stand_in, stand_in, **setting, voxels=voxels, present=self._present)
        return _execute(feature_class, names)

    def _in_place(self, padding: int) -> NDArray[Any]:
        depth, height, width = self._mask.shape
        levels = np.zeros((depth, height + padding, width + padding), np.intc)
        levels[:, :height, :width][self._mask] = self._levels
        return levels

    def _in_a_row(self, setting: Mapping[str, Any]) -> tuple[_Voxels, Ints]:
        """The image as one row, along which each direction is a distance.

        pyradiomics checks each neighbour against each axis, so it counts the same matrix twice as fast.
        """
        distances = np.array(setting.get("distances", [1]))
        plane = setting.get("force2D", False), setting.get("force2Ddimension", 0)
        directions = cMatrices.generate_angles(np.array(self._mask.shape), distances, False, *plane)
        levels = self._in_place(padding=distances.max())
        row = levels.ravel()
        return _Voxels(row, row > 0, row), directions @ levels.strides // levels.itemsize


def shape_features(mask: Bools, grid: Grid, names: Iterable[str] | None) -> dict[str, float]:
    """Of a mask within its bounding box."""
    image = grid.to_sitk(mask)
    return _execute(_subclass("shape")(image, image), names)


class _Binned:
    """pyradiomics' own binning walks over the voxels in Python, once in each class."""

    settings: dict[str, Any]
    coefficients: dict[str, Any]

    def _initSegmentBasedCalculation(self) -> None:
        self.imageArray, self.maskArray, _ = self.settings["voxels"]

    def _applyBinning(self, _image: NDArray[Any]) -> Any:
        present = self.settings["present"]
        self.coefficients.update(grayLevels=present, Ng=int(present[-1]))
        return self.settings["voxels"].levels


class _Meshed:
    """pyradiomics' own shape class measures every pair of the mesh's vertices."""

    imageArray: NDArray[Any]
    inputImage: sitk.Image

    def _initSegmentBasedCalculation(self) -> None:
        self.maskArray = self.imageArray.view(bool)
        self.pixelSpacing = np.array(self.inputImage.GetSpacing()[::-1])
        self.labelledVoxelCoordinates = (np.flatnonzero(self.maskArray),)  # they are only counted
        self.SurfaceArea, self.Volume = area_and_volume(self.maskArray, tuple(self.pixelSpacing))
        self.diameters = mesh_diameters(self.maskArray, self.pixelSpacing)
        self.eigenValues = principal_variances(self.maskArray, self.pixelSpacing)


@cache
def _subclass(group: str) -> type:
    base = getFeatureClasses()[group]
    members = {"__module__": __name__, "getFeatureNames": staticmethod(cache(base.getFeatureNames))}
    return type(base.__name__, (_Meshed if group == "shape" else _Binned, base), members)


def _execute(feature_class: Any, names: Iterable[str] | None) -> dict[str, float]:
    for name in names or ():
        feature_class.enableFeatureByName(name)
    with warnings.catch_warnings(action="ignore"):
        computed = feature_class.execute()
    return {name: float(np.real(value)) for name, value in computed.items()}
