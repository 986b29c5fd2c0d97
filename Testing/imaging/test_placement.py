"""Masks are placed by position in the patient, whatever their grid or storage order."""

from itertools import permutations

import numpy as np
import pytest
import SimpleITK as sitk
from hypothesis import given
from hypothesis import strategies as st

from mcmo import InputError, extract_features
from mcmo.imaging.load import load_region
from mcmo.imaging.volume import volume_of_array
from support.phantom import CENTRE_MM, ORIGIN, SPACING, as_image, ball, ct_values, phantom, stored_as

orders = st.sampled_from(list(permutations(range(3))))
flips = st.tuples(*[st.booleans()] * 3)


@pytest.fixture(scope="module")
def expected():
    return dict(extract_features(*phantom()))


@given(orders, flips, orders, flips)
def test_storage_order_changes_no_feature(expected, image_order, image_flips, mask_order, mask_flips):
    image, mask = phantom()
    features = extract_features(
        stored_as(image, image_order, image_flips), stored_as(mask, mask_order, mask_flips)
    )
    assert dict(features) == expected
    assert features.notes == ()


@given(orders, flips)
def test_storage_order_changes_no_feature_of_an_oblique_scan(order, flip):
    direction = sitk.VersorTransform((0.3, 1, 0.2), 0.4).GetMatrix()
    image, mask = as_image(ct_values(), direction=direction), as_image(ball(), direction=direction)
    features = extract_features(stored_as(image, order, flip), mask)
    assert dict(features) == pytest.approx(dict(extract_features(image, mask)), rel=1e-12)
    assert features["intensity_mean"] > 100


@given(
    st.tuples(*[st.integers(0, 4)] * 3),
    st.tuples(*[st.integers(0, 80)] * 3),
    st.tuples(*[st.integers(0, 9)] * 3),
)
def test_the_extent_of_a_mask_changes_no_feature(expected, cut, before, after):
    image, mask = phantom()
    other_extent = sitk.ConstantPad(sitk.Crop(mask, cut, cut), before, after)
    assert dict(extract_features(image, other_extent)) == expected


def test_the_margin_kept_changes_no_voxel_of_the_tumour():
    narrow, wide = (load_region(*phantom(), margin_mm=margin) for margin in (0, np.inf))
    assert wide.image.shape == (16, 64, 64) != narrow.image.shape
    assert np.array_equal(narrow.image[narrow.mask], ct_values()[ball()])
    assert narrow.contour_hash() == wide.contour_hash()


def test_context_widens_only_the_axial_plane():
    plain, wide = (load_region(*phantom(), margin_mm=0, context_mm=context) for context in (0, 60))
    assert wide.image.shape == (plain.image.shape[0], 64, 64)


def test_an_origin_that_differs_by_rounding_is_the_same_grid(expected):
    features = extract_features(as_image(ct_values()), as_image(ball(), origin=np.add(ORIGIN, 1e-5)))
    assert (dict(features), features.notes) == (expected, ())


@given(orders, flips)
def test_a_mask_on_a_finer_grid_is_placed_with_a_note(expected, order, flip):
    image, mask = phantom()
    features = extract_features(
        image, stored_as(sitk.Expand(mask, (2, 2, 3), sitk.sitkNearestNeighbor), order, flip)
    )
    assert dict(features) == expected
    assert "another grid" in features.notes[0]


def test_a_mask_on_a_coarser_grid_is_placed_with_a_note():
    spacing = (1.7, 1.7, 3.0)
    region = load_region(as_image(ct_values()), as_image(ball(size=(30, 30, 16), spacing=spacing), spacing))
    centre = region.grid.points(np.argwhere(region.mask).mean(axis=0)[::-1])
    assert centre == pytest.approx(np.add(ORIGIN, CENTRE_MM), abs=0.3)
    assert region.volume_ml == pytest.approx(4.19, rel=0.04)
    assert "another grid" in region.notes[0]


@pytest.mark.parametrize("ct_origin", [ORIGIN, (0, 0, 0), (-4, -4, -3)])
@pytest.mark.parametrize("direction", [np.eye(3), np.diag([-1, -1, 1])])
def test_a_mask_whose_header_was_lost_is_refused_with_both_geometries(ct_origin, direction):
    bare = as_image(ball(), (1, 1, 1), (0, 0, 0), direction)
    with pytest.raises(InputError, match=r"header seems lost.*1 x 1 x 1 mm.*0\.8 x 0\.8 x 3 mm"):
        load_region(as_image(ct_values(), origin=ct_origin), bare)


def test_a_mask_that_kept_only_its_spacing_is_refused():
    with pytest.raises(InputError, match="header seems lost"):
        load_region(as_image(ct_values(), origin=(-4, -4, -3)), as_image(ball(), origin=(0, 0, 0)))


@pytest.mark.parametrize(
    ("shift_mm", "extent"), [(24, "partly"), (-15, "partly"), (300, "wholly"), (-300, "wholly")]
)
def test_a_segment_outside_the_ct_is_refused(shift_mm, extent):
    mask = as_image(ball(), origin=np.add(ORIGIN, (0, 0, shift_mm)))
    with pytest.raises(InputError, match=f"{extent} outside the CT"):
        load_region(as_image(ct_values()), mask)


def test_a_segment_that_touches_the_edge_of_the_ct_has_a_note():
    image, mask = phantom()
    assert "touches the edge" in load_region(image[:, :, 4:], mask).notes[0]


def test_axes_that_are_not_at_right_angles_are_refused():
    sheared = [[1, 0, 0], [0, 1, 0.3], [0, 0, 0.954]]
    with pytest.raises(InputError, match="gantry tilt"):
        load_region(as_image(ct_values(), direction=sheared), as_image(ball(), direction=sheared))


def test_arrays_with_a_geometry_are_read_as_images_are(expected):
    geometry = SPACING, ORIGIN, np.eye(3)
    mask = volume_of_array(ball() * np.uint8(7), *geometry, segment_name="Mass")
    assert dict(extract_features(volume_of_array(ct_values(), *geometry), mask)) == expected
    assert load_region(as_image(ct_values()), mask).segment_name == "Mass"
    with pytest.raises(InputError, match="modality is MR"):
        load_region(volume_of_array(ct_values(), *geometry, modality="MR"), mask)


def test_a_bare_array_is_refused():
    with pytest.raises(InputError, match="ndarray has no geometry"):
        load_region(ct_values(), as_image(ball()))


def test_a_ct_too_large_to_copy_is_measured():
    ct = np.broadcast_to(np.int16(-50), (3000, 1024, 1024))
    features = extract_features(volume_of_array(ct, SPACING, ORIGIN, np.eye(3)), as_image(ball()))
    assert features["intensity_mean"] == -50
