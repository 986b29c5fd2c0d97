"""Image files: each format, what is not a CT, and what is damaged."""

import gzip
import struct
import sys

import numpy as np
import pytest
import SimpleITK as sitk

from mcmo import InputError, extract_features
from mcmo.imaging.load import load_region
from support.phantom import as_image, ball, ct_values, phantom, saved

MASK = as_image(ball())
FORMATS = [(".nii", False), (".nii.gz", True), *((s, c) for s in (".nrrd", ".mha") for c in (False, True))]


@pytest.fixture(autouse=True)
def nothing_is_printed(capfd):
    yield
    assert capfd.readouterr() == ("", "")


def tumour_values(image, mask=MASK):
    region = load_region(image, mask)
    return region.image[region.mask]


def edited_nifti(folder, layout, offset, *values):
    path = saved(as_image(ct_values()), folder / "ct.nii")
    content = bytearray(path.read_bytes())
    struct.pack_into(layout, content, offset, *values)
    path.write_bytes(content)
    return path


@pytest.mark.parametrize(("suffix", "compress"), [*FORMATS, (".nhdr", True), (".mhd", False)])
def test_every_format_gives_the_same_features_from_any_path(tmp_path, suffix, compress):
    folder = tmp_path / "Müller é 肾脏"
    folder.mkdir()
    paths = [saved(one, folder / f"病例 {n}{suffix}", compress) for n, one in enumerate(phantom())]
    assert dict(extract_features(*paths)) == pytest.approx(dict(extract_features(*phantom())), rel=1e-6)


@pytest.mark.parametrize("dtype", ["i2", "i4", "i8", "f4", "f8"])
def test_every_type_of_nifti_voxel_is_read(tmp_path, dtype):
    path = saved(as_image(ct_values().astype(dtype)), tmp_path / "ct.nii.gz")
    assert np.array_equal(tumour_values(path), ct_values()[ball()])


def test_nifti_scaling_is_applied_as_simpleitk_applies_it(tmp_path):
    path = edited_nifti(tmp_path, "<2f", 112, 0.5, -30)
    assert np.array_equal(tumour_values(path), sitk.GetArrayFromImage(sitk.ReadImage(path))[ball()])
    assert np.array_equal(tumour_values(path), ct_values()[ball()] * 0.5 - 30)


def test_a_big_endian_nifti_is_read(tmp_path):
    path = saved(as_image(ct_values()), tmp_path / "ct.nii")
    layout = "i10s18sihcc8h3f4h8f3fhcc4f2i80s24s2h18f16s4s4s"
    fields = struct.unpack_from(f"<{layout}", path.read_bytes())
    path.write_bytes(struct.pack(f">{layout}", *fields) + ct_values().astype(">i2").tobytes())
    assert np.array_equal(tumour_values(path), ct_values()[ball()])


def test_a_nifti_file_is_read_a_slab_at_a_time(tmp_path, monkeypatch):
    monkeypatch.setattr("mcmo.imaging.files.nifti._SLAB_BYTES", 3 * 64 * 64)
    paths = [saved(one, tmp_path / f"{n}.nii.gz") for n, one in enumerate(phantom())]
    assert np.array_equal(tumour_values(*paths), ct_values()[ball()])


def test_a_sheared_nifti_is_refused_though_its_qform_is_square(tmp_path):
    with pytest.raises(InputError, match="gantry tilt"):
        load_region(edited_nifti(tmp_path, "<f", 304, 1.0), MASK)


@pytest.mark.parametrize("suffix", [".nii.gz", ".nrrd", ".mha"])
def test_a_fourth_axis_of_length_one_is_dropped(tmp_path, suffix):
    paths = [saved(sitk.JoinSeries([one]), tmp_path / f"{n}{suffix}") for n, one in enumerate(phantom())]
    assert np.array_equal(tumour_values(*paths), ct_values()[ball()])


@pytest.mark.parametrize(("suffix", "compress"), FORMATS)
@pytest.mark.parametrize("kept", [0, 0.001, 0.5, 0.98])
@pytest.mark.parametrize("which", [0, 1])
def test_a_truncated_file_is_refused(tmp_path, suffix, compress, kept, which):
    inputs = list(phantom())
    path = inputs[which] = saved(inputs[which], tmp_path / f"cut{suffix}", compress)
    path.write_bytes(path.read_bytes()[: int(kept * path.stat().st_size)])
    with pytest.raises(InputError, match=f"cut{suffix}: It is truncated"):
        load_region(*inputs)


