"""Contour variants, Dice, and saving a case."""

import numpy as np
import pytest
import SimpleITK as sitk
from scipy import ndimage

from mcmo import InputError, extract_features
from mcmo.features.extract import measure, region_for
from mcmo.imaging.contours import contour_variants, dice
from mcmo.imaging.files.write import write_case
from mcmo.imaging.load import load_region
from support.phantom import CENTRE_MM, as_image, ball, ct_values, phantom, stored_as
from support.phantom_dicom import IDENTITY, ct_slices, save_seg, save_slices

CT, MASK = phantom()


def test_variants_grow_shrink_and_shift_by_one_voxel_in_the_axial_plane():
    region = load_region(CT, MASK, margin_mm=0)
    cross = ndimage.generate_binary_structure(2, 1)[None]
    expected = {
        "grown": ndimage.binary_dilation(region.mask, cross),
        "shrunk": ndimage.binary_erosion(region.mask, cross),
        "shifted_left": ndimage.shift(region.mask, (0, 0, 1), order=0),
        "shifted_right": ndimage.shift(region.mask, (0, 0, -1), order=0),
        "shifted_posterior": ndimage.shift(region.mask, (0, 1, 0), order=0),
        "shifted_anterior": ndimage.shift(region.mask, (0, -1, 0), order=0),
    }
    variants = contour_variants(region)
    assert list(variants) == list(expected)
    assert all(np.array_equal(variants[name].mask, expected[name]) for name in expected)
    assert len({one.contour_hash() for one in (region, *variants.values())}) == 7


def test_a_contour_at_the_edge_of_the_ct_does_not_wrap_around():
    region = load_region(CT[12:, :, :], MASK)
    assert not contour_variants(region)["shifted_right"].mask[..., -1].any()


def test_the_hash_of_a_contour_ignores_how_it_was_stored():
    other = load_region(stored_as(CT, (2, 0, 1), (True, True, False)), MASK, margin_mm=3)
    assert other.contour_hash() == load_region(CT, MASK).contour_hash()


@pytest.mark.parametrize("other", [ball(), ball(7), ball(9, (25, 20, 26)), ball(4, (44, 6, 39))])
def test_dice_is_twice_the_overlap_over_the_sum(other):
    first, second = load_region(CT, MASK), load_region(CT, as_image(other), margin_mm=0)
    expected = 2 * (ball() & other).sum() / (ball().sum() + other.sum())
    assert dice(first, second) == dice(second, first) == pytest.approx(expected)


def test_dice_compares_contours_on_different_scans_in_the_patient():
    spacing = (0.5, 0.5, 1.0)
    finer = ball(10, CENTRE_MM, (100, 100, 48), spacing)
    other = load_region(as_image(ct_values(finer), spacing), as_image(finer, spacing))
    assert 0.9 < dice(load_region(CT, MASK), other) < 1


@pytest.mark.parametrize(("case", "published"), [("case0", 0.90), ("case1", 0.69)])
def test_the_two_kits_readings_agree_as_published(data, case, published):
    folder = data / "ct" / "kidney" / case
    masks = folder / "mask.nii.gz", folder / "mask_kits23.nii.gz"
    readings = [load_region(folder / "arterial.nii.gz", mask, 2, lesion="all") for mask in masks]
    assert dice(*readings) == pytest.approx(published, abs=0.005)


def test_a_written_case_reads_back_the_same_and_holds_no_identity(tmp_path):
    slices = ct_slices(CT)
    region = region_for(
        save_slices(slices, tmp_path), save_seg(slices, {"Mass": ball()}, tmp_path / "seg.dcm")
    )
    paths = tmp_path / "out" / "ct.nrrd", tmp_path / "out" / "mass.seg.nrrd"
    write_case(region, *paths)
    again = region_for(*paths)
    assert (again.segment_name, again.acquisition) == ("Mass", region.acquisition)
    assert again.contour_hash() == region.contour_hash()
    assert dict(extract_features(*paths)) == pytest.approx(dict(measure(region)), rel=1e-12)
    assert not any(secret.encode() in path.read_bytes() for secret in IDENTITY.values() for path in paths)
    assert sitk.ReadImage(paths[1]).GetMetaData("Segment0_Name") == "Mass"


def test_a_case_that_cannot_be_written_whole_changes_no_file(tmp_path):
    (tmp_path / "ct.nrrd").write_text("earlier")
    (tmp_path / "file").write_text("")
    with pytest.raises(InputError, match="Cannot write"):
        write_case(load_region(CT, MASK), tmp_path / "ct.nrrd", tmp_path / "file" / "mass.seg.nrrd")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["ct.nrrd", "file"]
    assert (tmp_path / "ct.nrrd").read_text() == "earlier"
