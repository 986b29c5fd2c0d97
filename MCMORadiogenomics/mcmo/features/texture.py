"""Features of the grey-level co-occurrence matrix, computed by pyradiomics."""

import logging
import warnings
from functools import cache
from typing import Any

import numpy as np
import SimpleITK as sitk
from numpy.typing import NDArray
from radiomics.glcm import RadiomicsGLCM

from mcmo.base import Bools, Floats, InputError
from mcmo.features.names import TEXTURE

MAX_LEVELS = 64

logging.getLogger(__name__).disabled = True  # pyradiomics logs under the module of the subclass below


class _BinnedGLCM(RadiomicsGLCM):
    """Takes an image of grey levels. pyradiomics' own binning walks over the voxels in Python."""

    getFeatureNames = staticmethod(cache(RadiomicsGLCM.getFeatureNames))

    def _applyBinning(self, matrix: NDArray[Any]) -> NDArray[Any]:
        levels = np.flatnonzero(np.bincount(matrix[self.maskArray]))
        self.coefficients.update(grayLevels=levels, Ng=int(levels[-1]))
        return matrix


def texture_features(
    values: Floats, mask: Bools, bin_width: float
) -> tuple[dict[str, float], tuple[str, ...]]:
    """Features and notes, from the values of a mask's voxels. Bin edges are multiples of the width."""
    bins = np.floor(values / bin_width)
    bins -= bins.min() - 1
    notes: tuple[str, ...] = ()
    if bins.max() > MAX_LEVELS:
        notes = (
            f"The tumour spans {bins.max():.0f} grey levels; {np.mean(bins > MAX_LEVELS):.2%} of its voxels "
            f"lie above level {MAX_LEVELS}, and were merged into it.",
        )
    levels = np.zeros(mask.shape, np.uint8)
    levels[mask] = np.minimum(bins, MAX_LEVELS)
    with warnings.catch_warnings(action="ignore"):
        glcm = _BinnedGLCM(sitk.GetImageFromArray(levels), sitk.GetImageFromArray(mask.view(np.uint8)))
        for name in TEXTURE.values():
            glcm.enableFeatureByName(name)
        computed = glcm.execute()
    if np.isnan(computed["Contrast"]):
        raise InputError("No two voxels of the segment touch, so it has no texture. Check its outline.")
    # Imc2 is the root of a difference that rounding can leave just below zero.
    ordered = np.nan_to_num([computed[name] for name in TEXTURE.values()])
    return dict(zip(TEXTURE, ordered.tolist(), strict=True)), notes
