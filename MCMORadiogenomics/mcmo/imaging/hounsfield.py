"""Refusing an image whose values cannot be Hounsfield units."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mcmo.base import InputError
from mcmo.imaging.volume import Volume

_NARROW = 20  # a CT spans more than this in noise alone
_BONE = 700
_BODY_MM = 200  # no scan this wide shows bone but neither fat nor air
_LARGEST = 32767
_REMEDY = "Give the CT as the scanner made it, in Hounsfield units."


def check_modality(modality: str) -> None:
    if modality and modality != "CT":
        name = {"PT": "PET"}.get(modality, modality if modality.isalpha() and len(modality) < 9 else "other")
        raise InputError(f"Its modality is {name}, not CT. {_REMEDY}")


def check_values(crop: NDArray[Any], tumour: NDArray[Any], volume: Volume) -> tuple[str, ...]:
    """Check the tumour's values and those around it, and return any notes.

    Any fat or air settles the matter, so the rest of the image is read only until some is found.
    """
    if tumour.dtype.kind == "f" and not np.isfinite(tumour).all():
        raise InputError(f"It has NaN or infinite values inside the tumour. {_REMEDY}")
    low, high = np.inf, -np.inf
    for part in _parts(crop, volume):
        low = np.fmin(low, float(np.fmin.reduce(part, axis=None)))
        high = np.fmax(high, float(np.fmax.reduce(part, axis=None)))
        if low <= -_NARROW:
            break
    lps = volume.grid.to_lps()
    whole_body = min((lps.size * lps.spacing)[:2]) > _BODY_MM
    cause = _why_not_hounsfield(low, high, tumour, whole_body)
    if cause:
        raise InputError(f"Its values run from {low:g} to {high:g}, which cannot be HU: {cause}. {_REMEDY}")
    return ("The image has no negative values. Check that it is a CT in HU.",) if low >= 0 else ()


def _parts(crop: NDArray[Any], volume: Volume) -> Iterator[NDArray[Any]]:
    yield crop
    for _, slab in volume.slabs(slice(0, volume.grid.shape[0])):
        yield from slab


def _why_not_hounsfield(low: float, high: float, tumour: NDArray[Any], whole_body: bool) -> str | None:
    least, most = float(tumour.min()), float(tumour.max())
    narrow = low > -_NARROW and high < _NARROW
    if narrow and (tumour % 1).any():
        return "it seems to have been normalised"
    if narrow and low >= 0 and (high <= 1 or least == most):
        return "it seems to be a label map, so the image and the mask may be swapped"
    if low >= 0 and high > _LARGEST:
        return "it seems to be MR or PET, or negative values were stored as unsigned"
    if max(most, -least) > _LARGEST:
        return "it seems to be damaged, or not a CT"
    if (low, high) == (0, 255):
        return "it seems to have been windowed to 8 bits"
    if low >= 0 and (np.median(tumour) > _BONE or (whole_body and high > _BONE)):
        return "it seems to be MR or PET, or the rescale intercept of about -1024 was not applied"
    return None
