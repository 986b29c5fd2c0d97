"""A segment's separate pieces: real ones are kept, and specks are dropped."""

import numpy as np
import SimpleITK as sitk

from mcmo.imaging.grid import occupied_box
from mcmo.imaging.limits import MIN_TUMOUR_VOXELS
from mcmo.imaging.segments import Mask


def without_specks(mask: Mask) -> Mask:
    """Drop each piece that is too small to be measured alone, unless all are.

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
    kept = sizes >= min(MIN_TUMOUR_VOXELS, sizes.max())
    notes = list(mask.notes)
    if kept.sum() > 1:
        volumes = np.sort(sizes[kept])[::-1] * mask.grid.voxel_mm3 / 1000
        listed = ", ".join(f"{volume:.3g}" for volume in volumes[:5]) + (", ..." if len(volumes) > 5 else "")
        notes.append(f"The segment has {len(volumes)} pieces ({listed} mL), which were measured together.")
    if not kept.all():
        notes.append(
            f"Specks of under {MIN_TUMOUR_VOXELS} voxels were dropped: {np.count_nonzero(~kept)}, "
            f"with {sizes[~kept].sum()} of the segment's {sizes.sum():,} voxels."
        )
    voxels = np.zeros_like(mask.voxels)
    voxels[mask.voxels] = kept[piece_of]
    box = occupied_box(voxels)
    assert box is not None
    return Mask(voxels[box], mask.grid.crop(box), tuple(notes))
