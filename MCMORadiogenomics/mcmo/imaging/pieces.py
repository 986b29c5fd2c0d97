"""A segment's form: specks are dropped, and what is left must be solid enough to measure."""

import numpy as np
import SimpleITK as sitk

from mcmo.base import Bools, InputError
from mcmo.imaging.grid import occupied_box
from mcmo.imaging.limits import MIN_TUMOUR_VOXELS
from mcmo.imaging.segments import Mask

SPECK_ML = 0.05  # a ball 4.6 mm across


def check_measurable(mask: Bools, *, resampled: bool = False) -> None:
    """Refuse a tumour too small for three-dimensional features."""
    shadow = mask.max(axis=0)
    profiles = mask.max(axis=(1, 2)), shadow.max(axis=1), shadow.max(axis=0)
    count = np.count_nonzero(mask)
    if min(map(np.count_nonzero, profiles)) < 2:
        found = "lies in one slice"
    elif count < MIN_TUMOUR_VOXELS:
        found = f"has {count} voxels"
    elif not resampled and not all((profile[1:] & profile[:-1]).any() for profile in profiles):
        raise InputError(
            "The segment is outlined only on separate slices. Fill the gaps, for example with Slicer's "
            "'Fill between slices'."
        )
    else:
        return
    remedy = "Use thinner slices, if the model allows." if resampled else "Outline the whole tumour."
    raise InputError(
        f"The segment {found}{' after resampling' if resampled else ''}; features need two slices and "
        f"{MIN_TUMOUR_VOXELS} voxels. {remedy}"
    )


def without_specks(mask: Mask) -> Mask:
    """Drop each piece, other than the largest, that is too small to be a lesion or to be measured alone.

    Voxels that share a face, an edge or a corner belong to one piece.
    """
    finder = sitk.ConnectedComponentImageFilter()
    finder.FullyConnectedOn()
    finder.SetNumberOfThreads(1)
    labelled = finder.Execute(mask.grid.to_sitk(mask.voxels))
    if finder.GetObjectCount() == 1:
        return mask
    piece_of = sitk.GetArrayViewFromImage(labelled)[mask.voxels] - 1
    sizes = np.bincount(piece_of)
    kept = sizes >= min(max(MIN_TUMOUR_VOXELS, SPECK_ML * 1000 / mask.grid.voxel_mm3), sizes.max())
    notes = list(mask.notes)
    if kept.sum() > 1:
        volumes = np.sort(sizes[kept])[::-1] * mask.grid.voxel_mm3 / 1000
        listed = ", ".join(f"{volume:,.2f}" for volume in volumes[:5]) + (", ..." if len(volumes) > 5 else "")
        notes.append(f"The segment has {len(volumes)} pieces ({listed} mL), which were measured together.")
    if not kept.all():
        notes.append(
            f"Specks of under {MIN_TUMOUR_VOXELS} voxels or {SPECK_ML} mL were dropped: "
            f"{np.count_nonzero(~kept)}, with {sizes[~kept].sum()} of the segment's {sizes.sum():,} voxels."
        )
    voxels = np.zeros_like(mask.voxels)
    voxels[mask.voxels] = kept[piece_of]
    box = occupied_box(voxels)
    assert box is not None
    return Mask(voxels[box], mask.grid.crop(box), tuple(notes))
