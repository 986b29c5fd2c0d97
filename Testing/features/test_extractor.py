"""pyradiomics' sets, measured on a crop, against its own extractor on the whole image."""

import logging
from itertools import product

import numpy as np
import pytest
import SimpleITK as sitk
from hypothesis import given
from hypothesis import strategies as st
from radiomics import cShape, imageoperations
from radiomics.featureextractor import RadiomicsFeatureExtractor

from mcmo import FeatureSettings, InputError, extract_features
from mcmo.features import measure, measure_variants, region_for
from mcmo.features.mesh import mesh_diameters
from mcmo.imaging import contour_variants
from support.phantom import as_image, ball, ct_values, phantom

SIZE = (75, 70, 41)
SPACING = (0.75, 0.75, 2.5)  # on a 1 mm grid, many new voxels fall midway between two of these
MIDDLE, AT_THE_END = (36.0, 33.0, 70.0), (49.0, 5.0, 97.0)
FEW = {"firstorder": None, "glcm": ["Contrast", "Imc1"]}
WAVELET, LOG = {"Wavelet": {}}, {"LoG": {"sigma": [0.6, 1.5]}}
POINTWISE = {name: {} for name in ("Square", "SquareRoot", "Logarithm", "Exponential", "Gradient")}
ONE_MM = {"resampledPixelSpacing": [1, 1, 1]}


@pytest.fixture(autouse=True)
def _quiet(caplog):
    caplog.set_level(logging.CRITICAL, "radiomics")


def scan(centre=MIDDLE, dtype=np.int16, direction=None):
    mask = ball(6.5, centre, SIZE, SPACING) | ball(4, np.add(centre, (-5, 3, -2)), SIZE, SPACING)
    values = ct_values(mask)
    values[:3, :5], values[-1, -1, :4] = -1000, 1900  # far away, yet they set the whole image's scale
    return (as_image(array, SPACING, direction=direction) for array in (values.astype(dtype), mask))


def assert_as_pyradiomics(parameters, image, mask, settings=None, rel=1e-6):
    theirs = RadiomicsFeatureExtractor(parameters, additionalInfo=False).execute(image, mask)
    ours = extract_features(image, mask, settings=settings or FeatureSettings(pyradiomics_params=parameters))
    assert list(ours) == list(theirs)
    assert dict(ours) == pytest.approx({name: float(value) for name, value in theirs.items()}, rel=rel)


def test_the_851_features_with_wavelets_are_those_of_the_whole_image():
    assert_as_pyradiomics({"imageType": {"Original": {}, **WAVELET}}, *scan())


@pytest.mark.parametrize("centre", [MIDDLE, AT_THE_END])
@pytest.mark.parametrize(
    ("image_types", "setting"),
    [
        (WAVELET, {}),
        ({"Wavelet": {"wavelet": "db4", "level": 2, "start_level": 1}}, {"force2D": True}),
        ({"Wavelet": {"wavelet": "haar", "binCount": 12}}, {"preCrop": True, "padDistance": 0}),
        (POINTWISE, {"binCount": 20}),
        (POINTWISE, {"normalize": True, "normalizeScale": 50, "removeOutliers": 8, "binCount": 20}),
        (POINTWISE | LOG, {"preCrop": True}),
        (POINTWISE | LOG | WAVELET, {**ONE_MM, "padDistance": 2}),
        (WAVELET, {"resampledPixelSpacing": [0.75, 0.75, 2.5], "padDistance": 1}),
        ({}, {"resampledPixelSpacing": [1.5, 1.5, 0], "interpolator": "sitkLinear"}),
        ({}, {**ONE_MM, "interpolator": "sitkNearestNeighbor", "normalize": True, "binWidth": 0.2}),
        (
            {},
            {"resampledPixelSpacing": [2, 2, 2], "interpolator": "sitkLanczosWindowedSinc", "padDistance": 0},
        ),
        ({}, {**ONE_MM, "interpolator": None}),
    ],
)
def test_each_filter_and_grid_gives_what_the_whole_image_gives(image_types, setting, centre):
    parameters = {"imageType": {"Original": {}, **image_types}, "featureClass": FEW, "setting": setting}
    assert_as_pyradiomics(parameters, *scan(centre))


def test_a_recursive_gaussian_is_given_all_that_it_notices():
    assert_as_pyradiomics({"imageType": LOG, "featureClass": FEW}, *scan(), rel=1e-5)


@pytest.mark.parametrize(
    "setting",
    [
        {"resegmentRange": [130, 400]},
        {"resegmentRange": [0.5, 3], "resegmentMode": "sigma", "resegmentShape": True},
        {"distances": [1, 2], "weightingNorm": "euclidean", "gldm_a": 1, "symmetricalGLCM": False},
        {"force2D": True, "force2Ddimension": 1, "voxelArrayShift": 1000, "binWidth": 7.3},
    ],
)
def test_every_class_obeys_its_settings(setting):
    classes = dict.fromkeys(["glszm", "shape", "firstorder", "glcm", "glrlm", "gldm", "ngtdm"])
    assert_as_pyradiomics({"featureClass": classes, "setting": setting}, *scan())


