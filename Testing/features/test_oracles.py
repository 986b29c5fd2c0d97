"""The features against IBSI, published values, pyradiomics' extractor, scipy and brute force."""

import csv
import logging

import numpy as np
import pytest
import SimpleITK as sitk
from hypothesis import given
from hypothesis import strategies as st
from radiomics import cShape
from radiomics.featureextractor import RadiomicsFeatureExtractor
from scipy import ndimage, stats
from scipy.spatial.distance import pdist

from mcmo import FeatureSettings, InputError, extract_features
from mcmo.features.extract import measure, measure_variants, region_for
from mcmo.features.mesh import area_and_volume
from mcmo.features.names import FEATURE_NAMES
from mcmo.features.resampling import resample
from mcmo.features.texture import IN_PYRADIOMICS as TEXTURE
from mcmo.imaging import contour_variants, load_region
from support.phantom import as_image, ball, ct_values, phantom

NATIVE = FeatureSettings(slice_thickness=None)

IBSI_CODES = {
    "geometry": "volume YEKZ surface_area C0JK surface_to_volume_ratio 2PR5 compactness_1 SKGS "
    "compactness_2 BQWJ spherical_disproportion KRCK roundness QCFX",
    "intensity": "mean Q4LE variance ECT3 skewness KE2A kurtosis IPH6 median Y12H minimum 1GSF maximum 84IY",
    "texture": "maximum_probability GYBY variance UR99 entropy TU9B difference_variance D3YU "
    "difference_entropy NTRS sum_average ZGXS sum_variance OEEB sum_entropy P6QZ energy 8ZQL contrast ACUI "
    "dissimilarity 8S9J inverse_difference IB1Z inverse_difference_normalized NDRX homogeneity WF0Z "
    "inverse_difference_moment_normalized 1QCO correlation NI2N autocorrelation QWB0 cluster_shade 7NFM "
    "cluster_prominence AE86 information_correlation_1 R8DG information_correlation_2 JN9H",
}

IN_PYRADIOMICS = {
    "geometry_surface_area": "shape_SurfaceArea",
    "geometry_roundness": "shape_Sphericity",
    "geometry_compactness_1": "shape_Compactness1",
    "geometry_compactness_2": "shape_Compactness2",
    "geometry_spherical_disproportion": "shape_SphericalDisproportion",
    "geometry_surface_to_volume_ratio": "shape_SurfaceVolumeRatio",
    **{
        f"intensity_{name}": f"firstorder_{name.title().replace('_', '')}"
        for name in (
            "minimum",
            "maximum",
            "mean",
            "median",
            "variance",
            "standard_deviation",
            "skewness",
            "kurtosis",
        )
    },
    **{ours: f"glcm_{theirs}" for ours, theirs in TEXTURE.items()},
}


def assert_matches_pyradiomics(region, settings):
    classes = {}
    for name in IN_PYRADIOMICS.values():
        classes.setdefault(name.split("_")[0], []).append(name.split("_")[1])
    extractor = RadiomicsFeatureExtractor(
        {"featureClass": classes}, binWidth=settings.bin_width, additionalInfo=False
    )
    same = resample(region, settings.slice_thickness, settings.pixel_spacing)
    theirs = extractor.execute(*(as_image(array, same.spacing[::-1]) for array in (same.image, same.mask)))
    ours = measure(region, settings)
    expected = {name: float(theirs[f"original_{other}"]) for name, other in IN_PYRADIOMICS.items()}
    assert {name: ours[name] for name in expected} == pytest.approx(expected, rel=1e-6)


def lumpy(seed):
    """An irregular tumour in one piece."""
    field = ndimage.gaussian_filter(np.random.default_rng(seed).normal(size=(16, 64, 64)), (1, 2.5, 2.5))
    pieces, _ = ndimage.label(ball(13) & (field > -0.01))
    return pieces == np.bincount(pieces[pieces > 0]).argmax()


def test_there_are_43_finite_features_in_a_fixed_order_and_nothing_is_logged(caplog, capfd):
    with caplog.at_level(logging.DEBUG):
        features = extract_features(*phantom())
    assert tuple(features) == FEATURE_NAMES
    assert len(set(FEATURE_NAMES)) == 43
    assert all(type(value) is float and np.isfinite(value) for value in features.values())
    assert (caplog.records, capfd.readouterr().err) == ([], "")


