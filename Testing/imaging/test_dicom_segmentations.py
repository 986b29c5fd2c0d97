"""DICOM SEG and RTSTRUCT, on the phantom."""

import numpy as np
import pydicom
import pytest
import SimpleITK as sitk

from mcmo import InputError
from mcmo.imaging.load import load_region
from support.phantom import CENTRE_MM, ORIGIN, SPACING, as_image, ball, ct_values, phantom, saved, stored_as
from support.phantom_dicom import circles, ct_slices, save_rtstruct, save_seg, save_slices

CT, MASK = phantom()
OUTLINE = circles(CT, 10, CENTRE_MM, corners=720)


@pytest.fixture(scope="module")
def slices():
    return ct_slices(CT)


@pytest.fixture(scope="module")
def series(slices, tmp_path_factory):
    return save_slices(slices, tmp_path_factory.mktemp("series"))


def drawn(image, mask, segment=None):
    return load_region(image, mask, segment, lesion="all", margin_mm=np.inf).mask


def edit(path, change):
    dataset = pydicom.dcmread(path)
    change(dataset)
    dataset.save_as(path)
    return path


def test_overlapping_segments_of_a_seg_are_whole(slices, series, tmp_path):
    path = save_seg(slices, {"Kidney": ball(14), "Mass": ball()}, tmp_path / "seg.dcm")
    assert np.array_equal(drawn(series, path), ball())
    assert np.array_equal(drawn(series, path, "Kidney"), ball(14))
    assert np.array_equal(drawn(CT, tmp_path, 2), ball())


def test_a_label_map_seg_is_read(slices, series, tmp_path):
    path = save_seg(slices, {"Kidney": ball(14) & ~ball(), "Mass": ball()}, tmp_path / "seg.dcm", "LABELMAP")
    assert np.array_equal(drawn(series, path), ball())


def test_a_fractional_seg_is_cut_at_one_half_with_a_note(slices, series, tmp_path):
    path = save_seg(slices, {"Mass": 0.49 * ball(14) + 0.02 * ball()}, tmp_path / "seg.dcm", "FRACTIONAL")
    assert np.array_equal(drawn(series, path), ball())
    assert "one half" in load_region(series, path).notes[0]


@pytest.mark.parametrize("stated", [None, 2.99, 7])
def test_a_seg_with_a_missing_or_wrong_slice_spacing_keeps_its_gaps(slices, series, tmp_path, stated):
    def restate(dataset):
        dataset.SharedFunctionalGroupsSequence[0].PixelMeasuresSequence[0].SpacingBetweenSlices = stated

    pieces = ball() | ball(5, (40, 40, 40))
    path = edit(save_seg(slices, {"Mass": pieces}, tmp_path / "seg.dcm"), restate)
    assert np.array_equal(drawn(series, path), pieces)


def test_a_seg_that_claims_an_absurd_size_is_refused(slices, series, tmp_path):
    path = edit(
        save_seg(slices, {"Mass": ball()}, tmp_path / "seg.dcm"), lambda seg: seg.update({"Rows": 60000})
    )
    with pytest.raises(InputError, match="claims 64 x 60000"):
        load_region(series, path)


def test_a_segmentation_of_another_patient_is_refused(series, tmp_path):
    with pytest.raises(InputError, match="drawn on another scan"):
        load_region(series, save_seg(ct_slices(CT), {"Mass": ball()}, tmp_path / "seg.dcm"))


def test_a_segmentation_of_another_series_in_the_same_space_is_placed_with_a_note(slices, series, tmp_path):
    other = ct_slices(CT, FrameOfReferenceUID=slices[0].FrameOfReferenceUID)
    region = load_region(series, save_rtstruct(other, {"GTV": OUTLINE}, tmp_path / "rt.dcm"))
    assert region.mask.sum() == ball().sum()
    assert "names another series" in region.notes[0]


def test_dicom_given_the_wrong_way_round_is_refused(slices, series, tmp_path):
    path = save_seg(slices, {"Mass": ball()}, tmp_path / "seg.dcm")
    for image, mask in ((path, series), (path, next(series.iterdir())), (path, MASK)):
        with pytest.raises(InputError, match="swapped"):
            load_region(image, mask)


def test_contours_fill_the_voxels_whose_centres_they_enclose(slices, series, tmp_path):
    path = save_rtstruct(slices, {"GTV": OUTLINE}, tmp_path / "rt.dcm")
    assert np.array_equal(drawn(series, path), ball())
    assert np.array_equal(
        drawn(saved(stored_as(CT, (2, 0, 1), (True, False, True)), tmp_path / "ct.nrrd"), path), ball()
    )


def test_holes_stay_empty_and_a_repeated_contour_is_no_hole(slices, series, tmp_path):
    contours = [*OUTLINE, OUTLINE[0], *circles(CT, 5, CENTRE_MM, corners=720)]
    path = save_rtstruct(slices, {"GTV": contours}, tmp_path / "rt.dcm")
    assert np.array_equal(drawn(series, path), ball() & ~ball(5))


