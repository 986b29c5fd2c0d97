"""Refusing an image whose values cannot be Hounsfield units."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mcmo.base.errors import InputError
from mcmo.imaging.volume import Volume

_NARROW = 20  # a CT spans more than this in noise alone
_LARGEST = 32767
_REMEDY = "Give the CT as the scanner made it, in Hounsfield units."


def check_modality(modality: str) -> None:
    if modality and modality != "CT":
        name = {"PT": "PET"}.get(modality, modality if modality.isalpha() and len(modality) < 9 else "other")
        raise InputError(f"Its modality is {name}, not CT. {_REMEDY}")


def check_values(crop: NDArray[Any], tumour: NDArray[Any], volume: Volume) -> tuple[str, ...]:
    """Check the tumour's values and those around it, and return any notes.

    Fat or air beside the tumour settles the matter. Only without them is the rest of the image read.
    """
    if tumour.dtype.kind == "f" and not np.isfinite(tumour).all():
        raise InputError(f"It has NaN or infinite values inside the tumour. {_REMEDY}")
    low, high = _range([crop])
    if low > -_NARROW:
        low, high = _range(slab for _, slab in volume.slabs(slice(0, volume.grid.shape[0])))
    if cause := _why_not_hounsfield(low, high, tumour):
        raise InputError(f"Its values run from {low:g} to {high:g}, which cannot be HU: {cause}. {_REMEDY}")
    return (
        ("The image has no negative values. Check that it is a CT in Hounsfield units.",) if low >= 0 else ()
    )


def _why_not_hounsfield(low: float, high: float, tumour: NDArray[Any]) -> str | None:
    narrow = low > -_NARROW and high < _NARROW
    if narrow and (tumour % 1).any():
        return "it seems to have been normalised"
    if narrow and low >= 0 and (high <= 1 or tumour.min() == tumour.max()):
        return "it seems to be a label map, so the image and the mask may be swapped"
    if low >= 0 and high > _LARGEST:
        return "it seems to be MR or PET, or negative values were stored as unsigned"
    if high > _LARGEST and max(float(tumour.max()), -float(tumour.min())) > _LARGEST:
        return "it seems to be damaged, or not a CT"
    if low < -_LARGEST and tumour.min() < -_LARGEST:
        return "it seems to be damaged, or not a CT"
    if (low, high) == (0, 255):
        return "it seems to have been windowed to 8 bits"
    if low >= 0 and np.median(tumour) > 700:
        return "it seems to be MR or PET, or the rescale intercept of about -1024 was not applied"
    return None


def _range(arrays: Iterable[NDArray[Any]]) -> tuple[float, float]:
    lows, highs = np.array([(np.fmin.reduce(a, axis=None), np.fmax.reduce(a, axis=None)) for a in arrays]).T
    return float(np.fmin.reduce(lows)), float(np.fmax.reduce(highs))
