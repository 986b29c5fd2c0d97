"""Array types, from which stored records take their element types, and missing values."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

# Not NDArray, which from numpy 2.5 on is an alias whose origin is no longer np.ndarray.
Floats = np.ndarray[tuple[Any, ...], np.dtype[np.float64]]
Ints = np.ndarray[tuple[Any, ...], np.dtype[np.int64]]
Bools = np.ndarray[tuple[Any, ...], np.dtype[np.bool_]]


def finite_or_nan(values: Floats) -> Floats:
    return np.where(np.isfinite(values), values, np.nan)


def varying(values: Floats) -> Bools:
    """Which columns hold at least two different finite values."""
    known = finite_or_nan(values)
    return np.asarray(np.fmax.reduce(known) > np.fmin.reduce(known))


def numbered(names: ArrayLike) -> Ints:
    return np.unique(names, return_inverse=True)[1].astype(np.int64)


def json_numbers(figures: dict[str, Any]) -> dict[str, Any]:
    """JSON has no NaN or infinity, so results give null for them."""
    undefined = [
        name for name, value in figures.items() if isinstance(value, float) and not np.isfinite(value)
    ]
    return figures | dict.fromkeys(undefined)
