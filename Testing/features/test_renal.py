"""The errors allowed here are the ones that docs/kidney.md states."""

from dataclasses import replace

import numpy as np
import pytest
import SimpleITK as sitk
from scipy import ndimage
from scipy.spatial.distance import pdist

from mcmo.features import (
    FeatureSettings,
    extract_features,
    measure,
    measure_variants,
    region_for,
    tumour_parts,
)
from mcmo.features.families.renal.morphology import grown
from support.kidney import Ball, scan, true_growth
from support.phantom import as_image, stored_as, with_segments

RENAL = FeatureSettings(families="renal")
NEED_KIDNEY = ("renal_exophytic_share", "renal_contact_area", "renal_kidney_ratio")
TUMOUR = Ball((27, 0, 0), 20, 120)
SMALL = Ball((27, 0, 0), 12, 100)
CONTENTS = FLUID, FAT, CALCIUM = Ball((-7, 0, 2), 10, 5), Ball((10, 0, -3), 6, -80), Ball((2, 12, 0), 4, 700)

thin_and_thick = pytest.mark.parametrize(
    "scanner", [{"slice_mm": 1, "noise": 25}, {"slice_mm": 5, "noise": 12}], ids=["1 mm", "5 mm"]
)


def measured(ct, labels):
    return extract_features(ct, labels, 2, RENAL)


def relabelled(labels, change):
    return as_image(change(sitk.GetArrayFromImage(labels)).astype(np.uint8), labels.GetSpacing())


@thin_and_thick
@pytest.mark.parametrize(
    "tumour",
    [
        Ball((5, 0, 0), 12, 90),
        Ball((0, 27, 10), 8, 140),
        Ball((0, 0, 52), 18, 220),
        Ball((40, 0, 15), 30, 60),
    ],
    ids=["endophytic", "small", "polar", "large"],
)
def test_size_growth_and_enhancement(tumour, scanner):
    values = measured(*scan(tumour, **scanner))
    share, contact = true_growth(tumour)
    assert values["renal_axial_diameter"] == pytest.approx(2 * tumour.radius, abs=0.6)
    assert values["renal_exophytic_share"] == pytest.approx(share, abs=0.03)
    assert values["renal_contact_area"] == pytest.approx(contact, rel=0.15)
    assert values["renal_kidney_ratio"] == pytest.approx(tumour.hu / 180, abs=0.04)
    assert values["renal_fluid_share"] == values["renal_fat_share"] == values["renal_calcified_volume"] == 0


@thin_and_thick
@pytest.mark.parametrize(("tumour_hu", "kidney_hu"), [(120, 180), (35, 35)], ids=["enhanced", "unenhanced"])
def test_fluid_fat_and_calcium(tumour_hu, kidney_hu, scanner):
    values = measured(*scan(replace(TUMOUR, hu=tumour_hu), CONTENTS, kidney_hu=kidney_hu, **scanner))
    assert values["renal_fluid_share"] == pytest.approx(FLUID.volume / TUMOUR.volume, abs=0.025)
    assert values["renal_fat_share"] == pytest.approx(FAT.volume / TUMOUR.volume, abs=0.015)
    allowed = 0.1 if scanner["slice_mm"] == 1 else 0.3
    assert values["renal_calcified_volume"] == pytest.approx(CALCIUM.volume, rel=allowed)


@thin_and_thick
@pytest.mark.parametrize(("hu", "fluid", "fat"), [(5, 1, 0), (-70, 0, 1), (35, 0, 0)])
def test_a_uniform_mass_is_all_of_one_kind_whatever_the_noise(hu, fluid, fat, scanner):
    values = measured(*scan(replace(SMALL, hu=hu), **scanner))
    assert (values["renal_fluid_share"], values["renal_fat_share"]) == pytest.approx(
        (fluid, fat), abs=0.08 if fluid or fat else 0
    )


def test_gas_and_an_outline_that_strays_into_the_fat_are_neither_fat_nor_fluid():
    ct, labels = scan(replace(SMALL, hu=45), [Ball((0, 0, 0), 5, -1000)])
    generous = relabelled(labels, lambda array: np.where(ndimage.binary_dilation(array == 2), 2, array))
    values = measured(ct, generous)
    assert values["renal_fluid_share"] == values["renal_fat_share"] == 0


