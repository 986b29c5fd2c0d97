import numpy as np
import pytest
from scipy.ndimage import distance_transform_edt

from mcmo.features import FeatureSettings, extract_features
from support.phantom import as_image, ball, stored_as

RIM = FeatureSettings(families="rim")


def haloed(slice_mm, noise=15, centre_mm=(24, 24, 25)):
    """A tumour of 150 HU in a 3 mm halo of 40 HU, in fat: the CT, the tumour and the halo."""
    spacing = (0.8, 0.8, slice_mm)
    tumour = ball(12, centre_mm, (60, 60, round(50 / slice_mm)), spacing)
    halo = ~tumour & (distance_transform_edt(~tumour, sampling=spacing[::-1]) <= 3)
    values = np.select([tumour, halo], [150, 40], -100) + np.random.default_rng(0).normal(
        0, noise, halo.shape
    )
    return [as_image(array, spacing) for array in (np.rint(values).astype(np.int16), tumour, halo)]


@pytest.mark.parametrize("slice_mm", [1, 5])
def test_neither_the_tumour_nor_the_fat_beyond_shows_in_the_rim(slice_mm):
    ct, tumour, _ = haloed(slice_mm)
    assert extract_features(ct, tumour, settings=RIM)["rim_intensity_mean"] == pytest.approx(40, abs=1)
    ct, tumour, _ = haloed(slice_mm, noise=0)
    values = extract_features(ct, tumour, settings=RIM)
    assert values["rim_intensity_minimum"] == values["rim_intensity_maximum"] == 40


def test_the_rim_is_measured_as_the_paper_would_measure_a_shell_given_as_the_mask():
    ct, tumour, halo = haloed(2)
    rim = extract_features(ct, tumour, settings=FeatureSettings(None, families="rim"))
    shell = extract_features(ct, halo, settings=FeatureSettings(None))
    assert len(rim) == 30
    assert dict(rim) == pytest.approx({name: shell[name.removeprefix("rim_")] for name in rim})


def test_storage_order_changes_nothing():
    ct, tumour, _ = haloed(1)
    turned = [stored_as(image, (1, 2, 0), (False, True, True)) for image in (ct, tumour)]
    assert dict(extract_features(*turned, settings=RIM)) == dict(extract_features(ct, tumour, settings=RIM))


def test_a_rim_that_the_scan_cuts_off_is_said_to_be():
    assert not extract_features(*haloed(1)[:2], settings=RIM).notes
    values = extract_features(*haloed(1, centre_mm=(13, 24, 25))[:2], settings=RIM)
    assert any("part of the rim is missing" in note for note in values.notes)


def test_a_scan_that_is_blank_outside_the_tumour_has_no_rim_but_is_still_measured():
    mask = ball()
    ct = as_image(np.where(mask, np.random.default_rng(0).normal(60, 40, mask.shape), np.nan))
    values = extract_features(ct, as_image(mask), settings=FeatureSettings(None, families="paper,rim"))
    assert [name for name in values if np.isnan(values[name])] == [name for name in values if "rim_" in name]
    assert any("rim's features are missing" in note for note in values.notes)
