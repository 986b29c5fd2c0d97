"""From a CT and a segment to named numbers."""

from contextlib import suppress

from mcmo.base import InputError, Progress, track
from mcmo.features.family import Features, Shared
from mcmo.features.pyradiomics_mode import pyradiomics_features
from mcmo.features.settings import FeatureSettings
from mcmo.imaging import Region, Source, contour_variants, load_region, name_of, naming


def extract_features(
    image: Source, mask: Source, segment: str | float | None = None, settings: FeatureSettings | None = None
) -> Features:
    """Measure one tumour.

    Args:
        image: The CT: a NIfTI, NRRD or MetaImage file, a DICOM folder, or a SimpleITK image.
        mask: A label map, .seg.nrrd, DICOM SEG or RTSTRUCT file, or a SimpleITK image.
        segment: A name, ID or label value. Not needed if there is one segment, or one named like a tumour.
        settings: By default, the 43 features on 5 mm slices with 25 HU grey levels.

    Raises:
        InputError: If the input cannot be measured, with the cause and what to do.
    """
    region = region_for(image, mask, segment, settings)
    with naming(name_of(mask, "The mask")):
        return measure(region, settings)


def region_for(
    image: Source,
    mask: Source,
    segment: str | float | None = None,
    settings: FeatureSettings | None = None,
    *,
    context_mm: float = 0.0,
) -> Region:
    """The region that `measure` needs for these settings, with `context_mm` around it for a picture."""
    settings = settings or FeatureSettings()
    as_drawn = settings.pyradiomics_params is not None
    return load_region(
        image, mask, segment, margin_mm=settings.margin_mm, context_mm=context_mm, keep_specks=as_drawn
    )


def measure(region: Region, settings: FeatureSettings | None = None) -> Features:
    """The features of a region. Their notes include the region's."""
    return _measure(region, settings or FeatureSettings(), Shared(region))


def measure_variants(
    region: Region, settings: FeatureSettings | None = None, progress: Progress | None = None
) -> dict[str, Features]:
    """The features under each small change of the contour, leaving out any that becomes too small."""
    settings = settings or FeatureSettings()
    measured = {}
    shared = Shared(region)
    variants = contour_variants(region.cropped(settings.margin_mm))
    for name, variant in track(variants.items(), "Checking nudged outlines", len(variants), progress):
        with suppress(InputError):
            measured[name] = _measure(variant, settings, shared)
    return measured


def _measure(region: Region, settings: FeatureSettings, shared: Shared) -> Features:
    if settings.pyradiomics_params is not None:
        return Features(pyradiomics_features(region, settings.pyradiomics_params), region.notes)
    values: dict[str, float] = {}
    notes = list(region.notes)
    for family in settings.chosen_families():
        measured = family.measure(region, settings, shared)
        values.update(measured)
        notes.extend(measured.notes)
    return Features(values, dict.fromkeys(notes))
