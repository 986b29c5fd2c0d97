"""Extraction settings, and the mode that runs pyradiomics' own extractor."""

import json
import logging
import pickle
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import SimpleITK as sitk
from radiomics.featureextractor import RadiomicsFeatureExtractor

from mcmo import FeatureSettings, InputError, extract_features
from mcmo.features import find_volume
from support.phantom import as_image, ball, ct_values, phantom, saved, stored_as

PARAMETERS = {"featureClass": {"firstorder": None, "glcm": ["Contrast"]}, "setting": {"binWidth": 10}}
YAML = "# Größe\nsetting:\n  binWidth: 10.0\nfeatureClass:\n  glcm: [Contrast]\n  firstorder:\n"


def settings_from(folder, text, encoding="utf-8"):
    (folder / "params.yaml").write_text(text, encoding=encoding)
    return FeatureSettings(pyradiomics_params=folder / "params.yaml")


@pytest.mark.parametrize(
    "given",
    [
        {},
        {"slice_thickness": None},
        {"bin_width": np.int64(10), "pixel_spacing": 1},
        {"pyradiomics_params": PARAMETERS},
        {"families": ["filtered"], "bin_width": 10},
    ],
)
def test_settings_survive_json_and_pickling(given):
    settings = FeatureSettings(**given)
    again = FeatureSettings.from_dict(json.loads(json.dumps(settings.to_dict())))
    assert settings == again == pickle.loads(pickle.dumps(settings)) == replace(settings)
    assert hash(settings) == hash(again)
    assert (settings == FeatureSettings(5.0, 25.0)) == (not given)


def test_the_first_stored_format_is_read():
    stored = {"version": 1, "slice_thickness": None, "bin_width": 10.0, "pixel_spacing": 0.8}
    assert FeatureSettings.from_dict(stored) == FeatureSettings(None, 10, pixel_spacing=0.8)


@pytest.mark.parametrize("families", ["standard,paper", " Paper, STANDARD", ["standard", "paper,paper"]])
def test_families_are_stored_in_one_order_however_they_are_given(families):
    stored = FeatureSettings(families=families).to_dict()
    assert (stored["version"], stored["families"]) == (2, ["paper", "standard"])
    assert FeatureSettings.from_dict(stored).families == ("paper", "standard")


def test_the_default_is_stored_as_it_was_before_there_were_families():
    released = '{"version": 1, "slice_thickness": 5.0, "bin_width": 25.0, "pixel_spacing": null}'
    assert json.dumps(FeatureSettings(families=["paper"]).to_dict()) == released
    assert FeatureSettings.from_dict(json.loads(released)).families == ("paper",)


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"families": "paper,wavelets"}, "no feature family wavelets. Choose from: paper"),
        ({"families": []}, "No family is chosen"),
        ({"families": "standard", "slice_thickness": None}, "slice_thickness.* does not apply"),
        ({"families": "standard,filtered", "pixel_spacing": 2}, "pixel_spacing.* does not apply"),
        ({"families": "paper", "pyradiomics_params": PARAMETERS}, "sets its own"),
    ],
)
def test_families_that_cannot_be_measured_as_asked_are_refused(given, cause):
    with pytest.raises(InputError, match=cause):
        FeatureSettings(**given)


def test_settings_know_which_features_they_give():
    names = "intensity_mean@venous", "Original.GLCM.Idm", "wavelet-HHH_glcm_Idm", "square_glcm_Idm", "age"
    assert list(map(FeatureSettings(families="paper,filtered").gives, names)) == [1, 0, 1, 0, 0]
    assert list(map(FeatureSettings(pyradiomics_params=PARAMETERS).gives, names)) == [0, 1, 1, 1, 0]


@pytest.mark.parametrize("given", [{}, {"families": "standard"}, {"pyradiomics_params": {}}])
def test_every_mode_measures_the_largest_lesion_unless_told_otherwise(given):
    large, small = ball(), ball(5.5, (42, 8, 36))
    images, volumes = (as_image(ct_values()), as_image(large | small)), []
    for lesion in (None, 2, "all"):
        features = extract_features(*images, settings=FeatureSettings(**given), lesion=lesion)
        volumes.append(list(features.values())[find_volume(list(features))])
    counts = np.array([large.sum(), small.sum(), large.sum() + small.sum()])
    assert volumes == pytest.approx(counts * 0.8 * 0.8 * 3, rel=0.03)


def test_the_description_states_what_was_set():
    assert (
        "on 3 mm slices and 1 mm pixels, with grey levels 10 HU" in FeatureSettings(3, 10, None, 1).describe()
    )
    assert "binWidth 10" in FeatureSettings(pyradiomics_params=PARAMETERS).describe()


@pytest.mark.parametrize("name", ["slice_thickness", "bin_width", "pixel_spacing"])
@pytest.mark.parametrize("value", [0, -1, 1e9, float("nan"), "5", True])
def test_a_setting_that_is_no_sensible_number_is_refused(name, value):
    with pytest.raises(InputError, match=name.replace("_", " ")):
        FeatureSettings(**{name: value})


@pytest.mark.parametrize(
    "other", [{"slice_thickness": 5.0}, {"slice_thickness": None}, {"bin_width": 25}, {"pixel_spacing": 1}]
)
def test_a_parameter_file_with_another_setting_is_refused(other):
    with pytest.raises(InputError, match="sets its own"):
        FeatureSettings(pyradiomics_params=PARAMETERS, **other)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_parameter_file_is_held_by_its_content(tmp_path, encoding):
    settings = settings_from(tmp_path, YAML, encoding)
    assert settings == FeatureSettings(pyradiomics_params=PARAMETERS)
    assert tmp_path.name not in json.dumps(settings.to_dict()) + settings.describe() + repr(settings)