@thin_and_thick
@pytest.mark.parametrize(("tumour_hu", "vessel_hu"), [(230, 380), (55, 330)])
def test_enhancing_tumour_and_vessels_are_not_calcium(tumour_hu, vessel_hu, scanner):
    values = measured(*scan(replace(SMALL, hu=tumour_hu), vessel_hu=vessel_hu, **scanner))
    assert values["renal_calcified_volume"] == 0


def test_faint_calcium_counts_without_contrast_and_a_rib_at_the_edge_never():
    faint, rib = Ball((0, 0, 0), 4, 250), Ball((17, 0, 0), 6, 900)
    values = measured(*scan(replace(SMALL, hu=35), [faint], kidney_hu=35))
    assert values["renal_calcified_volume"] == pytest.approx(faint.volume, rel=0.1)
    assert measured(*scan(SMALL, [rib]))["renal_calcified_volume"] == 0


@thin_and_thick
@pytest.mark.parametrize("sigma", [0.6, 1.5, 3])
@pytest.mark.parametrize("hu", [-50, 130])
def test_edge_width_follows_the_blur_and_not_the_contrast(hu, sigma, scanner):
    values = measured(*scan(Ball((27, 0, 0), 15, hu), edge_sigma=sigma, **scanner))
    assert values["renal_edge_width"] == pytest.approx(2.563 * sigma, abs=0.4, rel=0.12)


@pytest.mark.parametrize("change", [ndimage.binary_dilation, ndimage.binary_erosion])
def test_edge_width_hardly_depends_on_the_outline(change):
    ct, labels = scan(SMALL, edge_sigma=1.5)
    off = relabelled(labels, lambda array: 2 * change(array == 2, iterations=2))
    assert measured(ct, off)["renal_edge_width"] == pytest.approx(2.563 * 1.5, rel=0.12)


def test_the_diameter_is_axial_and_in_any_direction():
    z, y, x = np.ogrid[-30:30, -30:30, -30:30]
    leaning = ((x + 2 * y - z) / 40) ** 2 + ((2 * x - y) / 18) ** 2 + (z / 28) ** 2 <= 1
    spacing = (0.7, 0.9, 3.0)
    values = extract_features(
        as_image(leaning * 150.0 - 80, spacing), as_image(leaning, spacing), None, RENAL
    )
    expected = max(pdist(np.argwhere(plane) * [0.9, 0.7]).max(initial=0) for plane in leaning if plane.any())
    assert values["renal_axial_diameter"] == pytest.approx(expected, rel=1e-4)


def test_storage_order_and_the_margin_that_was_loaded_change_nothing():
    ct, labels = scan(TUMOUR, CONTENTS, slice_mm=5)
    fine = [sitk.Expand(image, [2, 1, 1], sitk.sitkNearestNeighbor) for image in (ct, labels)]
    plain = dict(measured(*fine))
    turned = [stored_as(image, (2, 0, 1), (True, True, False)) for image in fine]
    assert dict(measured(*turned)) == pytest.approx(plain, rel=1e-9)
    assert dict(measure(region_for(*fine, 2, RENAL, context_mm=80), RENAL)) == pytest.approx(plain, rel=1e-9)


def test_a_film_of_kidney_around_the_tumour_or_a_gap_between_them_changes_little():
    ct, labels = scan(SMALL)
    share, contact = true_growth(SMALL)
    for beside in 1, 0:

        def change(array, beside=beside):
            return np.where(ndimage.binary_dilation(array == 2) & (array != 2), beside, array)

        values = measured(ct, relabelled(labels, change))
        assert values["renal_exophytic_share"] == pytest.approx(share, abs=0.05)
        assert values["renal_contact_area"] == pytest.approx(contact, rel=0.35)


