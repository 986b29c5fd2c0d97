"""Series with gaps, repeats, several acquisitions or a tilt, under each kind of outline."""

import copy

import numpy as np
import pytest
import SimpleITK as sitk
from pydicom.uid import generate_uid

from mcmo import InputError
from mcmo.imaging import load_region
from support.phantom import CENTRE_MM, ORIGIN, SPACING, as_image, ball, ct_values
from support.phantom_dicom import circles, ct_slices, save_rtstruct, save_seg, save_slices

CT, MASK = as_image(ct_values()), as_image(ball())
TUMOUR = sorted(ct_values()[ball()])  # in slices 4 to 10
KINDS = ["label map", "SEG", "RTSTRUCT"]


def outline(kind, slices, folder):
    """The phantom's ball, as it was drawn on its sixteen slices."""
    if kind == "SEG":
        return save_seg(slices, {"Mass": ball()}, folder / "seg.dcm")
    if kind == "RTSTRUCT":
        return save_rtstruct(slices, {"GTV": circles(CT, 10, CENTRE_MM, 720)}, folder / "rt.dcm")
    return MASK


def values(slices, mask, folder):
    region = load_region(save_slices(slices, folder / "ct"), mask)
    return sorted(region.image[region.mask])


def again(dataset, **changes):
    twin = copy.deepcopy(dataset)
    twin.update({"SOPInstanceUID": generate_uid(), **changes})
    return twin


def rescanned(dataset, **changes):
    return again(dataset, PixelData=(dataset.pixel_array + 1).tobytes(), **changes)


def second_acquisition(slices, first):
    return [
        rescanned(one, AcquisitionNumber=2, InstanceNumber=one.InstanceNumber + 50) for one in slices[first:]
    ]


def stretched(slices, part, factor, about):
    for dataset in slices[part]:
        fixed = slices[about].ImagePositionPatient[2]
        dataset.ImagePositionPatient[2] = fixed + factor * (dataset.ImagePositionPatient[2] - fixed)
    return slices


IRREGULAR = {
    "a gap below": lambda slices: slices[:1] + slices[3:],
    "a gap above": lambda slices: slices[:12] + slices[13:],
    "a slice exported twice": lambda slices: [*slices, again(slices[7])],
    "every slice exported twice": lambda slices: slices + [again(one) for one in slices],
    "a slice scanned twice": lambda slices: [*slices, rescanned(slices[7], InstanceNumber=99)],
    "a shared slice": lambda slices: slices[:12] + second_acquisition(slices, 11),
    "two shared slices": lambda slices: slices[:13] + second_acquisition(slices, 11),
    "a wider step above": lambda slices: stretched(slices, np.s_[12:], 2, about=11),
    "a finer step below": lambda slices: stretched(slices, np.s_[:3], 0.4, about=3),
}


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("fault", IRREGULAR)
def test_only_the_slices_at_the_tumour_need_be_regular(tmp_path, fault, kind):
    slices = ct_slices(CT)
    mask = outline(kind, slices, tmp_path)
    region = load_region(save_slices(IRREGULAR[fault](slices), tmp_path / "ct"), mask)
    assert sorted(region.image[region.mask]) == TUMOUR
    assert region.spacing == pytest.approx(SPACING)
    assert region.notes == ()


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("drawn", ["before", "after"])
def test_a_slice_that_is_missing_in_the_tumour_is_refused(tmp_path, kind, drawn):
    slices = ct_slices(CT)
    left = slices[:7] + slices[8:]
    mask = outline(kind, slices, tmp_path)
    if (kind, drawn) == ("SEG", "after"):
        mask = save_seg(left, {"Mass": np.delete(ball(), 7, axis=0)}, mask)
    elif (kind, drawn) == ("RTSTRUCT", "after"):
        mask = save_rtstruct(left, {"GTV": np.delete(circles(CT, 10, CENTRE_MM), 3, axis=0)}, mask)
    elif drawn == "after":
        mask = as_image(np.delete(ball(), 7, axis=0), (0.8, 0.8, 45 / 14))
    with pytest.raises(InputError, match="unevenly spaced, from 3 to 6 mm"):
        values(left, mask, tmp_path)


