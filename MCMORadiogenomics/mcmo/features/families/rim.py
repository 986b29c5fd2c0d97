"""The paper's intensity and texture features, of a shell around the tumour."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from mcmo.base import Bools, InputError
from mcmo.features.families.renal.morphology import grown
from mcmo.features.family import Family, Feature, Features, Shared
from mcmo.features.intensity import INTENSITY, intensity_features
from mcmo.features.texture import TEXTURE, texture_features

if TYPE_CHECKING:
    from mcmo.features.settings import FeatureSettings
    from mcmo.imaging import Region

RIM_MM = 3.0


def rim_mask(region: "Region") -> Bools:
    """The voxels outside the tumour whose centre is within `RIM_MM` of one inside."""
    return grown(region.mask, region.grid.spacing[::-1], RIM_MM) & ~region.mask


def measure(region: "Region", settings: "FeatureSettings", shared: Shared) -> Features:
    try:
        return _rim_features(region.cropped(RIM_MM), settings)
    except InputError:  # the tumour itself may still be measured
        note = "The rim's features are missing: the CT has too few voxels, or NaN, just outside the tumour."
        return Features(dict.fromkeys(FAMILY.names, np.nan), [note])


def _rim_features(region: "Region", settings: "FeatureSettings") -> Features:
    from mcmo.features.resampling import resample
    from mcmo.imaging import check_measurable

    rim = rim_mask(region)
    check_measurable(rim, resampled=True)

    # A thick slice averages the rim's voxels alone, or the tumour would show in it.
    sizes = settings.slice_thickness, settings.pixel_spacing
    resampled = resample(replace(region, image=np.where(rim, region.image, 0), mask=rim), *sizes)
    filled = resample(replace(region, image=rim, mask=rim), *sizes)
    values = resampled.checked_values() / filled.image[filled.mask]
    values = values.round(6)  # the division must not move a value off the edge of its grey level

    texture, texture_notes = texture_features(values, resampled.mask, settings.bin_width, part="rim")
    notes = list(texture_notes)
    if _is_cut_off(region):
        notes.append(f"The CT ends within {RIM_MM:g} mm of the tumour, so part of the rim is missing.")
    measured = intensity_features(values) | texture
    return Features({f"rim_{name}": value for name, value in measured.items()}, notes)


def _is_cut_off(region: "Region") -> bool:
    for part, size, step in zip(region.box, region.mask.shape, region.spacing[::-1], strict=True):
        if min(part.start, size - part.stop) < RIM_MM // step:
            return True
    return False


def describe(settings: "FeatureSettings") -> str:
    slices = f"{settings.slice_thickness:g} mm slices" if settings.slice_thickness else "the CT's own slices"
    return (
        f"{len(FAMILY.features)} intensity and texture features were extracted from a {RIM_MM:g} mm rim "
        f"outside the tumour, on {slices}, with grey levels {settings.bin_width:g} HU wide."
    )


def _of_rim(feature: Feature) -> Feature:
    return replace(feature, name=f"rim_{feature.name}", title=f"{feature.title}, rim", region="rim")


FAMILY = Family(
    f"A {RIM_MM:g} mm rim around the tumour",
    tuple(map(_of_rim, (*INTENSITY, *TEXTURE))),
    measure,
    describe,
    margin_mm=RIM_MM,
)
