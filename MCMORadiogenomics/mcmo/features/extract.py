"""From a CT and a segment to named numbers."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress

import numpy as np

from mcmo.base import InputError, Progress, track
from mcmo.features.intensity import intensity_features
from mcmo.features.mesh import mesh_features
from mcmo.features.pyradiomics_mode import pyradiomics_features
from mcmo.features.resampling import resample
from mcmo.features.settings import FeatureSettings
from mcmo.features.sizes import size_features
from mcmo.features.texture import texture_features
from mcmo.imaging import Region, Source, check_measurable, contour_variants, load_region, name_of, naming

_Geometries = dict[tuple[tuple[int, ...], bytes], dict[str, float]]
"""The geometry features of each form already measured: shifting a contour changes none of them."""


class Features(Mapping[str, float]):
    """Feature values by name. `notes` says what was assumed or changed on the way to them."""

    def __init__(self, values: Mapping[str, float], notes: Iterable[str] = ()) -> None:
        self._values = {name: float(value) for name, value in values.items()}
        self.notes = tuple(notes)

    def __getitem__(self, name: str) -> float:
        return self._values[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)

    def __repr__(self) -> str:
        return f"Features({self._values}, notes={self.notes})"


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
    return _measure(region, settings or FeatureSettings(), {})


def measure_variants(
    region: Region, settings: FeatureSettings | None = None, progress: Progress | None = None
) -> dict[str, Features]:
    """The features under each small change of the contour, leaving out any that becomes too small."""
    settings = settings or FeatureSettings()
    measured = {}
    geometries: _Geometries = {}
    variants = contour_variants(region.cropped(settings.margin_mm))
    for name, variant in track(variants.items(), "Checking nudged outlines", len(variants), progress):
        with suppress(InputError):
            measured[name] = _measure(variant, settings, geometries)
    return measured


def _measure(region: Region, settings: FeatureSettings, geometries: _Geometries) -> Features:
    if settings.pyradiomics_params is not None:
        return Features(pyradiomics_features(region, settings.pyradiomics_params), region.notes)
    resampled = resample(region, settings.slice_thickness, settings.pixel_spacing)
    check_measurable(resampled.mask, resampled=True)
    values = resampled.image[resampled.mask].astype(float, copy=False)
    if not np.isfinite(values).all():
        raise InputError("The CT has NaN or infinite values right beside the tumour. Give the original CT.")
    texture, texture_notes = texture_features(values, resampled.mask, settings.bin_width)
    drawn = np.ascontiguousarray(region.mask[region.box])
    form = drawn.shape, np.packbits(drawn).tobytes()
    if form not in geometries:
        geometries[form] = size_features(drawn, region.grid) | mesh_features(
            resampled.mask, resampled.spacing
        )
    groups = {"geometry": geometries[form], "intensity": intensity_features(values), "texture": texture}
    named = {f"{group}_{name}": value for group, part in groups.items() for name, value in part.items()}
    return Features(named, (*region.notes, *resampled.notes, *texture_notes))
