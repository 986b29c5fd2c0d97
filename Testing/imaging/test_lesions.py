"""Several lesions in one segment, specks, and the kidney beside them."""

import numpy as np
import pytest
import SimpleITK as sitk

from mcmo import InputError, extract_features
from mcmo.imaging import Grid, Mask, Segment, lesion_volumes, load_region, named_like_kidney, write_case
from support.phantom import as_image, ball, ct_values, saved, stored_as, with_segments
from support.phantom_dicom import ct_slices, save_seg

CT = as_image(ct_values())
SECOND = ball(5, (42, 42, 33))
KIDNEY = ball(14) & ~ball()
FAR_KIDNEY = ball(5, (44, 7, 39))


def measured(mask, segment=None, **choices):
    mask = as_image(mask) if isinstance(mask, np.ndarray) else mask
    return load_region(CT, mask, segment, margin_mm=np.inf, **choices)


def named(**masks):
    """A Slicer segmentation with a layer for each mask."""
    fields = [{"ID": f"id{n}", "Name": name, "Layer": n, "LabelValue": 1} for n, name in enumerate(masks)]
    return with_segments(as_image(np.stack(list(masks.values()), axis=-1).astype(np.uint8)), *fields)


@pytest.mark.parametrize(
    ("lesion", "expected"),
    [(None, ball()), ("", ball()), (2, SECOND), ("2", SECOND), (2.0, SECOND), (" All", ball() | SECOND)],
)
@pytest.mark.parametrize("keep_specks", [False, True])
def test_the_largest_lesion_is_measured_unless_another_is_chosen(lesion, expected, keep_specks):
    region = measured(ball() | SECOND, lesion=lesion, keep_specks=keep_specks)
    assert np.array_equal(region.mask, expected)
    assert region.lesions_ml == pytest.approx([ball().sum() * 0.00192, SECOND.sum() * 0.00192])
    assert "2 lesions (4.19, 0.5" in region.notes[0]


def test_a_second_lesion_changes_no_feature_even_beyond_the_ct():
    alone = dict(extract_features(CT, as_image(ball())))
    assert dict(extract_features(CT, as_image(ball() | SECOND))) == alone
    assert dict(extract_features(CT[:48], as_image(ball() | SECOND))) == alone


@pytest.mark.parametrize("lesion", [3, 0, -1, 1.5, "both", "²"])
def test_a_lesion_that_is_not_there_is_refused(lesion):
    with pytest.raises(InputError, match=r"no lesion 3: the segment has 2|takes a number"):
        measured(ball() | SECOND, lesion=lesion)


@pytest.mark.parametrize(
    ("gap", "lesions"),
    [(np.s_[6], 1), (np.s_[6:8], 2), (np.s_[:, 33:36], 1), (np.s_[:, 33:37], 2), (np.s_[..., 20:23], 1)],
)
def test_pieces_within_three_millimetres_or_a_slice_are_one_lesion(gap, lesions):
    mask = ball()
    mask[gap] = False
    assert ("2 pieces that nearly touch" if lesions == 1 else "2 lesions") in measured(mask).notes[0]
    assert len(measured(mask).lesions_ml) == len(lesion_volumes(Mask(mask, Grid.of(CT)))) == lesions


def test_storage_order_does_not_choose_between_equal_lesions():
    twins = as_image(SECOND | np.roll(SECOND, -30, axis=2))
    assert np.array_equal(measured(twins).mask, measured(stored_as(twins, (2, 0, 1), [True] * 3)).mask)


def test_specks_are_dropped_with_a_note_but_those_at_the_lesion_can_be_kept():
    near, both = ball(), ball()
    near[7, 35, 39] = both[7, 35, 39] = both[14, 60, 60] = True
    region = measured(both)
    assert np.array_equal(region.mask, ball())
    assert region.notes == (
        f"Specks of under 27 voxels or 0.05 mL were dropped: 2 of the segment's {both.sum():,} voxels.",
    )
    assert np.array_equal(measured(both, keep_specks=True).mask, near)
    assert np.array_equal(measured(both, keep_specks=True, lesion="all").mask, both)


@pytest.mark.parametrize(
    ("mask", "segment", "kidney"),
    [
        (named(kidney_right=FAR_KIDNEY, Mass=ball(), kidney_left=KIDNEY), None, None),
        (named(Niere=ball(14), Mass=ball(), kidney_cyst=ball(16)), None, None),
        (named(Organ=KIDNEY, Mass=ball()), None, "organ"),
        (KIDNEY + ball() * np.uint8(2) + SECOND * np.uint8(3), 2, None),
        (KIDNEY * np.uint8(7) + ball(), 1, 7),
        (KIDNEY * np.uint8(7) + ball() + FAR_KIDNEY * np.uint8(6), 1, "6, 7"),
    ],
)
def test_the_kidney_is_the_one_at_the_tumour_without_the_tumour(mask, segment, kidney):
    region = measured(mask, segment, kidney=kidney, with_kidney=True)
    assert np.array_equal(region.kidney, KIDNEY)
    assert region.cropped(0).kidney.shape == region.cropped(0).mask.shape != KIDNEY.shape