def test_an_oblique_scan_of_floats_is_resampled_alike():
    turned = sitk.VersorTransform((0.3, 0.2, 1), 0.3).GetMatrix()
    parameters = {"featureClass": {"shape": None, **FEW}, "setting": ONE_MM}
    assert_as_pyradiomics(parameters, *scan(dtype=np.float32, direction=turned))


@pytest.mark.parametrize("dtype", [np.int16, np.float64])
def test_new_voxels_that_fall_on_old_ones_are_rounded_as_in_the_whole_image(dtype):
    spacing = (1, 1, 3)
    mask = ball(7, (60, 55, 150), (110, 66, 60), spacing)
    images = as_image(ct_values(mask).astype(dtype), spacing), as_image(mask, spacing)
    assert_as_pyradiomics({"featureClass": FEW, "setting": {**ONE_MM, "binWidth": 5}}, *images)


def test_standard_and_filtered_are_the_1316_features_of_pyradiomics_usual_ct_settings():
    usual = {
        "imageType": {"Original": {}, "LoG": {"sigma": [1.0, 2.0, 3.0, 4.0, 5.0]}, **WAVELET},
        "setting": {**ONE_MM, "padDistance": 10, "voxelArrayShift": 1000, "binWidth": 20},
    }
    assert_as_pyradiomics(usual, *scan(), FeatureSettings(families="filtered,standard", bin_width=20))


@given(st.integers(0, 10**6), st.floats(0.02, 0.95))
def test_the_diameters_equal_pyradiomics_search_of_every_pair(seed, density):
    rng = np.random.default_rng(seed)
    mask, spacing = rng.random(rng.integers(1, 9, 3)) < density, rng.uniform(0.5, 5, 3)
    mask[0, 0, 0] = True
    expected = cShape.calculate_coefficients(np.pad(mask, 1), spacing)[2]
    assert mesh_diameters(mask, spacing) == pytest.approx(expected, rel=1e-12)


@pytest.mark.parametrize(
    ("setting", "centre"), list(product([{}, {**ONE_MM, "padDistance": 4}], [MIDDLE, AT_THE_END]))
)
def test_each_nudged_outline_measures_as_it_would_alone(setting, centre):
    classes = {"shape": ["MeshVolume"], "firstorder": ["Mean", "Energy"]}
    types = {"Original": {}, "Square": {}, **LOG, **WAVELET}
    settings = FeatureSettings(
        pyradiomics_params={"imageType": types, "featureClass": classes, "setting": setting}
    )
    region = region_for(*scan(centre), settings=settings)
    nudged = measure_variants(region, settings)
    for name, variant in contour_variants(region).items():
        assert dict(nudged[name]) == pytest.approx(dict(measure(variant, settings)), rel=1e-5)


def test_nudged_outlines_share_one_small_wavelet_transform(monkeypatch):
    sizes, transform = [], imageoperations.getWaveletImage

    def recorded(image, mask, **setting):
        sizes.append(image.GetNumberOfPixels())
        return transform(image, mask, **setting)

    monkeypatch.setattr(imageoperations, "getWaveletImage", recorded)
    settings = FeatureSettings(
        pyradiomics_params={"imageType": WAVELET, "featureClass": {"firstorder": ["Mean"]}}
    )
    assert len(measure_variants(region_for(*scan(), settings=settings), settings)) == 6
    assert len(sizes) == 1
    assert sizes[0] < np.prod(SIZE) / 10


def test_nudged_outlines_skip_the_images_and_classes_that_are_not_wanted():
    settings = FeatureSettings(families=["standard", "filtered"])
    region = region_for(*scan(), settings=settings)
    wanted = ["wavelet.hlh.glcm.Idm", "log-sigma-2-0-mm-3D_ngtdm_Busyness", "original_shape_Flatness"]
    nudged = measure_variants(region, settings, only=wanted)["shifted_left"]
    assert len(nudged) == 24 + 5 + 14
    alone = measure(contour_variants(region)["shifted_left"], settings)
    assert dict(nudged) == pytest.approx({name: alone[name] for name in nudged}, rel=1e-6)


def test_filters_report_progress_and_can_be_stopped():
    def stop(_stage, done, total):
        if (done, total) == (1, 6):
            raise RuntimeError("stopped")

    with pytest.raises(RuntimeError, match="stopped"):
        extract_features(*phantom(), settings=FeatureSettings(families="filtered"), progress=stop)


def test_a_nan_that_a_filter_would_spread_into_the_tumour_is_refused():
    values = ct_values().astype(np.float32)
    values[7, 35, 44] = np.nan
    with pytest.raises(InputError, match="NaN"):
        extract_features(as_image(values), as_image(ball()), settings=FeatureSettings(families="filtered"))
