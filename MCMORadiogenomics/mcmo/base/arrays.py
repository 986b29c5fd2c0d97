"""Array types, from which stored records take their element types, and missing values."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]


def finite_or_nan(values: Floats) -> Floats:
    return np.where(np.isfinite(values), values, np.nan)


def varying(values: Floats) -> Bools:
    """Which columns hold at least two different finite values."""
    known = finite_or_nan(values)
    return np.asarray(np.fmax.reduce(known) > np.fmin.reduce(known))


def numbered(names: ArrayLike) -> Ints:
    return np.unique(names, return_inverse=True)[1].astype(np.int64)