@pytest.mark.parametrize(
    ("stored", "cause"),
    [
        ({"version": 3}, "newer release"),
        ({"version": 1}, "damaged"),
        ([], "damaged"),
        ({"version": 1, "pyradiomics_params": "params.yaml"}, "damaged"),
        ({"version": 1, "pyradiomics_params": {"setting": {"interpolator": "ReadImage"}}}, "Interpolator"),
        ({"version": 1, "pyradiomics_params": {"extensions": ["code.py"]}}, "extensions"),
    ],
)
def test_stored_settings_that_are_not_plain_known_data_are_refused(stored, cause):
    with pytest.raises(InputError, match=cause):
        FeatureSettings.from_dict(stored)


ALIASES = "a0: &a0 [1, 1]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in range(1, 60))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no 'setting'"),
        ("setting: {binwidth: 25}", "binwidth"),
        ("featureClass: {glcm: [Kontrast]}", "Kontrast"),
        ("setting: {binWidth: '25'}", "without quotes"),
        ("setting: {binWidth: }", "must be a number"),
        ("setting: [", "params.yaml"),
        ("setting: !!python/object/apply:os.getcwd []", "constructor"),
        ("imageType: {Wavelet: {level: 1000000}}", "level is above"),
        (ALIASES, "far longer"),
        ("#" * 100_001, "larger than"),
    ],
    ids=range(10),
)
def test_a_bad_parameter_file_is_refused_quietly(tmp_path, capfd, text, cause):
    with pytest.raises(InputError, match=cause):
        settings_from(tmp_path, text)
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize(
    "more",
    [
        {},
        {"setting": {"resampledPixelSpacing": [2, 2, 2], "padDistance": 3}},
        {"setting": {"normalize": True, "normalizeScale": 100}},
        {"imageType": {"LoG": {"sigma": [3.0]}, "Wavelet": {"binWidth": 5}, "Square": {}}},
    ],
)
def test_a_parameter_file_gives_what_pyradiomics_gives_on_the_whole_scan(more):
    parameters = {**PARAMETERS, **more}
    image, mask = as_image(ct_values()), as_image(ball())
    mask[60, 60, 14] = 1  # a speck, which this mode keeps if all lesions are asked for
    theirs = RadiomicsFeatureExtractor(parameters, additionalInfo=False).execute(image, mask)
    stored = stored_as(image, (2, 0, 1), (True, False, True)), mask * 3
    ours = extract_features(*stored, settings=FeatureSettings(pyradiomics_params=parameters), lesion="all")
    assert dict(ours) == pytest.approx({name: float(value) for name, value in theirs.items()}, rel=1e-6)


def test_a_parameter_file_gives_the_published_row_of_a_real_scan(data):
    case, settings = (
        data / "ct/kidney/case0",
        FeatureSettings(pyradiomics_params=data / "tables/ccrcc_params.yaml"),
    )
    features = extract_features(case / "arterial.nii.gz", case / "mask.nii.gz", 2, settings)
    names = "shape_VoxelVolume", "firstorder_Mean", "glcm_Contrast", "glcm_Autocorrelation"
    published = [7824.0622, 121.101238, 4.1331816, 99.1194417]
    assert [features[f"original_{name}"] for name in names] == pytest.approx(published, rel=1e-7)


def test_a_parameter_file_changes_nothing_outside_the_extraction(caplog):
    level, tolerance = (
        logging.getLogger("radiomics").level,
        sitk.ProcessObject.GetGlobalDefaultCoordinateTolerance(),
    )
    settings = FeatureSettings(
        pyradiomics_params={**PARAMETERS, "setting": {"geometryTolerance": 5.0, "label": 9}}
    )
    with caplog.at_level(logging.DEBUG):
        assert extract_features(*phantom(), settings=settings)["original_firstorder_Mean"] > 100
    assert caplog.records == []
    assert logging.getLogger("radiomics").level == level
    assert sitk.ProcessObject.GetGlobalDefaultCoordinateTolerance() == tolerance


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        ({"binWidth": 1e-6}, "grey levels"),
        ({"binCount": 10**6}, "grey levels"),
        ({"normalize": True, "normalizeScale": 1e9}, "grey levels"),
        ({"resampledPixelSpacing": [0.001] * 3}, "would give over"),
        ({"resampledPixelSpacing": [1, 1]}, "cannot measure.*dimensionality"),
        ({"minimumROISize": 5000}, "needs more than minimumROISize"),
        ({"resampledPixelSpacing": [1, 1, 40], "minimumROIDimensions": 3}, "spans 2 dimensions"),
        ({"resampledPixelSpacing": [99, 99, 99]}, "No voxel of the segment is left"),
        ({"resegmentRange": [2000, 3000]}, "cannot measure.*excluded too many"),
    ],
)
def test_parameters_that_cannot_work_on_a_case_are_refused(setting, cause):
    with pytest.raises(InputError, match=cause):
        extract_features(*phantom(), settings=FeatureSettings(pyradiomics_params={"setting": setting}))


def test_extraction_imports_only_what_it_needs(tmp_path):
    paths = [saved(image, tmp_path / f"{number}.nii.gz") for number, image in enumerate(phantom())]
    program = (
        "import sys, mcmo; mcmo.FeatureSettings(); print('SimpleITK' in sys.modules)\n"
        "mcmo.extract_features(*sys.argv[1:])\n"
        "print({'pydicom', 'highdicom', 'scipy.ndimage', 'scipy.spatial', 'pandas'} & set(sys.modules))"
    )
    finished = subprocess.run(
        [sys.executable, "-c", program, *paths], capture_output=True, text=True, check=True
    )
    assert (finished.stdout.split(), finished.stderr) == (["False", "set()"], "")
