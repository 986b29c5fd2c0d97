"""What a radiologist says of a renal mass: its size, contents, margin, growth and enhancement."""

from typing import TYPE_CHECKING

from mcmo.features.family import Family, Feature, Features, Shared

if TYPE_CHECKING:
    from mcmo.features.settings import FeatureSettings
    from mcmo.imaging import Region

KIDNEY_REACH_MM = 25.0
"""How much of the kidney around the tumour tells the course of its outline."""

_FEATURES = (
    Feature("renal_axial_diameter", "Longest axial diameter", "size", "mm"),
    Feature("renal_fluid_share", "Share at fluid attenuation", "intensity"),
    Feature("renal_fat_share", "Share at fat attenuation", "intensity"),
    Feature("renal_calcified_volume", "Calcified volume", "intensity", "mm³"),
    Feature("renal_edge_width", "Width of the edge", "intensity", "mm"),
    Feature("renal_exophytic_share", "Exophytic share", "shape"),
    Feature("renal_contact_area", "Contact with the kidney", "shape", "mm²"),
    Feature("renal_kidney_ratio", "Attenuation relative to the kidney", "intensity"),
)


def measure(region: "Region", settings: "FeatureSettings", shared: Shared) -> Features:
    from mcmo.features.families.renal.measures import renal_features

    return renal_features(region, shared)


def describe(settings: "FeatureSettings") -> str:
    return (
        "Eight renal measures were taken: the longest axial diameter, the shares at fluid (-10 to 20 HU) and "
        "fat (below -10 HU) attenuation, the calcified volume, the 10-90% width of the edge, the exophytic "
        "share, the area of contact with the kidney, and the ratio of the 90th percentiles of attenuation in "
        "the tumour and the nearby kidney."
    )


FAMILY = Family("Renal measures", _FEATURES, measure, describe, margin_mm=KIDNEY_REACH_MM, needs_kidney=True)
