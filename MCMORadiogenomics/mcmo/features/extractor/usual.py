"""pyradiomics' usual settings for CT (its exampleCT.yaml), with every feature that it gives by default."""

from collections.abc import Iterable, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any

from mcmo.features.extractor.names import QUANTITIES, pyradiomics_feature
from mcmo.features.extractor.parameters import Parameters
from mcmo.features.extractor.steps import margins
from mcmo.features.family import Family, Features, Shared

if TYPE_CHECKING:
    from mcmo.features.settings import FeatureSettings
    from mcmo.imaging import Region

_SETTING = {
    "interpolator": "sitkBSpline",
    "resampledPixelSpacing": [1, 1, 1],
    "padDistance": 10,
    "voxelArrayShift": 1000,
}


def usual_family(title: str, subject: str, image_types: Mapping[str, Any], images: Iterable[str]) -> Family:
    """The features of these image types.

    Args:
        subject: What a paper's methods call them, after their number.
        images: pyradiomics' names for the images that those types give, in its order.
    """
    groups = [group for group in QUANTITIES if group != "shape" or "Original" in image_types]
    features = []
    for image in images:
        for group in groups:
            features += [
                pyradiomics_feature(image, group, quantity) for quantity in QUANTITIES[group].split()
            ]
    parameters = {"imageType": image_types, "featureClass": dict.fromkeys(groups), "setting": _SETTING}
    margin_mm, margin_voxels = margins(parameters)
    return Family(
        title,
        tuple(features),
        measure=partial(_measure, parameters),
        describe=partial(_describe, f"{len(features):,} {subject}"),
        margin_mm=margin_mm,
        margin_voxels=margin_voxels,
        has_own_voxels=True,
    )


def _measure(
    parameters: Parameters, region: "Region", settings: "FeatureSettings", shared: Shared
) -> Features:
    from mcmo.features.extractor.run import pyradiomics_features

    binned = parameters | {"setting": _SETTING | {"binWidth": settings.bin_width}}
    return Features(pyradiomics_features(region, binned, shared))


def _describe(subject: str, settings: "FeatureSettings") -> str:
    return (
        f"{subject} were extracted with pyradiomics, after B-spline resampling to 1 mm voxels, with grey "
        f"levels {settings.bin_width:g} HU wide (padDistance 10, voxelArrayShift 1000)."
    )
