"""Statistics of the Hounsfield units inside a region."""

import math

import numpy as np

from mcmo.base import Floats
from mcmo.features.family import Feature

INTENSITY = (
    Feature("intensity_minimum", "Lowest attenuation", "intensity", "HU"),
    Feature("intensity_maximum", "Highest attenuation", "intensity", "HU"),
    Feature("intensity_mean", "Mean attenuation", "intensity", "HU"),
    Feature("intensity_median", "Median attenuation", "intensity", "HU"),
    Feature("intensity_sum", "Sum of attenuation", "intensity", "HU"),
    Feature("intensity_variance", "Variance of attenuation", "intensity", "HU²"),
    Feature("intensity_standard_deviation", "Standard deviation of attenuation", "intensity", "HU"),
    Feature("intensity_skewness", "Skewness of attenuation", "intensity"),
    Feature("intensity_kurtosis", "Kurtosis of attenuation", "intensity"),
)


def intensity_features(values: Floats) -> dict[str, float]:
    """Population moments. A uniform tumour has a skewness and kurtosis of 0, as in pyradiomics."""
    minimum, maximum, total = values.min(), values.max(), values.sum()
    mean = total / len(values) if minimum < maximum else minimum
    deviations = values - mean
    squares = deviations * deviations
    variance = squares.mean()
    third = np.einsum("i,i", squares, deviations) / len(values)
    fourth = np.einsum("i,i", squares, squares) / len(values)
    return {
        "intensity_minimum": minimum,
        "intensity_maximum": maximum,
        "intensity_mean": mean,
        "intensity_median": _median(values),
        "intensity_sum": total,
        "intensity_variance": variance,
        "intensity_standard_deviation": math.sqrt(variance),
        "intensity_skewness": third / variance**1.5 if variance else 0.0,
        "intensity_kurtosis": fourth / variance**2 if variance else 0.0,
    }


def _median(values: Floats) -> float:
    """numpy's own selects several places at once, which takes five times as long as one."""
    middle = len(values) // 2
    parted = np.partition(values, middle)
    return float(parted[middle] + parted[: len(values) - middle].max()) / 2
