"""Finding the tumour among a file's labels or segments."""

import numpy as np
import pytest
import SimpleITK as sitk

from mcmo import InputError, extract_features
from mcmo.imaging.load import load_region
from mcmo.imaging.names import named_like_organ, named_like_tumour
from support.phantom import as_image, ball, ct_values, saved, with_segments

CT = as_image(ct_values())
KIDNEY = ball(14)
TWO_LABELS = KIDNEY.astype(np.uint8) + ball()


def voxels(mask, segment=None):
    return load_region(CT, mask, segment).mask.sum()


def seg_nrrd(path, *names):
    fields = (
        {"ID": f"Segment_{n}", "Name": name, "LabelValue": n, "Layer": 0} for n, name in enumerate(names, 1)
    )
    return saved(with_segments(as_image(TWO_LABELS), *fields), path / "case.seg.nrrd")


@pytest.mark.parametrize(
    "label",
    [np.uint8(1), np.int16(2), np.uint8(255), np.int8(-1), np.int64(70000), np.float32(0.00392), 1.0039],
)
def test_a_single_label_of_any_value_is_used(label):
    assert voxels(as_image(ball() * label)) == ball().sum()


@pytest.mark.parametrize("segment", [2, "2", " 2 ", 2.0, "2.0", np.int64(2)])
def test_a_label_is_chosen_by_its_value(segment):
    assert voxels(as_image(TWO_LABELS), segment) == ball().sum()


def test_labels_that_were_stored_as_scaled_integers_are_rounded():
    assert voxels(as_image(TWO_LABELS * 1.0039), 2) == ball().sum()


def test_a_background_of_nan_is_background():
    assert voxels(as_image(np.where(ball(), 1, np.nan))) == ball().sum()


def test_several_labels_and_no_choice_are_refused_with_the_list():
    with pytest.raises(InputError, match="none was chosen: label 1, label 2"):
        voxels(as_image(TWO_LABELS))


@pytest.mark.parametrize("segment", [3, 0, "Tumour"])
def test_a_segment_that_is_not_there_is_refused_with_the_list(segment):
    with pytest.raises(InputError, match=f"no segment '{segment}'. Choose from label 1, label 2"):
        voxels(as_image(TWO_LABELS), segment)


def test_an_empty_mask_is_refused():
    with pytest.raises(InputError, match="empty"):
        voxels(as_image(ball(0)))


@pytest.mark.parametrize("name", ["Tumour", "tumor", "Renal mass", "Lesion 1", "GTV-1"])
def test_the_one_segment_named_like_a_tumour_is_used_with_a_note(tmp_path, name):
    region = load_region(CT, seg_nrrd(tmp_path, "Kidney", name))
    assert (region.mask.sum(), region.segment_name) == (ball().sum(), name)
    assert f"'{name}' was taken" in region.notes[0]


@pytest.mark.parametrize("names", [("Kidney", "Cyst"), ("Tumour 1", "Tumour 2")])
def test_segments_without_a_single_tumour_are_refused_with_the_list(tmp_path, names):
    with pytest.raises(InputError, match=f"'{names[0]}'.*'{names[1]}'"):
        voxels(seg_nrrd(tmp_path, *names))


def test_an_empty_tumour_segment_is_refused_rather_than_another_measured(tmp_path):
    with pytest.raises(InputError, match="segment is empty"):
        voxels(seg_nrrd(tmp_path, "Kidney", "Cyst", "Tumour"))


@pytest.mark.parametrize("segment", ["Läsion 肿瘤", "läsion 肿瘤", "Segment_2", 2, "2"])
def test_a_renamed_segment_is_found_by_name_id_or_value(tmp_path, segment):
    assert voxels(seg_nrrd(tmp_path, "Kidney", "Läsion 肿瘤"), segment) == ball().sum()


def test_a_name_that_two_segments_share_is_refused_but_an_id_is_not(tmp_path):
    path = seg_nrrd(tmp_path, "Tumour", "Tumour")
    with pytest.raises(InputError, match=r"ambiguous.*Segment_1.*Segment_2"):
        voxels(path, "Tumour")
    assert voxels(path, "Segment_2") == ball().sum()


@pytest.mark.parametrize("old_style", [False, True])
def test_overlapping_segments_on_cropped_layers_are_whole(tmp_path, old_style):
    layers = as_image(np.stack([KIDNEY, ball()], axis=-1).astype(np.uint8))[3:50, 10:60, 1:14]
    fields = [{"ID": name, "Name": name} for name in ("Kidney", "Mass")]
    if not old_style:
        fields = [{**segment, "Layer": layer, "LabelValue": 1} for layer, segment in enumerate(fields)]
    path = saved(with_segments(layers, *fields), tmp_path / "layers.seg.nrrd")
    assert (voxels(path, "Kidney"), voxels(path)) == (KIDNEY.sum(), ball().sum())
    assert voxels(sitk.ReadImage(path), "Mass") == ball().sum()
    assert dict(extract_features(CT, path)) == dict(extract_features(CT, as_image(ball())))


def test_the_oldest_segmentations_keep_layers_on_a_fourth_axis():
    layers = sitk.JoinSeries([as_image(KIDNEY), as_image(ball())])
    mask = with_segments(layers, {"ID": "a", "Name": "Kidney"}, {"ID": "b", "Name": "Mass"})
    assert (voxels(mask, "a"), voxels(mask, "b")) == (KIDNEY.sum(), ball().sum())


def test_a_smooth_mask_is_cut_at_one_half_with_a_note():
    smooth = sitk.SmoothingRecursiveGaussian(as_image(ball().astype(np.float32)), 2.0)
    region = load_region(CT, smooth)
    assert region.mask.sum() == (sitk.GetArrayFromImage(smooth) >= 0.5).sum()
    assert "one half" in region.notes[0]


def test_a_label_map_that_was_interpolated_is_refused():
    with pytest.raises(InputError, match="nearest neighbours"):
        voxels(sitk.DiscreteGaussian(as_image(TWO_LABELS.astype(np.float32))), 2)


@pytest.mark.parametrize(
    ("box", "cause"),
    [
        (np.s_[7, 10:40, 10:40], "one slice;"),
        (np.s_[2:12, 20, 10:40], "one slice;"),
        (np.s_[6:8, 20:23, 20:24], "has 24 voxels;"),
        (np.s_[2:12:3, 10:40, 10:40], "only on separate slices"),
        (np.s_[6:9, 20:23, 20:23], "has 18 voxels after resampling"),
    ],
)
def test_a_segment_too_small_or_thin_is_refused(box, cause):
    mask = ball(0)
    mask[box] = True
    with pytest.raises(InputError, match=cause):
        extract_features(CT, as_image(mask))


def test_a_segment_that_resampling_leaves_in_one_slice_is_refused():
    spacing = (0.8, 0.8, 0.5)
    with pytest.raises(InputError, match="one slice after resampling"):
        extract_features(as_image(ct_values(), spacing), as_image(ball(), spacing))


@pytest.mark.parametrize(
    ("name", "tumour", "organ"),
    [
        ("kidney_tumor", True, False),
        ("RenalMass", True, False),
        ("GTVp", True, False),
        ("ccRCC", True, False),
        ("left kidney", False, True),
        ("Kidney_L", False, True),
        ("kidney without tumour", False, True),
        ("Masseter", False, False),
        ("peritumoral", False, False),
        ("Tumor bed", False, False),
        ("Segment_1", False, False),
    ],
)
def test_names_tell_tumours_from_organs(name, tumour, organ):
    assert (named_like_tumour(name), named_like_organ(name)) == (tumour, organ)