def test_a_nifti_that_was_truncated_and_then_compressed_is_refused(tmp_path):
    whole = saved(as_image(ct_values()), tmp_path / "ct.nii").read_bytes()
    (tmp_path / "cut.nii.gz").write_bytes(gzip.compress(whole[:-100]))
    with pytest.raises(InputError, match="truncated"):
        load_region(tmp_path / "cut.nii.gz", MASK)


@pytest.mark.parametrize("suffix", [".nii.gz", ".nrrd", ".mha"])
@pytest.mark.parametrize("where", [0.3, 0.4, 0.5, 0.6])
def test_a_changed_byte_in_compressed_voxels_is_refused(tmp_path, suffix, where):
    path = saved(as_image(ct_values()), tmp_path / f"ct{suffix}", compress=True)
    content = bytearray(path.read_bytes())
    content[int(len(content) * where)] ^= 1
    path.write_bytes(content)
    with pytest.raises(InputError, match="damaged"):
        load_region(path, MASK)


@pytest.mark.parametrize(
    ("size", "spacing", "cause"),
    [
        ("30000 30000 30000", "1 1 1", "claims 30000 x 30000 x 30000 voxels"),
        ("2048 2048 2048", "1 1 1", "claims 2048 x 2048 x 2048 voxels"),
        ("1024 1024 3000", "1 1 1", "truncated"),
        ("64 64 16", "0.0008 0.0008 0.003", "spacing in millimetres"),
        ("64 64 16", "1 1 1e9", "spacing in millimetres"),
    ],
)
def test_an_absurd_header_is_refused_before_its_voxels_are_allocated(tmp_path, size, spacing, cause):
    path = tmp_path / "absurd.nrrd"
    path.write_text(
        f"NRRD0004\ntype: uchar\ndimension: 3\nsizes: {size}\nspacings: {spacing}\nencoding: raw\n\n0"
    )
    with pytest.raises(InputError, match=cause):
        load_region(as_image(ct_values()), path)


def test_a_segment_too_large_for_the_cts_voxels_is_refused_before_it_is_resampled():
    with pytest.raises(InputError, match="box around the segment"):
        load_region(as_image(ct_values()), as_image(ball(), (90, 90, 90)))


@pytest.mark.parametrize("segment", [None, 1, 120])
def test_an_image_and_mask_that_are_swapped_are_refused(segment):
    with pytest.raises(InputError, match="swapped"):
        load_region(MASK, as_image(ct_values()), segment)


NOT_CT = {
    "swapped": ball(14).astype(np.uint8) + ball(),
    "unsigned": ct_values().astype(np.uint16),
    "normalised": (ct_values() + 500) / 1000,
    "been normalised": ct_values() / ct_values().std(),
    "8 bits": ct_values().clip(0, 170).astype(np.uint8) // 2 * 3,
    "intercept": ct_values() + 1024,
    "colour": np.stack([ct_values().clip(0, 255).astype(np.uint8)] * 3, axis=-1),
    "complex": ct_values().astype(np.complex64),
    "not a CT": ct_values() * 1e30,
}


@pytest.mark.parametrize("cause", NOT_CT)
def test_values_that_cannot_be_hounsfield_units_are_refused_with_the_likely_cause(tmp_path, cause):
    for image in (as_image(NOT_CT[cause]), saved(as_image(NOT_CT[cause]), tmp_path / "image.nii")):
        with pytest.raises(InputError, match=f": It.*{cause}"):
            load_region(image, MASK)


@pytest.mark.parametrize("padding", [-2000, -1024, -976, -100])
@pytest.mark.parametrize("where", [np.s_[:, :3], np.s_[:, :22], ~ball(12)])
@pytest.mark.parametrize("cause", ["intercept", "been normalised"])
def test_padding_does_not_switch_the_check_off(padding, where, cause):
    values = NOT_CT[cause].copy()
    values[where] = padding
    with pytest.raises(InputError, match=cause):
        load_region(as_image(values), MASK)


@pytest.mark.parametrize("nodule", [-500, 30])
def test_a_padded_lung_that_is_offset_is_refused(nodule):
    values = ct_values() + np.where(ball(), nodule - 120, -800) + 1024
    values[:, :3] = -2000
    with pytest.raises(InputError, match="intercept"):
        load_region(as_image(values), MASK)


def test_an_intercept_that_was_applied_twice_is_refused():
    with pytest.raises(InputError, match="applied twice"):
        load_region(as_image(ct_values() - 1024), MASK)


