"""Features of the grey-level co-occurrence matrix, computed by pyradiomics."""

import numpy as np

from mcmo.base import Bools, Floats, InputError
from mcmo.features.family import Feature

MAX_LEVELS = 64

IN_PYRADIOMICS = {
    "texture_autocorrelation": "Autocorrelation",
    "texture_contrast": "Contrast",
    "texture_correlation": "Correlation",
    "texture_cluster_prominence": "ClusterProminence",
    "texture_cluster_shade": "ClusterShade",
    "texture_dissimilarity": "DifferenceAverage",
    "texture_energy": "JointEnergy",
    "texture_entropy": "JointEntropy",
    "texture_homogeneity": "Idm",
    "texture_maximum_probability": "MaximumProbability",
    "texture_variance": "SumSquares",
    "texture_sum_average": "SumAverage",
    "texture_sum_variance": "ClusterTendency",
    "texture_sum_entropy": "SumEntropy",
    "texture_difference_variance": "DifferenceVariance",
    "texture_difference_entropy": "DifferenceEntropy",
    "texture_information_correlation_1": "Imc1",
    "texture_information_correlation_2": "Imc2",
    "texture_inverse_difference": "Id",
    "texture_inverse_difference_normalized": "Idn",
    "texture_inverse_difference_moment_normalized": "Idmn",
}
"""Each feature's name in pyradiomics' GLCM class."""

TEXTURE = tuple(Feature(name, name.replace("_", " ").capitalize(), "texture") for name in IN_PYRADIOMICS)


def texture_features(
    values: Floats, mask: Bools, bin_width: float, part: str = "tumour"
) -> tuple[dict[str, float], tuple[str, ...]]:
    """Features and notes, from the values of a mask's voxels. Bin edges are multiples of the width."""
    from mcmo.features.classes import GreyLevels

    bins = np.floor(values / bin_width)
    bins -= bins.min() - 1
    notes: tuple[str, ...] = ()
    if bins.max() > MAX_LEVELS:
        span = bins.max()
        bins -= _first_kept_level(bins) - 1
        merged = np.mean((bins < 1) | (bins > MAX_LEVELS))
        notes = (
            f"The {part} spans {span:.0f} grey levels. Texture uses the {MAX_LEVELS} that hold most of it; "
            f"{merged:.2%} of its voxels lie outside them, and were merged into the nearest.",
        )
        bins = bins.clip(1, MAX_LEVELS)
    computed = GreyLevels(values, bins.astype(np.intp), mask).features("glcm", IN_PYRADIOMICS.values(), {})
    if np.isnan(computed["Contrast"]):
        raise InputError("No two voxels of the segment touch, so it has no texture. Check its outline.")
    # Imc2 is the root of a difference that rounding can leave just below zero.
    ordered = np.nan_to_num([computed[name] for name in IN_PYRADIOMICS.values()])
    return dict(zip(IN_PYRADIOMICS, ordered.tolist(), strict=True)), notes


def _first_kept_level(bins: Floats) -> float:
    """Where the levels that hold most voxels start. It is an occupied one, so that gas shifts no other."""
    levels, counts = np.unique(bins, return_counts=True)
    below = np.concatenate([[0], counts.cumsum()])
    held = below[np.searchsorted(levels, levels + MAX_LEVELS)] - below[:-1]
    return float(levels[held.argmax()])