@pytest.mark.parametrize("kind", ["label map", "SEG"])
@pytest.mark.parametrize(("above", "offset"), [(1.25, 0), (2.5, -1.2), (2.0, 0.9)])
def test_a_tumour_across_two_acquisitions_keeps_its_volume(tmp_path, kind, above, offset):
    heights = np.concatenate([np.arange(0, 23, 2.5), np.arange(22.5 + above + offset, 45, above)])
    fine = (0.8, 0.8, 0.05)
    solid = ball(size=(64, 64, 900), spacing=fine)
    sections = solid[np.rint(heights / fine[2]).astype(int)]
    slices = ct_slices(as_image(ct_values(sections)))
    for dataset, height in zip(slices, heights, strict=True):
        dataset.ImagePositionPatient[2] = round(ORIGIN[2] + height, 3)
        dataset.AcquisitionNumber = 1 + (height > 22.5)
    mask = (
        as_image(solid, fine) if kind == "label map" else save_seg(slices, {"Mass": sections}, tmp_path / "s")
    )
    region = load_region(save_slices(slices, tmp_path / "ct"), mask)
    assert region.volume_ml == pytest.approx(4.19, rel=0.06)
    assert np.median(region.image[region.mask]) == pytest.approx(120, abs=3)
    assert "spacing changes in the tumour" in region.notes[0]


def tilted(degrees):
    """The ball and its slices, when the gantry leans and the table moves 3 mm a slice."""
    direction = np.reshape(sitk.VersorTransform((1, 0, 0), np.radians(degrees)).GetMatrix(), (3, 3))
    z, y, x = np.indices(ball().shape)
    points = np.stack([x * 0.8, y * 0.8, 0 * z], axis=-1) @ direction.T + z[..., None] * [0, 0, 3]
    sections = np.linalg.norm(points - CENTRE_MM, axis=-1) <= 10
    slices = ct_slices(as_image(ct_values(sections), direction=direction))
    for number, dataset in enumerate(slices):
        dataset.ImagePositionPatient = [*ORIGIN[:2], ORIGIN[2] + 3 * number]
    return sections, slices


@pytest.mark.parametrize("kind", ["in the patient", "SEG", "stacked by SimpleITK"])
def test_a_tilted_ct_gives_a_round_tumour_with_the_values_that_were_scanned(tmp_path, kind):
    sections, slices = tilted(-17)
    folder = save_slices(slices, tmp_path / "ct")
    if kind == "in the patient":
        mask = as_image(ball(size=(128, 128, 100), spacing=(0.4, 0.4, 0.4)), (0.4, 0.4, 0.4))
    elif kind == "SEG":
        mask = save_seg(slices, {"Mass": sections}, tmp_path / "seg.dcm")
    else:
        mask = as_image(sections)
        mask.CopyInformation(sitk.ReadImage([folder / one.SOPInstanceUID[-12:] for one in slices]))
    region = load_region(folder, mask)
    points = region.grid.points(np.argwhere(region.mask)[:, ::-1]) - ORIGIN
    assert np.linalg.norm(points - CENTRE_MM, axis=1).max() < 10.6
    assert region.volume_ml == pytest.approx(4.19, rel=0.02)
    assert region.image[region.mask].mean() == pytest.approx(120, abs=6)
    assert kind == "in the patient" or sorted(region.image[region.mask]) == sorted(
        ct_values(sections)[sections]
    )
    assert "tilted" in region.notes[0]


@pytest.mark.parametrize("kind", ["label map", "cropped", "at the first step", "SEG"])
@pytest.mark.parametrize("missing", [1, 13])
def test_a_mask_drawn_on_evenly_stacked_slices_follows_its_slices(tmp_path, missing, kind):
    slices = ct_slices(CT)
    del slices[missing]
    voxels = np.delete(ball(), missing, axis=0)
    stacked = as_image(voxels, (0.8, 0.8, 45 / 14))
    if kind == "SEG":
        converted = ct_slices(stacked, FrameOfReferenceUID=slices[0].FrameOfReferenceUID)
        mask = save_seg(converted, {"Mass": voxels}, tmp_path / "seg.dcm")
    elif kind == "cropped":
        mask = stacked[5:50, 10:60, 2:12]
    elif kind == "at the first step":
        mask = as_image(voxels)
    else:
        mask = sitk.DICOMOrient(stacked, "RAI")
    assert values(slices, mask, tmp_path) == TUMOUR
    if (missing, kind) == (1, "at the first step"):
        assert "slice by slice" in load_region(tmp_path / "ct", mask).notes[0]


def test_of_two_overlapping_acquisitions_the_one_that_covers_the_tumour_is_used(tmp_path):
    slices = ct_slices(CT)
    assert values(slices[:13] + second_acquisition(slices, 6), MASK, tmp_path) == TUMOUR


def test_two_phases_numbered_alike_are_never_mixed(tmp_path):
    slices = ct_slices(CT)
    with pytest.raises(InputError, match="series or phases"):
        values(slices + [rescanned(one) for one in slices[4:11]], MASK, tmp_path)
