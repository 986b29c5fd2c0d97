import numpy as np
import pytest

from mcmo.base import InputError
from mcmo.features.phases import PhasedName, combine_phases, features_by_phase, in_scan_order, is_unenhanced

FEATURES = ("geometry_volume", "intensity_mean")
THREE_PHASES = {"venous": [9.0, 90.0], "Pre-contrast": [7.0, 30.0], "arterial": [8.0, 150.0]}


def combined(by_phase, features=FEATURES, wanted=None):
    values, names = combine_phases(by_phase, features, wanted)
    return dict(zip(names, values.T.tolist(), strict=True))


def test_two_phases_stand_side_by_side_with_their_change():
    tables = {"arterial": [[8, 150], [3, 60]], "venous": [[9, 90], [4, 75]]}
    assert combined(tables) == {
        "geometry_volume@arterial": [8, 3],
        "intensity_mean@arterial": [150, 60],
        "geometry_volume@venous": [9, 4],
        "intensity_mean@venous": [90, 75],
        "intensity_mean_change@arterial@venous": [-60, 15],
    }


def test_an_unenhanced_phase_gives_enhancement_and_washout_in_whatever_order_it_is_named():
    assert list(combined(THREE_PHASES).items())[6:] == [
        ("intensity_mean_enhancement@Pre-contrast@arterial", 120),
        ("intensity_mean_enhancement@Pre-contrast@venous", 60),
        ("intensity_mean_change@arterial@venous", -60),
        ("intensity_mean_washout@Pre-contrast@arterial@venous", 0.5),
    ]


def test_washout_stays_finite_in_a_tumour_that_does_not_enhance():
    values = combined({"plain": [1, 20], "arterial": [1, 20], "delayed": [1, 18]})
    assert values["intensity_mean_washout@plain@arterial@delayed"] == 0.2


def test_what_rests_on_a_missing_value_is_missing():
    values = combined(THREE_PHASES | {"Pre-contrast": [np.nan, np.nan]})
    assert [name for name in values if np.isnan(values[name])] == [n for n in values if "Pre-contrast" in n]


def test_only_statistics_in_hounsfield_units_are_subtracted():
    in_hu = ["original_firstorder_Mean", "original.firstorder.90Percentile", "rim_intensity_median"]
    others = ["wavelet-LLH_firstorder_Mean", "original_firstorder_MeanAbsoluteDeviation", "intensity_sum"]
    names = combined({"a": np.zeros(6), "b": np.ones(6)}, in_hu + others)
    assert list(names)[12:] == [f"{feature}_change@a@b" for feature in in_hu]


def test_names_say_what_to_measure_and_are_computed_again_from_that_alone():
    everything = combined(THREE_PHASES)
    wanted = ["intensity_mean_change@arterial@venous", "geometry_volume@venous"]
    assert features_by_phase(wanted) == {
        "arterial": ("intensity_mean",),
        "venous": ("intensity_mean", "geometry_volume"),
    }
    measured = {"venous": [90, 9], "arterial": [150, np.nan]}
    assert combined(measured, FEATURES[::-1], wanted) == {name: everything[name] for name in wanted}
    assert all(str(PhasedName.parse(name)) == name for name in everything)
    assert features_by_phase(FEATURES) == {}


@pytest.mark.parametrize(
    "phase",
    ["unenhanced", "Non-Contrast", "noncon", "PRE", "pre contrast", "Native", "nativ", "NCCT", "平扫"],
)
def test_usual_names_of_a_scan_without_contrast(phase):
    assert is_unenhanced(phase)


@pytest.mark.parametrize("phase", ["contrast", "enhanced", "post-contrast", "NP", "pre-treatment arterial"])
def test_other_names_are_not_taken_for_unenhanced(phase):
    assert not is_unenhanced(phase)


def test_phases_are_put_in_order_only_as_far_as_their_names_tell():
    assert in_scan_order(["EP", "NP", "late arterial", "pre"]) == ["pre", "late arterial", "NP", "EP"]
    assert in_scan_order(["venous", "35 s", "native"]) == ["native", "venous", "35 s"]


def test_a_name_that_could_not_be_taken_apart_again_is_refused():
    with pytest.raises(InputError, match="'delay @ 5 min' holds an @"):
        combine_phases({"arterial": [1, 2], "delay @ 5 min": [1, 2]}, FEATURES)