@pytest.mark.parametrize("around", [-850, -80, 40, 180])
def test_a_calcified_tumour_is_in_hounsfield_units(around):
    values = ct_values() + np.where(ball(), 900, around + 80)
    values[:, :, -8:] = ct_values()[:, :, -8:]
    assert load_region(as_image(values), MASK, margin_mm=0).notes == ()


def test_a_tumour_deep_in_enhancing_tissue_is_not_mistaken_for_another_modality():
    values = np.abs(ct_values())
    values[:, :, -1] = -1000
    assert load_region(as_image(values), MASK, margin_mm=0).notes == ()


def test_a_colour_mask_is_refused():
    with pytest.raises(InputError, match="colour"):
        load_region(as_image(ct_values()), sitk.Compose([MASK] * 3))


def test_a_picture_or_a_series_of_volumes_is_refused():
    with pytest.raises(InputError, match="two-dimensional"):
        load_region(as_image(ct_values())[:, :, 7], MASK)
    with pytest.raises(InputError, match="2 volumes"):
        load_region(sitk.JoinSeries([as_image(ct_values())] * 2), MASK)


@pytest.mark.parametrize("suffix", [".nii.gz", ".nrrd"])
@pytest.mark.parametrize("value", [np.nan, np.inf])
def test_nan_is_refused_inside_the_tumour_and_harmless_away_from_it(tmp_path, suffix, value):
    values = ct_values().astype(np.float32)
    values[7, 35, 8] = value
    away = extract_features(saved(as_image(values), tmp_path / f"away{suffix}"), MASK)
    assert away["intensity_mean"] == pytest.approx(extract_features(*phantom())["intensity_mean"])
    values[7, 35, 24] = value
    with pytest.raises(InputError, match="NaN or infinite values inside the tumour"):
        load_region(saved(as_image(values), tmp_path / f"inside{suffix}"), MASK)


def test_nan_that_resampling_would_mix_in_is_refused():
    with pytest.raises(InputError, match="beside the tumour"):
        extract_features(as_image(np.where(ball(), ct_values(), np.nan)), MASK)


def test_a_missing_or_unknown_file_is_refused_by_name(tmp_path):
    (tmp_path / "scan.zip").write_bytes(b"PK" * 200)
    with pytest.raises(InputError, match=r"absent\.nii: There is no such file"):
        load_region(tmp_path / "absent.nii", MASK)
    with pytest.raises(InputError, match=r"scan\.zip: It is not NIfTI"):
        load_region(tmp_path / "scan.zip", MASK)
    with pytest.raises(InputError, match=r"scan\.zip: It is not NIfTI"):
        load_region(as_image(ct_values()), tmp_path / "scan.zip")


@pytest.mark.parametrize("dimensions", ["99999", "-1", "1e30", "three"])
def test_a_metaimage_with_an_absurd_number_of_axes_is_refused(tmp_path, dimensions):
    path = saved(MASK, tmp_path / "mask.mha")
    path.write_bytes(path.read_bytes().replace(b"NDims = 3", f"NDims = {dimensions}".encode()))
    with pytest.raises(InputError, match="damaged"):
        load_region(as_image(ct_values()), path)


def test_a_nifti_file_that_a_browser_unpacked_without_renaming_is_read(tmp_path):
    path = saved(as_image(ct_values()), tmp_path / "ct.nii").rename(tmp_path / "ct.nii.gz")
    assert np.array_equal(tumour_values(path), ct_values()[ball()])


def test_a_scan_of_the_whole_body_with_neither_fat_nor_air_is_taken_for_mr():
    spacing = (4, 4, 3)
    with pytest.raises(InputError, match="MR or PET"):
        load_region(as_image(np.abs(ct_values()) * 4, spacing), as_image(ball(), spacing))


@pytest.mark.skipif(sys.platform != "linux", reason="Other systems allow only Unicode names.")
def test_a_name_that_is_not_unicode_is_refused(tmp_path):
    path = saved(MASK, tmp_path / "mask.nrrd").rename(tmp_path / "caf\udce9.nrrd")
    with pytest.raises(InputError, match="Rename it"):
        load_region(as_image(ct_values()), path)


def test_an_nrrd_whose_header_runs_into_its_voxels_is_refused(tmp_path):
    path = tmp_path / "ct.nrrd"
    path.write_bytes(b"NRRD0004\ntype: short\n" + b"\xa3\xff" * 5000)
    with pytest.raises(InputError, match="damaged"):
        load_region(path, MASK)
