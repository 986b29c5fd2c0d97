"""Statistics of the Hounsfield units inside the tumour."""

import math

import numpy as np

from mcmo.base import Floats


def intensity_features(values: Floats) -> dict[str, float]:
    """Population moments. A uniform tumour has a skewness and kurtosis of 0, as in pyradiomics."""
    minimum, maximum, total = values.min(), values.max(), values.sum()
    mean = total / len(values) if minimum < maximum else minimum
    deviations = values - mean
    squares = deviations * deviations
    variance = squares.mean()
    third, fourth = (np.einsum("i,i", squares, other) / len(values) for other in (deviations, squares))
    return {
        "minimum": minimum,
        "maximum": maximum,
        "mean": mean,
        "median": float(np.median(values)),
        "sum": total,
        "variance": variance,
        "standard_deviation": math.sqrt(variance),
        "skewness": third / variance**1.5 if variance else 0.0,
        "kurtosis": fourth / variance**2 if variance else 0.0,
    }
