"""From a CT and a segment to named numbers."""

from collections.abc import Iterable
from contextlib import suppress

from mcmo.base import InputError, Progress, track
from mcmo.features.extractor.run import pyradiomics_features
from mcmo.features.families import DEFAULT_FAMILY, all_families
from mcmo.features.family import Features, Shared
from mcmo.features.settings import FeatureSettings
from mcmo.imaging import LesionChoice, Region, Source, contour_variants, load_region, name_of, naming
from mcmo.tables import loose_name


def extract_features(
    image: Source,
    mask: Source,
    segment: str | float | None = None,
    settings: FeatureSettings | None = None,
    *,
    lesion: LesionChoice = None,
    kidney: str | float | None = None,
    drawn_on: Source | None = None,
    progress: Progress | None = None,
) -> Features:
    """Measure one tumour.

    Args:
        image: The CT: a NIfTI, NRRD or MetaImage file, a DICOM folder, or a SimpleITK image.
        mask: A label map, .seg.nrrd, DICOM SEG or RTSTRUCT file, or a SimpleITK image.
        segment: A name, ID or label value. Not needed if there is one segment, or one named like a tumour.
        settings: By default, the 43 features on 5 mm slices with 25 HU grey levels.
        lesion: Which of a segment's separate lesions: by default the largest, 2 for the next, or "all".
        kidney: The kidney's segment, for the renal family. Not needed if it is named like a kidney.
        drawn_on: The CT on which the mask was drawn, if that is another phase. The outline is carried over.
        progress: Told of each filtered image. Raising from it stops the work.

    Raises:
        InputError: If the input cannot be measured, with the cause and what to do.
    """
    region = region_for(image, mask, segment, settings, lesion=lesion, kidney=kidney, drawn_on=drawn_on)
    with naming(name_of(mask, "The mask")):
        return measure(region, settings, progress)


def region_for(
    image: Source,
    mask: Source,
    segment: str | float | None = None,
    settings: FeatureSettings | None = None,
    *,
    lesion: LesionChoice = None,
    kidney: str | float | None = None,
    drawn_on: Source | None = None,
    context_mm: float = 0.0,
    with_kidney: bool = False,
) -> Region:
    """The region that `measure` needs for these settings. The arguments are those of `extract_features`, and:

    Args:
        context_mm: How much CT to keep around it in the axial plane, for a picture.
        with_kidney: Whether it must also serve the families that need the kidney, whatever the settings.
    """
    settings = settings or FeatureSettings()
    margin_mm = settings.margin_mm
    if with_kidney:
        in_kidney = [name for name, family in all_families().items() if family.needs_kidney]
        margin_mm = max(margin_mm, FeatureSettings(families=[DEFAULT_FAMILY, *in_kidney]).margin_mm)
    return load_region(
        image,
        mask,
        segment,
        lesion=lesion,
        kidney=kidney,
        with_kidney=with_kidney or settings.needs_kidney,
        drawn_on=drawn_on,
        margin_mm=margin_mm,
        margin_voxels=settings.margin_voxels,
        context_mm=context_mm,
        keep_specks=settings.pyradiomics_params is not None,
    )


def measure(
    region: Region, settings: FeatureSettings | None = None, progress: Progress | None = None
) -> Features:
    """The features of a region. Their notes include the region's."""
    return _measure(region, settings or FeatureSettings(), Shared(region, progress))


def measure_variants(
    region: Region,
    settings: FeatureSettings | None = None,
    progress: Progress | None = None,
    *,
    only: Iterable[str] | None = None,
) -> dict[str, Features]:
    """The features of each nudged outline, leaving out any outline that becomes too small.

    With `only`, features that are not named there may be left out.
    """
    settings = settings or FeatureSettings()
    measured = {}
    shared = Shared(region, wanted=None if only is None else frozenset(map(loose_name, only)))
    variants = contour_variants(region.cropped(settings.margin_mm))
    for name, variant in track(variants.items(), "Checking nudged outlines", len(variants), progress):
        with suppress(InputError):
            measured[name] = _measure(variant, settings, shared)
    return measured


def _measure(region: Region, settings: FeatureSettings, shared: Shared) -> Features:
    if settings.pyradiomics_params is not None:
        return Features(pyradiomics_features(region, settings.pyradiomics_params, shared), region.notes)
    values: dict[str, float] = {}
    notes = list(region.notes)
    for family in settings.chosen_families():
        if shared.wanted is not None and shared.wanted.isdisjoint(map(loose_name, family.names)):
            continue
        measured = family.measure(region, settings, shared)
        values.update(measured)
        notes.extend(measured.notes)
    return Features(values, dict.fromkeys(notes))
