"""Choosing among sform, qform and pixdim, where a NIfTI header contradicts itself."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import product

import numpy as np

from mcmo.base import InputError
from mcmo.imaging.grid import SAME_PLACE, Grid
from mcmo.imaging.placement import check_header_kept
from mcmo.imaging.segments import Mask
from mcmo.imaging.volume import Geometry, Volume

_HARMLESS = 0.5  # of a voxel; a quaternion in single precision can be that far off at an image's far corner

_Pair = tuple[Geometry, Geometry]
"""The CT's, and the mask's."""

_Conflicts = dict[str, tuple[Geometry, Geometry]]
"""Two geometries that disagree, for the CT, the mask or both."""


def settle_geometry(ct: Volume, mask: Mask) -> tuple[Volume, Mask]:
    """The CT and its mask, under the geometry in which they share their voxels."""
    source = mask.source
    if not ct.geometries and not (source and source.geometries):
        if source:
            check_header_kept(source.grid, ct.grid)
        return ct, mask
    pairs = _agreeing(list(product(_stated(ct), _stated(source)))) if source else []
    conflicts = _conflicts({"CT": ct, "mask": source})
    if not pairs and not conflicts:
        mask = replace(mask, source=source and replace(source, geometries=()))
        return settle_geometry(replace(ct, geometries=()), mask)
    if not pairs or source is None:
        raise _refusal(conflicts, "the CT and the mask share a grid under none of them")
    of_ct, of_mask = pairs[0]
    if conflicts and any(_rivals(pairs[0], other) for other in pairs[1:]):
        raise _refusal(conflicts, "the CT and the mask do not show which is right")
    used = ct.geometries[0] if of_ct.blank else of_ct  # a blank one still says which voxels are meant
    grid = mask.grid.moved(source.grid, of_mask.grid).moved(of_ct.grid, used.grid)
    notes = mask.notes
    if conflicts:
        name = used.name if "CT" in conflicts else of_mask.name
        where = _worded(conflicts, lambda geometry: geometry.name)
        notes += (f"{where}. The {name} was used, under which CT and mask agree.",)
    return replace(ct, grid=used.grid, geometries=()), Mask(mask.voxels, grid, notes)


def _stated(volume: Volume) -> tuple[Geometry, ...]:
    return volume.geometries or (Geometry("header", volume.grid),)


def _agreeing(pairs: Sequence[_Pair]) -> list[_Pair]:
    """The pairs that agree in the strictest sense in which any does."""
    for agree in (_same_array, _same_extent, _one_is_a_crop):
        found = [(of_ct, of_mask) for of_ct, of_mask in pairs if agree(of_ct.grid, of_mask.grid)]
        if found:
            return found
    return []


def _same_array(ct: Grid, mask: Grid) -> bool:
    return ct.size == mask.size and ct.coincides(mask)


def _same_extent(ct: Grid, mask: Grid) -> bool:
    return _same_array(ct.to_lps(), mask.to_lps())


def _one_is_a_crop(ct: Grid, mask: Grid) -> bool:
    ct, mask = ct.to_lps(), mask.to_lps()
    window = ct.nearest_window(mask)
    return window.coincides(mask) and ct.crop(ct.overlap(window)[0]).size in (ct.size, mask.size)


def _rivals(best: _Pair, other: _Pair) -> bool:
    """Whether another pair that agrees would measure other voxels, or has as good a claim to another size."""
    places = [of_ct.grid.indices(of_mask.grid.corners()) for of_ct, of_mask in (best, other)]
    if np.abs(places[0] - places[1]).max() > 2 * SAME_PLACE:
        return True
    credible = not (other[0].blank or other[0].overruled)
    return credible and not np.allclose(best[0].grid.spacing, other[0].grid.spacing, rtol=0.005)


def _conflicts(volumes: dict[str, Volume | None]) -> _Conflicts:
    conflicts: _Conflicts = {}
    for role, volume in volumes.items():
        geometries = volume.geometries if volume else ()
        for other in geometries[1:]:
            if not geometries[0].grid.coincides(other.grid, within=_HARMLESS):
                conflicts.setdefault(role, (geometries[0], other))
    return conflicts


def _worded(conflicts: _Conflicts, describe: Callable[[Geometry], str]) -> str:
    sentences = []
    for role, (first, second) in conflicts.items():
        sentences.append(f"In the {role}'s header, the {describe(first)} and the {describe(second)} disagree")
    return ". ".join(sentences)


def _refusal(conflicts: _Conflicts, reason: str) -> InputError:
    where = _worded(conflicts, lambda geometry: f"{geometry.name} ({geometry.grid.describe()})")
    return InputError(
        f"{where}, and {reason}. Convert the CT again, or set its sform, qform and pixdim alike, and save "
        "the mask on it."
    )