@pytest.mark.parametrize(
    "direction", [sitk.VersorTransform((1, 0.5, 0.2), 0.4).GetMatrix(), (0, 0, 1, 1, 0, 0, 0, 1, 0)]
)
def test_contours_on_oblique_or_sagittal_slices_are_filled(tmp_path, direction):
    image = as_image(ct_values(), direction=direction)
    slices = ct_slices(image)
    path = save_rtstruct(slices, {"GTV": circles(image, 10, CENTRE_MM, corners=720)}, tmp_path / "rt.dcm")
    region = load_region(save_slices(slices, tmp_path), path)
    assert sorted(region.image[region.mask]) == sorted(ct_values()[ball()])


@pytest.mark.parametrize("fault", ["missing", "wrong"])
def test_contours_match_slices_by_position_whatever_they_refer_to(slices, series, tmp_path, fault):
    def spoil(dataset):
        if fault == "missing":
            del dataset.ReferencedFrameOfReferenceSequence
            return
        for contour in dataset.ROIContourSequence[0].ContourSequence:
            contour.ContourImageSequence = [pydicom.Dataset()]
            contour.ContourImageSequence[0].ReferencedSOPInstanceUID = slices[0].SOPInstanceUID

    path = edit(save_rtstruct(slices, {"GTV": OUTLINE}, tmp_path / "rt.dcm"), spoil)
    assert np.array_equal(drawn(series, path), ball())


def test_points_are_not_offered(slices, series, tmp_path):
    path = save_rtstruct(slices, {"Tumour centre": [OUTLINE[0][:1]], "ROI": OUTLINE}, tmp_path / "rt.dcm")
    assert load_region(series, path).segment_name == "ROI"
    with pytest.raises(InputError, match="no segment 'Tumour centre'"):
        load_region(series, path, "Tumour centre")


@pytest.mark.parametrize("thickness", [1.0, 1.25, 5.0])
def test_contours_drawn_on_other_slices_fill_the_tumour_with_a_note(slices, tmp_path, thickness):
    size, spacing = (64, 64, round(48 / thickness)), (0.8, 0.8, thickness)
    other = as_image(ct_values(ball(size=size, spacing=spacing)), spacing)
    region = load_region(other, save_rtstruct(slices, {"GTV": OUTLINE}, tmp_path / "rt.dcm"))
    assert region.volume_ml == pytest.approx(4.19, rel=0.06)
    assert "another grid" in region.notes[0]


def test_contours_that_cut_across_the_slices_are_refused(slices, tmp_path):
    tilted = as_image(ct_values(), direction=sitk.VersorTransform((1, 0, 0), 0.4).GetMatrix())
    with pytest.raises(InputError, match="cut across"):
        load_region(tilted, save_rtstruct(slices, {"GTV": OUTLINE}, tmp_path / "rt.dcm"))


@pytest.mark.parametrize("kind", ["SEG", "RTSTRUCT"])
@pytest.mark.parametrize("kept", [0.3, 0.6, 0.75, 0.99])
def test_a_truncated_segmentation_is_refused(slices, series, tmp_path, kind, kept):
    path = tmp_path / "cut.dcm"
    if kind == "SEG":
        save_seg(slices, {"Mass": ball()}, path)
    else:
        save_rtstruct(slices, {"GTV": OUTLINE}, path)
    path.write_bytes(path.read_bytes()[: int(kept * path.stat().st_size)])
    with pytest.raises(InputError, match="truncated"):
        load_region(series, path)


@pytest.mark.parametrize("undefined_lengths", [False, True])
def test_no_cut_among_the_contours_of_an_rtstruct_goes_unnoticed(slices, tmp_path, undefined_lengths):
    def set_lengths(dataset):
        for element in dataset.iterall():
            element.is_undefined_length = undefined_lengths and element.VR == "SQ"

    path = edit(
        save_rtstruct(slices[:1], {"GTV": circles(CT, 10, CENTRE_MM, 3)}, tmp_path / "rt.dcm"), set_lengths
    )
    whole = path.read_bytes()
    for cut in range(2, 400, 2):
        path.write_bytes(whole[:-cut])
        with pytest.raises(InputError, match="truncated"):
            load_region(CT, path)


def on_slices(*polygons):
    """Contours with these corners, in voxels, on slices 5 to 9."""
    return [
        np.array([(*corner, z) for corner in one]) * SPACING + ORIGIN
        for z in range(5, 10)
        for one in polygons
    ]


def square(left, right, top, bottom, out=0.5):
    return [
        (left - out, top - out),
        (right + out, top - out),
        (right + out, bottom + out),
        (left - out, bottom + out),
    ]


def block(left, right, top, bottom):
    voxels = ball(0)
    voxels[5:10, top : bottom + 1, left : right + 1] = True
    return voxels


def retyped(path, kind, which=np.s_[:]):
    def change(dataset):
        for contour in dataset.ROIContourSequence[0].ContourSequence[which]:
            contour.ContourGeometricType = kind

    return edit(path, change)


def diamond(radius):
    y, x = np.indices((64, 64))
    corners = [(30, 30 - radius), (30 + radius, 30), (30, 30 + radius), (30 - radius, 30)]
    return corners, block(0, 63, 0, 63) & (abs(x - 30) + abs(y - 30) <= radius)


