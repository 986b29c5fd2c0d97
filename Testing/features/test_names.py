"""What a feature's name means, and the registry of families."""

import subprocess
import sys

import pytest

from mcmo import FeatureSettings, extract_features
from mcmo.features import (
    Feature,
    all_families,
    describe_feature,
    find_mean,
    find_volume,
    measure_variants,
    region_for,
)
from support.phantom import phantom


@pytest.mark.parametrize(
    ("name", "family", "kind", "unit", "title"),
    [
        ("geometry_volume", "paper", "size", "mm³", "Volume"),
        ("Geometry Roundness", "paper", "shape", "", "Roundness"),
        ("INTENSITY.MEAN", "paper", "intensity", "HU", "Mean attenuation"),
        ("original_shape_MeshVolume", "standard", "size", "mm³", "Mesh volume"),
        ("original_shape_Maximum2DDiameterSlice", "standard", "size", "mm", "Maximum 2D diameter slice"),
        ("original_shape_SurfaceVolumeRatio", "standard", "shape", "1/mm", "Surface volume ratio"),
        ("original_shape2D_Perimeter", "standard", "size", "mm", "Perimeter"),
        ("CT_original_shape_Flatness", "standard", "shape", "", "Flatness (CT_original)"),
        ("original_firstorder_10Percentile", "standard", "intensity", "HU", "10 percentile"),
        ("wavelet-LLH_glcm_JointEnergy", "filtered", "texture", "", "GLCM joint energy (wavelet-LLH)"),
        ("log.sigma.6.0.mm.3D_firstorder_Mean", "filtered", "intensity", "", "Mean (log.sigma.6.0.mm.3D)"),
        ("Square NGTDM Busyness", "filtered", "texture", "", "NGTDM busyness (square)"),
    ],
)
def test_a_name_in_any_spelling_is_described(name, family, kind, unit, title):
    feature = describe_feature(name)
    assert (feature.family, feature.kind, feature.unit, feature.title) == (family, kind, unit, title)
    assert (feature.region, feature.phase) == ("tumour", None)


@pytest.mark.parametrize(
    "name", ["age", "tumour_shape_score", "diagnostics_Mask-original_glcm_Hash", "volume", "a@b", ""]
)
def test_other_names_are_no_features(name):
    assert describe_feature(name) is None


@pytest.mark.parametrize(
    ("name", "unit", "value", "shown"),
    [
        ("volume", "mm³", 7824.06, "7.82 mL"),
        ("volume", "mm³", 1_392_400, "1,392 mL"),
        ("area", "mm²", 1234, "12.3 cm²"),
        ("diameter", "mm", 61.7, "62 mm"),
        ("width", "mm", 2.34, "2.3 mm"),
        ("mean", "HU", -0.2, "0 HU"),
        ("fluid_share", "", 0.141, "14%"),
        ("fluid_share", "", 0.002, "under 1%"),
        ("roundness", "", 0.81234, "0.812"),
        ("contact", "mm²", float("nan"), "not measured"),
    ],
)
def test_a_value_is_shown_in_a_radiologists_units(name, unit, value, shown):
    assert Feature(name, "", "size", unit).show(value) == shown


def test_a_feature_knows_its_phase():
    venous = describe_feature("Intensity Mean@venous")
    assert (venous.name, venous.phase, venous.unit) == ("intensity_mean@venous", "venous", "HU")
    change = describe_feature("intensity_mean_change@arterial@venous")
    assert change.title == "Mean attenuation, change from arterial to venous"
    assert describe_feature("intensity_mean_washout@plain@arterial@venous").unit == ""


def test_the_volume_and_the_mean_are_found_among_other_names():
    names = ["original.shape.MeshVolume", "intensity_mean_change@a@b", "ORIGINAL_SHAPE_VOXELVOLUME@a"]
    assert (find_volume(names), find_volume(names[:2]), find_mean(names)) == (2, 0, None)
    assert find_mean(["wavelet-LLL_firstorder_Mean", "original_firstorder_Mean"]) == 1


@pytest.mark.parametrize("name", all_families())
def test_each_family_gives_the_features_that_it_lists(name):
    settings = FeatureSettings(families=name)
    assert tuple(extract_features(*phantom(), settings=settings)) == all_families()[name].names
    assert all(map(settings.gives, all_families()[name].names))
    assert not settings.gives("age")


@pytest.mark.parametrize("name", all_families())
def test_each_family_measures_nudged_outlines(name):
    settings, last = FeatureSettings(families=name), all_families()[name].names[-1]
    nudged = measure_variants(region_for(*phantom(), settings=settings), settings, only=[last])
    assert len(nudged) == 6
    assert all(last in features for features in nudged.values())


def test_names_and_settings_load_no_image_library():
    program = (
        "import sys, mcmo.features as features\n"
        "features.describe_feature('wavelet-LLH_glcm_Idm')\n"
        "features.FeatureSettings(families=features.all_families()).describe()\n"
        "print({'SimpleITK', 'radiomics', 'scipy', 'pandas'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "set()"