@pytest.mark.parametrize(("side", "expected"), [("flat", 0.5), ("cylindrical", 0.55)])
def test_the_outline_has_no_more_of_a_dome_than_the_kidney_has(side, expected):
    z, y, x = np.ix_(np.arange(-60, 60, 3.0), np.arange(-45, 45), np.arange(-40, 55) + 0.5)
    across = (abs(x) < 30) & (abs(y) < 40) if side == "flat" else x**2 + y**2 < 30**2
    labels = np.where((x - 30) ** 2 + y**2 + z**2 < 15**2, 2, across & (abs(z) < 55)).astype(np.uint8)
    values = measured(as_image(np.where(labels, 100.0, -100), (1, 1, 3)), as_image(labels, (1, 1, 3)))
    assert values["renal_exophytic_share"] == pytest.approx(expected, abs=0.03)


def test_a_kidney_segment_may_include_the_tumour():
    ct, labels = scan(SMALL, slice_mm=5)
    layers = with_segments(
        sitk.Compose(labels > 0, labels == 2),
        {"ID": "a", "Name": "Kidney", "LabelValue": 1, "Layer": 0},
        {"ID": "b", "Name": "Tumour", "LabelValue": 1, "Layer": 1},
    )
    assert dict(extract_features(ct, layers, None, RENAL)) == dict(measured(ct, labels))


def test_without_a_kidney_three_measures_are_missing_and_say_why():
    ct, labels = scan(SMALL, slice_mm=5)
    values = extract_features(ct, labels == 2, None, RENAL)
    assert tuple(name for name in values if np.isnan(values[name])) == NEED_KIDNEY
    assert any("exophytic share" in note and "kidney" in note for note in values.notes)


def test_what_a_scan_cannot_show_is_missing_and_says_why():
    mask = np.zeros((6, 30, 30), bool)
    mask[2:4, 10:20, 10:20] = True
    spacing = (1, 1, 5)
    values = extract_features(
        as_image(np.full(mask.shape, -50.0), spacing), as_image(mask, spacing), None, RENAL
    )
    assert np.isnan(
        [values["renal_fluid_share"], values["renal_fat_share"], values["renal_edge_width"]]
    ).all()
    assert any("all edge" in note for note in values.notes)
    assert any("no step" in note for note in values.notes)


def test_a_tumour_that_the_scan_cuts_off_is_measured_as_far_as_it_shows():
    ct, labels = scan(SMALL)
    middle = ct.GetDepth() // 2
    values = measured(ct[:, :, :middle], labels[:, :, :middle])
    share, contact = true_growth(SMALL)
    assert values["renal_exophytic_share"] == pytest.approx(share, abs=0.05)
    assert values["renal_contact_area"] == pytest.approx(contact / 2, rel=0.15)
    assert values["renal_edge_width"] == pytest.approx(1.54, abs=0.4)


def test_a_nudged_outline_moves_the_measures_little():
    region = region_for(*scan(TUMOUR, CONTENTS, slice_mm=5), 2, RENAL)
    drawn = dict(measure(region, RENAL))
    nudged = measure_variants(region, RENAL)
    assert len(nudged) == 6
    for values in nudged.values():
        assert dict(values) == pytest.approx(drawn, rel=0.25)


def test_the_parts_that_are_shown_are_the_ones_that_were_counted():
    region = region_for(*scan(TUMOUR, CONTENTS, slice_mm=5), 2, RENAL)
    values, parts = measure(region, RENAL), tumour_parts(region)
    for title in "Fluid", "Fat", "Exophytic":
        assert parts[title].sum() / region.mask.sum() == pytest.approx(values[f"renal_{title.lower()}_share"])
    assert parts["Calcified"].sum() * region.grid.voxel_mm3 == pytest.approx(values["renal_calcified_volume"])
    assert region.image[parts["Calcified"]].min() > 300
    assert not (parts["Rim"] & region.mask).any()


@pytest.mark.parametrize("spacing", [(0.5, 0.9, 0.7), (5, 0.8, 0.8), (1, 1, 1)])
def test_growing_equals_a_distance_transform(spacing):
    mask = np.random.default_rng(0).uniform(size=(9, 21, 19)) < 0.004
    expected = ndimage.distance_transform_edt(~mask, sampling=spacing) <= 3
    assert np.array_equal(grown(mask, np.array(spacing), 3), expected)