@pytest.mark.parametrize(
    ("polygons", "expected"),
    [
        ([square(18, 30, 30, 42, out=0)], block(18, 30, 30, 42)),
        ([diamond(9)[0], diamond(4)[0]], diamond(9)[1] & ~diamond(3)[1]),
        ([diamond(9)[0], diamond(9)[0][::-1]], diamond(9)[1] & ~diamond(8)[1]),
        (
            [diamond(9)[0], [(41, 30)], [(19, 28), (19, 32)]],
            diamond(9)[1] | block(41, 41, 30, 30) | block(19, 19, 28, 32),
        ),
    ],
)
def test_contours_traced_through_voxel_centres_keep_those_voxels(slices, tmp_path, polygons, expected):
    path = save_rtstruct(slices, {"GTV": on_slices(*polygons)}, tmp_path / "rt.dcm")
    assert np.array_equal(load_region(CT, path, margin_mm=np.inf, keep_specks=True).mask, expected)


def test_contours_that_partly_overlap_add_up_unless_their_type_says_otherwise(slices, tmp_path):
    boxes = [(10, 30, 20, 44), (26, 40, 30, 40), (13, 22, 24, 40), (16, 19, 28, 36)]
    first, second, hole, island = (block(*box) for box in boxes)
    path = save_rtstruct(slices, {"GTV": on_slices(*(square(*box) for box in boxes))}, tmp_path / "rt.dcm")
    assert np.array_equal(drawn(CT, path), (first | second) ^ hole ^ island)
    assert np.array_equal(drawn(CT, retyped(path, "CLOSEDPLANAR_XOR")), first ^ second ^ hole ^ island)


def test_a_contour_repeated_from_another_start_is_no_hole(slices, tmp_path):
    path = save_rtstruct(slices, {"GTV": [*OUTLINE, OUTLINE[3][::-1]]}, tmp_path / "rt.dcm")
    assert np.array_equal(drawn(CT, path), ball())


@pytest.mark.filterwarnings("ignore:The value length")
@pytest.mark.parametrize("kind", ["INTERPOLATED_PLANAR", "OPEN_PLANAR", "OPEN_NONPLANAR", ""])
@pytest.mark.parametrize("which", [np.s_[:], np.s_[1:3]])
def test_a_ring_is_filled_whatever_its_type(slices, tmp_path, kind, which):
    path = retyped(save_rtstruct(slices, {"GTV": OUTLINE}, tmp_path / "rt.dcm"), kind, which)
    assert np.array_equal(drawn(CT, path), ball())


def test_a_contour_that_is_really_open_is_refused(slices, tmp_path):
    path = save_rtstruct(slices, {"GTV": [OUTLINE[0][:400], *OUTLINE[1:]]}, tmp_path / "rt.dcm")
    with pytest.raises(InputError, match="open line"):
        load_region(CT, retyped(path, "OPEN_PLANAR", np.s_[:1]))


@pytest.mark.parametrize(
    ("others", "message"),
    [
        ({"Body": OUTLINE, "GTV": []}, "empty: 'GTV'"),
        ({"Body": OUTLINE, "GTV": [OUTLINE[0][:1]]}, "empty: 'GTV'"),
        ({"Aussenkontur": OUTLINE, "Zielvolumen": []}, "none was chosen.*Zielvolumen"),
    ],
)
def test_another_region_is_not_measured_for_an_empty_one(slices, tmp_path, others, message):
    with pytest.raises(InputError, match=message):
        load_region(CT, save_rtstruct(slices, others, tmp_path / "rt.dcm"))


def test_a_seg_needs_only_the_attributes_that_place_it(slices, series, tmp_path):
    needed = {
        *(
            "Rows",
            "Columns",
            "BitsAllocated",
            "PixelData",
            "SegmentSequence",
            "SegmentNumber",
        ),
        *("SharedFunctionalGroupsSequence", "PerFrameFunctionalGroupsSequence"),
        *("PixelMeasuresSequence", "PixelSpacing", "PlanePositionSequence", "ImagePositionPatient"),
        *("PlaneOrientationSequence", "ImageOrientationPatient"),
    }

    def strip(dataset):
        dataset.walk(lambda parent, element: element.keyword in needed or parent.pop(element.tag))

    assert np.array_equal(
        drawn(series, edit(save_seg(slices, {"Mass": ball()}, tmp_path / "s"), strip)), ball()
    )


def test_rt_utils_contours_follow_their_slices_where_it_misplaces_them(tmp_path):
    """It writes as if the slices were even, with a pixel's sides swapped."""
    slices = ct_slices(as_image(ct_values(), (0.8, 0.7, 3)))
    del slices[14]
    corners, expected = diamond(9)
    contours = [
        np.array([(x, y, z) for x, y in corners]) * (0.7, 0.8, 45 / 14) + ORIGIN for z in range(5, 10)
    ]
    path = save_rtstruct(slices, {"GTV": contours}, tmp_path / "rt.dcm")
    assert np.array_equal(drawn(save_slices(slices, tmp_path), path), expected[:14])
