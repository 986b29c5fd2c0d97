"""The 43 geometry, intensity and texture features of Chen et al. 2018."""

from typing import TYPE_CHECKING

import numpy as np

from mcmo.features.family import Family, Feature, Features, Shared
from mcmo.features.intensity import INTENSITY, intensity_features
from mcmo.features.texture import TEXTURE, texture_features

if TYPE_CHECKING:
    from mcmo.features.settings import FeatureSettings
    from mcmo.imaging import Region

_GEOMETRY = (
    Feature("geometry_volume", "Volume", "size", "mm³"),
    Feature("geometry_size_x", "Width, left to right", "size", "mm"),
    Feature("geometry_size_y", "Depth, front to back", "size", "mm"),
    Feature("geometry_size_z", "Height, head to foot", "size", "mm"),
    Feature("geometry_size_p1", "Longest diameter", "size", "mm"),
    Feature("geometry_size_p2", "Second diameter", "size", "mm"),
    Feature("geometry_size_p3", "Third diameter", "size", "mm"),
    Feature("geometry_surface_area", "Surface area", "size", "mm²"),
    Feature("geometry_roundness", "Roundness", "shape"),
    Feature("geometry_compactness_1", "Compactness 1", "shape"),
    Feature("geometry_compactness_2", "Compactness 2", "shape"),
    Feature("geometry_spherical_disproportion", "Spherical disproportion", "shape"),
    Feature("geometry_surface_to_volume_ratio", "Surface to volume ratio", "shape", "1/mm"),
)


def measure(region: "Region", settings: "FeatureSettings", shared: Shared) -> Features:
    from mcmo.features.mesh import mesh_features
    from mcmo.features.resampling import resample
    from mcmo.features.sizes import size_features

    resampled = resample(region, settings.slice_thickness, settings.pixel_spacing)
    values = resampled.checked_values()
    texture, texture_notes = texture_features(values, resampled.mask, settings.bin_width)

    drawn = np.ascontiguousarray(region.mask[region.box])
    geometry = shared.for_form(
        "geometry",
        drawn,
        lambda: size_features(drawn, region.grid) | mesh_features(resampled.mask, resampled.spacing),
    )
    return Features(geometry | intensity_features(values) | texture, (*resampled.notes, *texture_notes))


def describe(settings: "FeatureSettings") -> str:
    slices = f"{settings.slice_thickness:g} mm slices" if settings.slice_thickness else "the CT's own slices"
    pixels = f"{settings.pixel_spacing:g} mm pixels" if settings.pixel_spacing else "the CT's own pixels"
    return (
        f"The 43 geometry, intensity and texture features were extracted on {slices} and {pixels}, "
        f"with grey levels {settings.bin_width:g} HU wide."
    )


FAMILY = Family("The paper's 43 features", (*_GEOMETRY, *INTENSITY, *TEXTURE), measure, describe)
