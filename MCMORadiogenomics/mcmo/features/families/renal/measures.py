"""The renal measures of a region, and the parts of the tumour behind them."""

from dataclasses import replace

import numpy as np

from mcmo.base import Bools
from mcmo.features.families.renal import FAMILY
from mcmo.features.families.renal.contents import calcified, fluid_and_fat
from mcmo.features.families.renal.edge import edge_width
from mcmo.features.families.renal.kidney import NEARBY_MM, Kidney
from mcmo.features.families.renal.morphology import row_ends
from mcmo.features.families.renal.patch import Patch
from mcmo.features.families.rim import rim_mask
from mcmo.features.family import Features, Shared
from mcmo.imaging import Region

_DIRECTIONS = 120  # the longest of so many widths is within 0.01% of the diameter


def renal_features(region: Region, shared: Shared) -> Features:
    drawn = shared.once("renal patch", lambda: Patch(shared.drawn, NEARBY_MM))
    patch = drawn if region is shared.drawn else _nudged(drawn, region)
    values = dict.fromkeys(FAMILY.names, np.nan)
    notes = []
    values["renal_axial_diameter"] = axial_diameter(region)
    values["renal_calcified_volume"] = np.count_nonzero(calcified(patch)) * patch.voxel_mm3

    contents = fluid_and_fat(patch)
    if contents is None:
        notes.append("The fluid and fat shares are missing: on these slices, the tumour is all edge.")
    else:
        values["renal_fluid_share"], values["renal_fat_share"] = (_share(part, patch) for part in contents)

    values["renal_edge_width"] = edge_width(patch)
    if np.isnan(values["renal_edge_width"]):
        notes.append(
            "The edge's width is missing: the CT shows no step between the tumour and its surroundings."
        )

    kidney = shared.once("renal kidney", lambda: _kidney_of(drawn))
    if kidney is None:
        reason = region.no_kidney if region.kidney is None else "Too little kidney lies beside the tumour."
        notes.append(f"The exophytic share, contact area and ratio to the kidney are missing. {reason}")
    else:
        values["renal_exophytic_share"] = _share(kidney.exophytic(patch), patch)
        values["renal_contact_area"] = kidney.contact_area(patch)
        values["renal_kidney_ratio"] = kidney.attenuation_ratio(patch)
        if np.isnan(values["renal_kidney_ratio"]):
            notes.append("The ratio to the kidney is missing: its segment holds no tissue near the tumour.")
    return Features(values, notes)


def tumour_parts(region: Region) -> dict[str, Bools]:
    """What the renal and rim measures count, by title, on the region's grid. A part may be empty.

    Those that cannot be measured are left out. The region needs the margin of the renal family.
    """
    patch = Patch(region, NEARBY_MM)
    parts = {}
    contents = fluid_and_fat(patch)
    if contents is not None:
        parts["Fluid"], parts["Fat"] = contents
    parts["Calcified"] = calcified(patch)
    kidney = _kidney_of(patch)
    if kidney is not None:
        parts["Exophytic"] = kidney.exophytic(patch)
    return {title: patch.on_region(part) for title, part in parts.items()} | {"Rim": rim_mask(region)}


def axial_diameter(region: Region) -> float:
    """The longest distance between the centres of two of the tumour's voxels in one slice."""
    first, last = row_ends(region.mask[region.box])
    angles = np.linspace(0, np.pi, _DIRECTIONS, endpoint=False)
    directions = np.array([np.sin(angles) * region.spacing[1], np.cos(angles) * region.spacing[0]])
    longest = 0.0
    for z in np.unique(first[:, 0]):
        in_slice = first[:, 0] == z
        ends = np.concatenate([first[in_slice, 1:], last[in_slice, 1:]], dtype=float)
        longest = max(longest, np.ptp(ends @ directions, axis=0).max())
    return longest


def _nudged(drawn: Patch, region: Region) -> Patch:
    mask = np.zeros_like(drawn.region.mask)
    mask[drawn.region.grid.box_of(region.grid)] = region.mask
    return Patch(replace(drawn.region, mask=mask), NEARBY_MM, drawn)


def _share(part: Bools, patch: Patch) -> float:
    return np.count_nonzero(part) / np.count_nonzero(patch.tumour)


def _kidney_of(patch: Patch) -> Kidney | None:
    if patch.region.kidney is None:
        return None
    kidney = Kidney(patch, patch.region.kidney)
    return kidney if kidney.mask.any() else None