@pytest.mark.parametrize(
    ("mask", "segment", "kidney", "why"),
    [
        (ball(), None, None, "No segment"),
        (KIDNEY + ball() * np.uint8(2) + SECOND * np.uint8(5), 2, None, "No segment"),
        (named(Kidney=FAR_KIDNEY, Mass=ball()), None, None, "does not touch 'Kidney'"),
        (KIDNEY + ball() * np.uint8(2), 2, "None", "switched off"),
    ],
)
def test_a_region_without_a_kidney_says_why(mask, segment, kidney, why):
    region = measured(mask, segment, kidney=kidney, with_kidney=True)
    assert region.kidney is None
    assert why in region.no_kidney


def test_a_kidney_that_is_asked_for_but_absent_is_refused():
    with pytest.raises(InputError, match=r"no segment 'Kidny' for the kidney.*'Kidney'"):
        measured(named(Kidney=KIDNEY, Mass=ball()), kidney="Kidny", with_kidney=True)


def test_the_kidney_is_drawn_only_when_it_is_asked_for():
    kidney = Segment(2, lambda _: pytest.fail("The kidney was read."), "Kidney")
    assert measured([Segment(1, lambda _: Mask(ball(), Grid.of(CT)), "Mass"), kidney]).kidney is None


def test_a_written_case_keeps_its_kidney_whatever_the_tumour_is_called(tmp_path):
    seg = save_seg(ct_slices(CT), {"Kidney": ball(14), "Segment_2": ball()}, tmp_path / "seg.dcm")
    paths = tmp_path / "ct.nrrd", tmp_path / "case.seg.nrrd"
    write_case(measured(seg, "Segment_2", with_kidney=True), *paths)
    again = load_region(*paths, with_kidney=True, margin_mm=np.inf)
    assert np.array_equal(again.mask, ball())
    assert np.array_equal(again.kidney, KIDNEY)


def test_a_folder_of_one_mask_per_structure_is_a_segmentation(tmp_path):
    for name, mask in {"kidney_cyst_left": ball(), "kidney_left": KIDNEY, "kidney_right": ball(0)}.items():
        saved(as_image(mask), tmp_path / f"{name}.nii.gz")
    (tmp_path / "liver.nii.gz").write_text("never opened")
    (tmp_path / "statistics.json").write_text("{}")
    region = measured(tmp_path, "kidney_cyst_left", with_kidney=True)
    assert np.array_equal(region.mask, ball())
    assert np.array_equal(region.kidney, KIDNEY)
    with pytest.raises(InputError, match="4 segments, and none was chosen: 'kidney_cyst_left'"):
        measured(tmp_path)


def test_a_structure_has_the_same_number_on_every_system(tmp_path):
    saved(as_image(ball()), tmp_path / "Tumour.nii.gz")
    saved(as_image(KIDNEY), tmp_path / "kidney.nii.gz")
    assert np.array_equal(measured(tmp_path, 1).mask, ball())


def test_names_tell_kidneys_from_what_is_in_them():
    assert all(map(named_like_kidney, ["Kidney_L", "RightKidney", "Niere links", "kidney without tumour"]))
    assert not any(map(named_like_kidney, ["kidney tumor", "kidney_cyst_left", "Renal artery", "Segment_1"]))


def test_a_region_knows_its_place_in_the_whole_ct_and_that_cts_statistics(tmp_path):
    path = saved(stored_as(CT, (1, 2, 0), (True, False, True)), tmp_path / "ct.nii")
    region = load_region(path, as_image(ball()), margin_mm=0, margin_voxels=1)
    assert region.image.shape == tuple(part.stop - part.start + 6 for part in region.box)
    assert np.array_equal(ct_values()[region.scan_grid.box_of(region.grid)], region.image)
    assert np.array_equal(region.read_scan(np.s_[0:16, 3:9, 20:64]), ct_values()[:, 3:9, 20:])
    assert np.shares_memory(region.read_scan(np.s_[5:7, 30:35, 20:25]), region.image)
    assert region.scan.extremes == (ct_values().min(), ct_values().max())
    assert region.scan.moments == pytest.approx((ct_values().mean(), ct_values().std(ddof=1)), rel=1e-12)


def test_an_outline_is_carried_with_its_kidney_to_another_phase(data):
    case = data / "ct" / "kidney" / "case1"
    ct, mask, shift = sitk.ReadImage(case / "arterial.nii.gz"), case / "mask.nii.gz", (4.0, -6.0, 9.0)
    drawn = load_region(ct, mask, 2, with_kidney=True)
    other = sitk.Image(ct)
    other.SetOrigin(np.add(ct.GetOrigin(), shift).tolist())
    carried = load_region(other, mask, 2, with_kidney=True, drawn_on=ct)
    assert drawn.carried_mm is None
    assert carried.carried_mm == pytest.approx(shift, abs=0.5)
    for part in ("mask", "kidney"):
        means = [region.image[getattr(region, part)].mean() for region in (drawn, carried)]
        assert means[1] == pytest.approx(means[0], abs=2)
    assert "carried" in carried.notes[-1]
