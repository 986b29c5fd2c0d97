"""Slabs, against hand calculations and a finely divided copy."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mcmo import FeatureSettings, InputError, extract_features
from mcmo.features.resampling import resample
from mcmo.imaging import load_region
from support.phantom import as_image, ball, ct_values, phantom


def column(values, tumour, thickness):
    """A region whose slices each hold one value, and whose tumour is a pixel wider on each slice."""
    image = np.array(values, float)[:, None, None] * np.ones((1, 60, 60))
    image[:, 0, 0] = -1000
    mask = np.zeros(image.shape, bool)
    for width, index in enumerate(tumour, start=6):
        mask[index, 2:40, 2 : 2 + width] = True
    spacing = (1, 1, thickness)
    return load_region(as_image(image, spacing), as_image(mask, spacing))


def test_slabs_are_overlap_weighted_means_centred_on_the_tumour():
    slabs = resample(column([0, 10, 20, 30, 40, 50], [1, 2, 3, 4], 3), 5, None)
    # The tumour spans 3 to 15 mm, so the slabs have edges at 1.5, 6.5, 11.5 and 16.5 mm.
    expected = [
        (1.5 * 0 + 3 * 10 + 0.5 * 20) / 5,
        (2.5 * 20 + 2.5 * 30) / 5,
        (0.5 * 30 + 3 * 40 + 1.5 * 50) / 5,
    ]
    assert slabs.image[:, 0, 0].tolist() == expected
    assert slabs.mask[:, 0].sum(axis=1).tolist() == [6, 8, 9]  # the middle centre is on a boundary
    assert (slabs.spacing, slabs.notes) == ((5, 1, 1), ())


@given(st.integers(2, 40), st.integers(2, 12), st.integers(0, 1000))
def test_slabs_equal_means_over_a_finely_divided_scan(quarter_mm, count, seed):
    values = np.random.default_rng(seed).integers(-100, 300, count + 12)
    slabs = resample(column(values, range(6, 6 + count), quarter_mm / 4), 5, None)
    eighths, length = np.repeat(values, 2 * quarter_mm), 2 * quarter_mm * count
    covered = -(-length // 40) * 40
    start = 12 * quarter_mm - (covered - length) // 2
    assert (
        slabs.image[:, 0, 0].tolist()
        == eighths[start : start + covered].reshape(-1, 40).mean(axis=1).tolist()
    )


@pytest.mark.parametrize("thickness", [5, 5.0000004, 4.9999])
def test_a_five_millimetre_scan_passes_through_untouched(thickness):
    inputs = as_image(ct_values(), (0.8, 0.8, thickness)), as_image(ball(), (0.8, 0.8, thickness))
    assert extract_features(*inputs) == extract_features(*inputs, settings=FeatureSettings(None))


def test_noise_in_the_slice_spacing_moves_no_slab():
    exact, noisy = (resample(column(range(14), range(2, 12), mm), 5, None) for mm in (1.0, 1.0000002))
    assert np.array_equal(exact.image, noisy.image)
    assert np.array_equal(exact.mask, noisy.mask)


def test_cropping_the_ct_changes_nothing_while_it_covers_the_slabs():
    image, mask = phantom()
    assert extract_features(image[10:40, 20:50, 3:12], mask) == extract_features(image, mask)


def test_a_slab_that_passes_the_end_of_the_ct_averages_what_exists_with_a_note():
    slabs = resample(column([10, 20, 30, 40, 50], [0, 1, 2, 3], 3), 5, None)
    assert slabs.image[0, 0, 0] == pytest.approx((3 * 10 + 0.5 * 20) / 3.5)
    assert "CT ends" in slabs.notes[0]


def test_pixels_of_twice_the_size_are_means_of_four():
    mask = ball(0)
    mask[4:8, 20:40, 10:40] = True
    resampled = resample(load_region(as_image(ct_values()), as_image(mask)), None, 1.6)
    assert np.array_equal(
        resampled.image, ct_values()[4:8, 20:40, 10:40].reshape(4, 10, 2, 15, 2).mean(axis=(2, 4))
    )
    assert resampled.mask.all()
    assert resampled.spacing == (3, 1.6, 1.6)


def test_a_common_pixel_spacing_brings_two_scanners_textures_together():
    def contrast(pixel, settings):
        size, spacing = (round(51.2 / pixel), round(51.2 / pixel), 16), (pixel, pixel, 3)
        y, x = np.indices(size[:2]) * pixel
        pattern = np.tile(100 * np.sin(x / 2) * np.cos(y / 3), (16, 1, 1))
        images = as_image(pattern, spacing), as_image(ball(size=size, spacing=spacing), spacing)
        return extract_features(*images, settings=settings)["texture_contrast"]

    common = FeatureSettings(pixel_spacing=1.6)
    assert contrast(0.8, None) / contrast(0.4, None) > 1.8
    assert contrast(0.8, common) == pytest.approx(contrast(0.4, common), rel=0.1)


def test_resampling_to_too_many_voxels_is_refused():
    spacing = (5, 5, 20)
    with pytest.raises(InputError, match="Resampling would give over"):
        extract_features(
            as_image(ct_values(), spacing),
            as_image(ball(), spacing),
            settings=FeatureSettings(0.1, pixel_spacing=0.1),
        )
