from functools import cache

import numpy as np
import pytest
import SimpleITK as sitk

from mcmo.base import InputError
from mcmo.imaging import load_region, volume_of_array
from mcmo.imaging.registration import match_outline
from mcmo.samples.phantom import Phantom, Scanner, Tumour
from support.phantom import stored_as

TUMOUR = Tumour(
    seed=3, diameter_mm=32, enhancement_hu=110, heterogeneity_hu=20, necrosis=0.3, lobulation=0.05
)


def phantom(tumour=TUMOUR, **scanner):
    return Phantom(tumour, Scanner(**scanner), TUMOUR.centre, np.full(3, 130.0))


@cache
def outlined():
    arterial = phantom(slice_mm=2)
    return load_region(arterial.scan(), arterial.segmentation(), 2)


def moved(image, shift=(0, 0, 0)):
    origin = np.add(image.GetOrigin(), shift)
    return volume_of_array(sitk.GetArrayFromImage(image), image.GetSpacing(), origin, image.GetDirection())


@pytest.mark.parametrize("shift", [(0, 0, 0), (4, -7, 12.5), (-9, 9, -26)])
def test_a_known_shift_is_found_on_a_noisy_thick_unenhanced_scan(shift):
    scan = phantom(pixel_mm=0.9, slice_mm=5, noise_hu=25).scan("unenhanced")
    match = match_outline(outlined(), moved(scan, shift))
    assert np.linalg.norm(np.subtract(match.shift_mm, shift)) < 1
    assert f"moved by {match.distance_mm:.1f} mm" in match.note


def test_storage_order_changes_nothing():
    scan = phantom().scan("nephrographic")
    plain = match_outline(outlined(), moved(scan, (3, 2, -8)))
    turned = match_outline(outlined(), moved(stored_as(scan, (2, 0, 1), (True, False, True)), (3, 2, -8)))
    assert turned.shift_mm == pytest.approx(plain.shift_mm, abs=1e-3)


@pytest.mark.parametrize("level", [-110, 90, 400])
def test_a_scan_of_another_level_is_refused(level):
    elsewhere = Phantom(TUMOUR, Scanner(), TUMOUR.centre + np.array([0, 0, level]), np.full(3, 130.0)).scan()
    in_its_place = moved(elsewhere, (0, 0, -level))
    for scan in in_its_place, moved(elsewhere):
        with pytest.raises(InputError, match="cannot be carried"):
            match_outline(outlined(), scan)


def test_a_shift_beyond_any_breath_is_refused():
    with pytest.raises(InputError, match="36 mm away"):
        match_outline(outlined(), moved(phantom().scan(), (0, 0, 36)))


def test_the_same_body_without_this_tumour_is_refused():
    other = Tumour(
        seed=4, diameter_mm=25, enhancement_hu=110, heterogeneity_hu=20, necrosis=0, lobulation=0.05
    )
    with pytest.raises(InputError, match="cannot be carried"):
        match_outline(outlined(), moved(phantom(other).scan()))


@pytest.mark.parametrize("value", [0, -1000, np.nan])
def test_a_blank_scan_is_refused(value):
    blank = sitk.Cast(phantom().scan(), sitk.sitkFloat32) * 0 + value
    with pytest.raises(InputError, match="cannot be carried"):
        match_outline(outlined(), moved(blank))


def real_case(data, name):
    folder = data / "ct" / "kidney" / name
    region = load_region(folder / "arterial.nii.gz", folder / "mask.nii.gz", 2)
    return region, sitk.ReadImage(folder / "late.nii.gz")


@pytest.mark.parametrize("name", ["case0", "case1"])
def test_known_shifts_of_a_real_late_phase_are_recovered(data, name):
    region, late = real_case(data, name)
    breath = match_outline(region, moved(late)).shift_mm
    for shift in (0, 0, -15), (8.5, -8.5, 8.5):
        found = match_outline(region, moved(late, shift)).shift_mm
        assert np.linalg.norm(np.subtract(found, breath) - shift) < 1.5


@pytest.mark.parametrize(("name", "other"), [("case0", "case1"), ("case1", "case0")])
def test_another_real_patient_is_refused_even_with_the_kidneys_laid_on_each_other(data, name, other):
    region, _ = real_case(data, name)
    other_region, late = real_case(data, other)
    onto = region.grid.corners().mean(axis=0) - other_region.grid.corners().mean(axis=0)
    with pytest.raises(InputError, match="cannot be carried"):
        match_outline(region, moved(late, onto))
