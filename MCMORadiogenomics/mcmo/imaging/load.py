"""From an image and a segmentation, in any format that is read, to one checked region."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from mcmo.imaging.dicom.references import References
from mcmo.imaging.drawing import Fit, draw, reaches
from mcmo.imaging.grid import Grid
from mcmo.imaging.hounsfield import check_values
from mcmo.imaging.kidney import possible_kidneys, why_no_kidney
from mcmo.imaging.lesions import (
    LesionChoice,
    check_filled,
    check_measurable,
    find_lesions,
    nearly_touch,
    parse_lesion,
)
from mcmo.imaging.placement import onto_lattice, place, spread_over, tight
from mcmo.imaging.refusals import naming
from mcmo.imaging.region import ACQUISITION_FIELDS, ACQUISITION_PREFIX, Region, window_around
from mcmo.imaging.registration import MATCH_MARGIN_MM, match_outline
from mcmo.imaging.restacking import covers
from mcmo.imaging.segments import Mask, choose_segment
from mcmo.imaging.sources import Source, name_of, open_ct, open_segmentation
from mcmo.imaging.volume import Volume, read_window


@dataclass(frozen=True, eq=False)
class _Outline:
    """Masks on the voxels of a CT, none of which has been read yet."""

    ct: Volume
    tumour: Mask
    notes: tuple[str, ...]
    kidneys: tuple[Mask, ...] = ()
    carried_mm: tuple[float, ...] | None = None


def load_region(
    image: Source,
    mask: Source,
    segment: str | float | None = None,
    *,
    lesion: LesionChoice = None,
    kidney: str | float | None = None,
    with_kidney: bool = False,
    drawn_on: Source | None = None,
    margin_mm: float = 20.0,
    margin_voxels: int = 0,
    context_mm: float = 0.0,
    keep_specks: bool = False,
) -> Region:
    """Place one lesion on its CT, and crop both around it.

    Args:
        image: A NIfTI, NRRD or MetaImage file, a DICOM folder or file, or a SimpleITK image.
        mask: A label map, .seg.nrrd, DICOM SEG or RTSTRUCT file, a folder of masks, or a SimpleITK image.
        segment: A name, ID or label value. Not needed if there is one segment, or one named like a tumour.
        lesion: Where the segment holds several: a number counted from the largest, or "all".
        kidney: The kidney's segment. By default, those named like one that touch the lesion.
        with_kidney: Whether to read the kidney at all. If there is none, the region says why.
        drawn_on: The patient's other CT, on which the mask was drawn. The outline is carried to `image`.
        margin_mm: How much CT to keep on every side. It may be infinite.
        margin_voxels: How many voxels to keep beyond that.
        context_mm: A wider margin within the axial plane, for pictures.
        keep_specks: Whether to keep the lesion's pieces that are too small to measure.
    """
    choice = parse_lesion(lesion)
    outlined = image if drawn_on is None else drawn_on
    ct_name, mask_name = name_of(outlined, "The image"), name_of(mask, "The mask")
    with naming(mask_name):
        segments, references = open_segmentation(mask)
        chosen, choice_notes = choose_segment(segments, segment)
    with naming(ct_name):
        stored, ct_notes = open_ct(outlined, references, covers=partial(reaches, chosen))
    with naming(mask_name):
        fit = Fit(stored, draw(chosen, stored))
        check_filled(fit.segment.voxels)
        lesions = find_lesions(fit.segment)
        tumour = place(lesions.chosen(choice, keep_specks=keep_specks), fit.lattice)
        candidates = possible_kidneys(segments, kidney, chosen) if with_kidney else []
        organs = (fit.organ(tight(candidate.draw(stored))) for candidate in candidates)
        kidneys = tuple(organ for organ in organs if organ and nearly_touch(tumour, organ))
    with naming(ct_name):
        ct, slice_notes = fit.restacking.around(tumour)
    with naming(mask_name):
        check_measurable(tumour.voxels)
    outline = _Outline(ct, tumour, (*ct_notes, *slice_notes, *choice_notes, *tumour.notes), kidneys)
    if drawn_on is not None:
        with naming(ct_name):
            where_drawn = _crop(outline, MATCH_MARGIN_MM)
        ct_name = name_of(image, "The other image")
        with naming(ct_name):
            outline = _carry(outline, where_drawn, image)
    with naming(ct_name):
        region = _crop(outline, np.maximum(margin_mm, [context_mm, context_mm, 0]), margin_voxels)
    if with_kidney:
        region = replace(region, no_kidney="" if kidneys else why_no_kidney(candidates, kidney))
    return replace(region, segment_name=chosen.name, lesion=choice, lesions_ml=lesions.volumes_ml)


def _carry(outline: _Outline, where_drawn: Region, image: Source) -> _Outline:
    """The outline on another CT of the patient."""
    unmoved = Mask(outline.tumour.voxels, outline.tumour.grid)
    stored, ct_notes = open_ct(image, References(), covers=partial(covers, mask=unmoved))
    fit = Fit(stored, unmoved)
    match = match_outline(where_drawn, fit.restacking.whole())

    def moved(mask: Mask) -> Mask:
        return Mask(mask.voxels, replace(mask.grid, origin=mask.grid.origin + match.shift_mm))

    tumour = place(moved(unmoved), fit.lattice)
    check_measurable(tumour.voxels)
    ct, slice_notes = fit.restacking.around(tumour)
    kidneys = filter(None, (onto_lattice(moved(kidney), fit.lattice) for kidney in outline.kidneys))
    notes = (*outline.notes, *ct_notes, *slice_notes, match.note)
    return _Outline(ct, tumour, notes, tuple(kidneys), match.shift_mm)


def _crop(outline: _Outline, margin_mm: ArrayLike, margin_voxels: int = 0) -> Region:
    ct, tumour, lattice = outline.ct, outline.tumour, outline.ct.grid.to_lps()
    window = window_around(tumour.grid, lattice, margin_mm, margin_voxels)
    voxels = read_window(ct, window)
    mask = spread_over(tumour, window)
    value_notes = check_values(voxels, mask, window.box_of(tumour.grid), ct)
    kidney = None
    if outline.kidneys:
        kidney = np.any([spread_over(part, window) for part in outline.kidneys], axis=0) & ~mask
    return Region(
        np.ascontiguousarray(voxels),
        mask,
        window,
        notes=(*outline.notes, *value_notes, *_edge_notes(tumour, lattice)),
        acquisition=_acquisition(ct),
        kidney=kidney,
        carried_mm=outline.carried_mm,
        scan=ct,
    )


def _edge_notes(mask: Mask, ct: Grid) -> tuple[str, ...]:
    box = ct.box_of(mask.grid)
    if any(part.start == 0 or part.stop == size for part, size in zip(box, ct.shape, strict=True)):
        return ("The segment touches the edge of the CT, so part of the tumour may be missing.",)
    return ()


def _acquisition(ct: Volume) -> dict[str, str]:
    """Only DICOM, and files written from it, say how a scan was made."""
    stored = {name: ct.metadata.get(ACQUISITION_PREFIX + name) for name in ACQUISITION_FIELDS}
    return {name: value for name, value in stored.items() if value}
