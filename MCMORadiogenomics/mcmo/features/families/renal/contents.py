"""Fluid, fat and calcium inside the tumour.

Each is found where it is beyond doubt, and then given its border half way to the value of the tissue beside
it, where a blurred border really lies. A fixed threshold would move that with the contrast and the slices.
"""

import numpy as np
from scipy import ndimage

from mcmo.base import Bools
from mcmo.features.families.renal.morphology import grown
from mcmo.features.families.renal.patch import EDGE_MM, Patch

_FLUID_BELOW_HU = 20
_FAT_BELOW_HU = -10
_GAS_BELOW_HU = -200
_VOTE_MM = 1.5
_BORDER_MM = 3.0  # from one level to the other
_BLUR_MM = 1.5  # from the limit to half way, at most
_LEAST_STEP_HU = 40  # beside darker tissue, the limit is about half way already
_BRIGHTEST_HU = 120  # half way to a vessel would take in the tissue between

_CALCIUM_HU = (130, 400)  # without contrast, and with it: vessels seldom exceed the latter
_SOFT_TISSUE_HU = (60, 80)  # the brightest without contrast, and the dimmest that shows it was given
_SURROUNDINGS_MM = 5.0
_NOISE_DEVIATIONS = 3
_MOST_NOISE_HU = 40  # what seems to be more is the edges of a tumour too small to be flat anywhere


def fluid_and_fat(patch: Patch) -> tuple[Bools, Bools] | None:
    """The two parts, or None if the tumour is all edge."""
    gas = patch.image < _GAS_BELOW_HU
    trusted = patch.interior & ~patch.grown(gas, EDGE_MM)
    if not trusted.any():
        return None
    fat = _part_below(_FAT_BELOW_HU, patch, trusted)
    # Between fat and tissue, values pass through those of fluid.
    beside_fat = patch.grown(fat, 1.0)
    fluid = _part_below(_FLUID_BELOW_HU, patch, trusted & ~beside_fat)
    return fluid & ~fat & ~gas, fat & ~gas


def _part_below(limit: float, patch: Patch, trusted: Bools) -> Bools:
    """Where most of the neighbourhood is below a limit, which noise and thin layers never are."""
    values = patch.denoised
    below = values < limit
    part = np.zeros_like(below)
    votes = below & trusted
    if not votes.any():
        return part
    box = patch.box_around(votes, 2 * _BORDER_MM)
    values, below = values[box], below[box]
    sure = trusted[box] & (patch.blurred(votes[box].view(np.uint8), _VOTE_MM) > 0.5)
    if not sure.any():
        return part

    # The tumour's edge is darkened by the fat around it, and so counts only where the part runs into it.
    near = grown(sure, patch.spacing, 1.2 * np.maximum(_BORDER_MM, patch.spacing))
    found = sure | (near & below & ~trusted[box] & patch.tumour[box])

    beside = patch.highest_within(patch.blurred(values, 1.0), _BORDER_MM)
    half_way = (np.median(values[sure]) + np.minimum(beside, _BRIGHTEST_HU)) / 2
    in_border = (beside > limit + _LEAST_STEP_HU) & (values < half_way)
    part[box] = found | (in_border & patch.grown(found, _BLUR_MM))
    return part & patch.tumour


def calcified(patch: Patch) -> Bools:
    """What is brighter than contrast could make it in this scan, and lies mostly within the tumour."""
    part = np.zeros_like(patch.tumour)
    if patch.image[patch.tumour].max() <= _CALCIUM_HU[0]:
        return part
    tissue = _soft_tissue_percentile(patch, patch.tumour, 50)
    bright = patch.image > _calcium_threshold(patch, tissue)
    if not (bright & patch.tumour).any():
        return part
    box = patch.box_around(bright & patch.tumour, _SURROUNDINGS_MM)
    values, tumour = patch.image[box], patch.tumour[box]

    # A rib, an artery or a calyx full of contrast may be caught by the outline, but lies mostly outside it.
    pieces, count = ndimage.label(bright[box], np.ones((3, 3, 3)))
    inside = np.bincount(pieces[tumour], minlength=count + 1)
    is_own = 2 * inside >= np.bincount(pieces.ravel())
    sure = bright[box] & is_own[pieces]

    peak = patch.highest_within(np.where(sure, values, -np.inf), EDGE_MM)
    near = ndimage.maximum_filter(sure, 3)
    part[box] = near & tumour & (values > (peak + tissue) / 2)
    return part


def _calcium_threshold(patch: Patch, tissue: float) -> float:
    surroundings = grown(patch.tumour, patch.spacing, _SURROUNDINGS_MM) & ~patch.tumour
    brightest = max(tissue, _soft_tissue_percentile(patch, surroundings, 95))
    threshold = max(np.interp(brightest, _SOFT_TISSUE_HU, _CALCIUM_HU), 2 * tissue)
    deviations = np.abs(patch.image[patch.tumour] - patch.denoised[patch.tumour])
    # The lower quartile of the deviations is 0.32 of the noise, and edges hardly reach it.
    noise = min(np.percentile(deviations, 25) / 0.32, _MOST_NOISE_HU)
    return float(threshold + _NOISE_DEVIATIONS * noise)


def _soft_tissue_percentile(patch: Patch, mask: Bools, percent: float) -> float:
    values = patch.denoised[mask]
    values = values[(values > 0) & (values < _CALCIUM_HU[1])]
    return float(np.percentile(values, percent)) if len(values) else 0.0
