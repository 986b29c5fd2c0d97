"""pyradiomics' feature classes, given an image that is already in grey levels."""

import logging
import warnings
from collections.abc import Iterable
from functools import cache
from typing import Any

import numpy as np
import SimpleITK as sitk
from numpy.typing import NDArray
from radiomics.glcm import RadiomicsGLCM

from mcmo.base import Bools

logging.getLogger(__name__).disabled = True  # pyradiomics logs under the module of the subclass below


class _BinnedGLCM(RadiomicsGLCM):
    """pyradiomics' own binning walks over the voxels in Python."""

    getFeatureNames = staticmethod(cache(RadiomicsGLCM.getFeatureNames))

    def _applyBinning(self, matrix: NDArray[Any]) -> NDArray[Any]:
        levels = np.flatnonzero(np.bincount(matrix[self.maskArray]))
        self.coefficients.update(grayLevels=levels, Ng=int(levels[-1]))
        return matrix


def glcm_features(levels: NDArray[Any], mask: Bools, names: Iterable[str]) -> dict[str, float]:
    with warnings.catch_warnings(action="ignore"):
        glcm = _BinnedGLCM(sitk.GetImageFromArray(levels), sitk.GetImageFromArray(mask.view(np.uint8)))
        for name in names:
            glcm.enableFeatureByName(name)
        return dict(glcm.execute())
