"""Refusing an image whose values cannot be Hounsfield units."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mcmo.base import Bools, InputError
from mcmo.imaging.grid import Box
from mcmo.imaging.volume import Volume

_NARROW = 20  # a CT spans more than this in noise alone
_BONE = 700
_BRIGHTEST_TISSUE = 300  # an enhancing tumour
_SOFT_TISSUE = 100  # lung that is offset by 1024 reads higher
_AIR = -1050  # with room for noise
_LUNG = -700
_SAMPLE = 2000
_BODY_MM = 200  # no scan this wide shows bone but neither fat nor air
_LARGEST = 32767
_REMEDY = "Give the CT as the scanner made it, in Hounsfield units."


def check_modality(modality: str) -> None:
    if modality and modality != "CT":
        name = {"PT": "PET"}.get(modality, modality if modality.isalpha() and len(modality) < 9 else "other")
        raise InputError(f"Its modality is {name}, not CT. {_REMEDY}")


def check_values(crop: NDArray[Any], mask: Bools, box: Box, volume: Volume) -> tuple[str, ...]:
    """Check the values of the tumour, which lies within `box`, and those around it. Returns any notes.

    Any fat or air settles the matter, so the rest of the image is read only until some is found. Where
    the tumour and its surroundings look wrong, padding does not pass for those.
    """
    tumour = crop[box][mask[box]]
    if tumour.dtype.kind == "f" and not np.isfinite(tumour).all():
        raise InputError(f"It has NaN or infinite values inside the tumour. {_REMEDY}")
    level = _quartiles(tumour)[1]
    beside = _surroundings(crop, mask, box)
    unpadded = beside[beside > beside.min()]
    darker, around, brighter = _quartiles(unpadded if len(unpadded) > len(beside) / 20 else beside)
    too_bright = level > _BRIGHTEST_TISSUE and not _AIR < _quartiles(beside)[1] < _SOFT_TISSUE
    too_flat = max(abs(level), abs(darker), abs(brighter)) < _NARROW and (tumour % 1).any()
    low, high = np.inf, -np.inf
    for part in _parts(crop, volume):
        least = float(np.fmin.reduce(part, axis=None))
        if (too_bright or too_flat) and least < 0 and not _shows_fat_or_air(part):
            least = 0
        low, high = np.fmin(low, least), np.fmax(high, float(np.fmax.reduce(part, axis=None)))
        if low <= -_NARROW:
            break
    lps = volume.grid.to_lps()
    whole_body = min((lps.size * lps.spacing)[:2]) > _BODY_MM
    cause = _why_not_hounsfield(low, high, tumour, whole_body)
    if cause:
        raise InputError(f"Its values run from {low:g} to {high:g}, which cannot be HU: {cause}. {_REMEDY}")
    if (too_bright and low >= 0) or min(level, around) > _BONE or (level < _LUNG and darker < _AIR):
        raise InputError(
            f"It reads {level:g} in the tumour and {around:g} around it, which cannot be HU: the rescale "
            f"intercept of about -1024 seems {'not applied' if level > 0 else 'applied twice'}. {_REMEDY}"
        )
    return ("The image shows neither fat nor air. Check that it is a CT in HU.",) if low >= 0 else ()


def _quartiles(values: NDArray[Any]) -> list[float]:
    """Of an even sample."""
    sample = np.sort(np.nan_to_num(values[:: 1 + len(values) // _SAMPLE]))
    return [float(sample[len(sample) * quarter // 4]) for quarter in (1, 2, 3)]


def _surroundings(crop: NDArray[Any], mask: Bools, box: Box) -> NDArray[Any]:
    """A sample of a box two voxels wider than the tumour's, which every crop holds."""
    wider = tuple(
        slice(max(part.start - 2, 0), part.stop + 2, 1 + (part.stop - part.start) // 16) for part in box
    )
    outside = crop[wider][~mask[wider]]
    return np.nan_to_num(outside if len(outside) else crop[wider].ravel())


def _shows_fat_or_air(part: NDArray[Any]) -> bool:
    """Padding is a value or two, and a thin rim once it is resampled. Fat and air are spread by noise."""
    _, counts = np.unique(part[part <= -_NARROW], return_counts=True)
    return bool(counts[counts < counts.sum() / 10].sum() > part.size / 50)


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