def test_the_ibsi_digital_phantom_gives_the_consensus_values(data):
    folder = data / "ct" / "ibsi"
    paths = folder / "digital-phantom/image/phantom.nii.gz", folder / "digital-phantom/mask/mask.nii.gz"
    features = dict(extract_features(*paths, settings=FeatureSettings(slice_thickness=None, bin_width=1)))
    features["intensity_kurtosis"] -= 3
    with (folder / "reference_values.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["configuration"] == "digital phantom"]
    consensus = {row["ibsi_code"]: row["value"] for row in rows if row["aggregation"] in ("", "3D, averaged")}
    expected = {
        f"{group}_{name}": float(consensus[code])
        for group, words in IBSI_CODES.items()
        for name, code in zip(words.split()[::2], words.split()[1::2], strict=True)
    }
    assert len(expected) == 35
    assert {name: float(f"{features[name]:.3g}") for name in expected} == expected


def test_real_kidney_tumours_give_their_published_values(data):
    first, second = (
        extract_features(case / "arterial.nii.gz", case / "mask.nii.gz", 2, NATIVE, lesion="all")
        for case in (data / "ct/kidney/case0", data / "ct/kidney/case1")
    )
    names = "geometry_volume", "intensity_mean", "texture_contrast", "texture_autocorrelation"
    assert [first[name] for name in names] == pytest.approx(
        [7824.0622, 121.101238, 4.1331816, 99.1194417], rel=1e-7
    )
    assert (round(second["geometry_volume"] / 1000, 2), round(second["intensity_mean"], 1)) == (7.27, 64.4)
    assert "3 lesions" in second.notes[0]


@pytest.mark.parametrize("case", ["case0", "case1"])
def test_real_kidney_tumours_match_pyradiomics_on_the_same_region(data, case):
    folder = data / "ct" / "kidney" / case
    assert_matches_pyradiomics(
        region_for(folder / "arterial.nii.gz", folder / "mask.nii.gz", 2), FeatureSettings()
    )


@pytest.mark.parametrize(
    "settings", [FeatureSettings(), NATIVE, FeatureSettings(2.0, 7.5, pixel_spacing=1.1)]
)
@pytest.mark.parametrize("seed", [0, 1])
def test_irregular_tumours_match_pyradiomics_on_the_same_region(settings, seed):
    assert_matches_pyradiomics(
        region_for(as_image(ct_values()), as_image(lumpy(seed)), None, settings), settings
    )


@given(st.integers(0, 10**6), st.floats(0.05, 0.95))
def test_the_mesh_equals_that_of_pyradiomics_for_every_kind_of_cube(seed, density):
    rng = np.random.default_rng(seed)
    mask, spacing = rng.random((6, 7, 8)) < density, rng.uniform(0.5, 5, 3)
    mask[0, 0, 0] = mask[-1, -1, -1] = True
    expected = cShape.calculate_coefficients(np.pad(mask, 1), spacing)[:2]
    assert area_and_volume(mask, tuple(spacing)) == pytest.approx(expected, rel=1e-9)


@pytest.mark.parametrize("spacing", [(0.8, 0.8, 3.0), (1.0, 1.0, 1.0)])
@pytest.mark.parametrize(
    "mask", [ball(), ball(9, (24, 24, 21)), ball() | ball(4, (44, 6, 39)), *map(lumpy, range(5))]
)
def test_the_principal_sizes_match_a_search_of_every_pair(mask, spacing):
    points = np.argwhere(mask & ~ndimage.binary_erosion(mask)) * spacing[::-1]
    distances = pdist(points)
    first_pair = np.argmax(distances > distances.max() - 1e-9)
    start, end = (points[index[first_pair]] for index in np.triu_indices(len(points), 1))
    axis = (end - start) / distances.max()
    across = points - np.outer(points @ axis, axis)
    principal = np.linalg.svd(across - across.mean(axis=0), full_matrices=False)[2][:2]
    expected = [distances.max(), *sorted(np.ptp(across @ principal.T, axis=0), reverse=True)]
    images = as_image(ct_values(), spacing), as_image(mask, spacing)
    features = extract_features(*images, settings=NATIVE, lesion="all")
    assert [features[f"geometry_size_p{n}"] for n in (1, 2, 3)] == pytest.approx(expected)


def test_the_sizes_of_a_block_are_taken_before_resampling_and_along_the_patients_axes():
    mask = ball(0)
    mask[4:8, 10:30, 10:20] = True
    names = [f"geometry_{name}" for name in ("volume", "size_x", "size_y", "size_z")]
    upright = extract_features(as_image(ct_values()), as_image(mask))
    assert [upright[name] for name in names] == pytest.approx([8 * 16 * 12, 8, 16, 12])
    turned = sitk.VersorTransform((0, 0, 1), np.arctan2(3, 4)).GetMatrix()
    oblique = extract_features(as_image(ct_values(), direction=turned), as_image(mask, direction=turned))
    assert [oblique[name] for name in names] == pytest.approx(
        [1536, 0.8 * 8 + 0.6 * 16, 0.6 * 8 + 0.8 * 16, 12]
    )


def test_intensity_features_match_scipy():
    features, values = extract_features(*phantom(), settings=NATIVE), ct_values()[ball()].astype(float)
    expected = [values.sum(), stats.skew(values), stats.kurtosis(values, fisher=False)]
    assert [features[f"intensity_{name}"] for name in ("sum", "skewness", "kurtosis")] == pytest.approx(
        expected
    )


@pytest.mark.parametrize("value", [0, 50, 37.1])
def test_a_tumour_of_one_value_has_defined_features(value):
    features = extract_features(as_image(np.where(ball(20), value, -80)), as_image(ball()))
    assert np.isfinite(list(features.values())).all()
    assert features["intensity_mean"] == pytest.approx(value)
    zero = "intensity_variance", "intensity_skewness", "intensity_kurtosis", "texture_contrast"
    assert [features[name] for name in zero] == [0, 0, 0, 0]
    assert features["texture_energy"] == features["texture_correlation"] == 1


def test_grey_levels_above_64_merge_into_it_with_a_note():
    values = ct_values().clip(0, None)
    values[6, 35, 24], values[7, 35, 20:28] = 0, np.arange(1580, 3180, 200)
    calcified, capped = (
        extract_features(as_image(one), as_image(ball()), settings=NATIVE)
        for one in (values, values.clip(0, 1599))
    )
    assert all(calcified[name] == capped[name] for name in TEXTURE)
    assert calcified["intensity_maximum"] == 2980
    assert "merged" in calcified.notes[-1]
    assert "merged" not in capped.notes[-1]


@pytest.mark.parametrize("outliers", [[-1000] * 8, [-3024] * 8, [-1000] * 5 + [-900, -800, -700]])
def test_gas_merges_into_the_tumours_lowest_grey_level(outliers):
    values, settings = ct_values(), FeatureSettings(None, bin_width=10)
    lowest = values[ball()].min()
    values[7, 35, 20:28] = outliers
    with_gas, filled = (
        extract_features(as_image(one), as_image(ball()), settings=settings)
        for one in (values, values.clip(lowest, None))
    )
    assert all(with_gas[name] == filled[name] for name in TEXTURE)
    assert with_gas["intensity_minimum"] == min(outliers)
    assert f"{8 / ball().sum():.2%} of its voxels" in with_gas.notes[-1]


def test_a_mask_whose_voxels_never_touch_is_refused():
    mask = ball(0)
    mask[4:8:2, 4:30:4, 4:30:4] = mask[9:12:2, 35:60:4, 35:60:4] = True
    mask[14, 1, 1] = mask[13, 2, 62] = mask[1, 62, 2] = True
    with pytest.raises(InputError, match="No two voxels"):
        extract_features(as_image(ct_values()), as_image(mask), settings=NATIVE)


def test_contour_variants_are_measured_unless_they_become_too_small():
    steps = []
    measured = measure_variants(load_region(*phantom()), progress=lambda _stage, *step: steps.append(step))
    assert steps == [(done, 6) for done in range(7)]
    volumes = [measured[name]["geometry_volume"] for name in ("shrunk", "shifted_left", "grown")]
    assert volumes[0] < volumes[1] == extract_features(*phantom())["geometry_volume"] < volumes[2]
    small = ball(0)
    small[5:9, 20:24, 20:24] = True
    assert set(measured) - set(measure_variants(load_region(as_image(ct_values()), as_image(small)))) == {
        "shrunk"
    }


@pytest.mark.parametrize("settings", [FeatureSettings(), FeatureSettings(8, pixel_spacing=2.5)])
@pytest.mark.parametrize("first_column", [0, 12])
def test_each_variant_measures_as_it_would_alone(settings, first_column):
    image, mask = phantom()
    region = load_region(image[first_column:, :, :], mask, margin_mm=np.inf)
    alone = {name: measure(variant, settings) for name, variant in contour_variants(region).items()}
    assert measure_variants(region, settings) == alone
