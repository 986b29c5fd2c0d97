"""NIfTI headers, as nibabel writes them and as they contradict themselves."""

import gzip

import nibabel as nib
import numpy as np
import pytest
import SimpleITK as sitk

from mcmo import InputError
from mcmo.imaging import Grid, load_region
from mcmo.imaging.files.nifti import volume_of_nifti
from support.phantom import as_image, ball, ct_values, saved

TRUE = nib.affines.from_matvec(np.diag([-0.8, -0.8, 3.0]), (30.5, -12.25, -100))
SHIFTED = nib.affines.from_matvec(TRUE[:3, :3], (36.5, -12.25, -100))
BY_TEN_VOXELS = nib.affines.from_matvec(TRUE[:3, :3], (38.5, -12.25, -100))
FLIPPED = TRUE @ nib.affines.from_matvec(np.diag([-1, 1, 1]), (63, 0, 0))
LARGER = TRUE @ np.diag([1.25, 1.25, 1, 1])
UNIT = nib.affines.from_matvec(np.diag([-1.0, -1, 1]), TRUE[:3, 3])
MASK = ball().astype(np.uint8)


def written(path, array, sform=TRUE, qform=None, pixdim=None, kind=nib.Nifti1Image):
    image = kind(array.T, None)
    image.header.set_qform(sform if qform is None else qform, code=int(qform is not None))
    image.header.set_sform(sform, code=2)
    if pixdim:
        image.header.set_zooms(pixdim)
    image.to_filename(path)
    return path


def pair(folder, ct, mask):
    return written(folder / "ct.nii", ct_values(), **ct), written(folder / "mask.nii", MASK, **mask)


def assert_is_the_tumour(region):
    assert sorted(region.image[region.mask]) == sorted(ct_values()[ball()])
    assert region.volume_ml == pytest.approx(ball().sum() * 0.00192, rel=1e-3)


@pytest.mark.parametrize(
    ("kind", "name"), [(nib.Nifti2Image, "ct.nii.gz"), (nib.Nifti1Pair, "ct.hdr"), (nib.Nifti2Pair, "ct.hdr")]
)
def test_nifti_2_and_pairs_of_files_are_read(tmp_path, kind, name):
    assert_is_the_tumour(load_region(written(tmp_path / name, ct_values(), kind=kind), as_image(ball())))


def test_scaling_extensions_byte_order_and_units_are_followed(tmp_path):
    header = nib.Nifti2Header(endianness=">")
    header.set_xyzt_units("meter")
    header.set_data_dtype("u2")
    header.extensions.append(nib.nifti1.Nifti1Extension("comment", b"made for a test" * 9))
    nib.Nifti2Image(ct_values().T / 3, np.diag([1e-3] * 3 + [1]) @ TRUE, header).to_filename(
        tmp_path / "ct.nii"
    )
    region = load_region(tmp_path / "ct.nii", as_image(ball()))
    assert region.image[region.mask] == pytest.approx(nib.load(tmp_path / "ct.nii").get_fdata().T[ball()])


@pytest.mark.parametrize("handedness", [1, -1])
@pytest.mark.parametrize("angle", [0, 0.7, 2.5, np.pi])
def test_a_qform_alone_is_read_as_simpleitk_reads_it(tmp_path, angle, handedness):
    rotation = nib.quaternions.angle_axis2mat(angle, (0.3, -1, 0.5)) * [0.8, 0.9, 3 * handedness]
    image = nib.Nifti1Image(MASK.T, None)
    image.header.set_qform(nib.affines.from_matvec(rotation, (5, -7, 90)), code=1)
    image.to_filename(tmp_path / "mask.nii")
    expected = Grid.of(sitk.ReadImage(tmp_path / "mask.nii"))
    assert volume_of_nifti(tmp_path / "mask.nii").grid.coincides(expected, within=0.001)


@pytest.mark.parametrize(
    ("name", "packed"), [("ct.nii", 1), ("ct.nii (1).gz", 1), ("ct.nrrd", 0), ("ct.nii.gz", 2)]
)
def test_the_content_decides_and_not_the_name(tmp_path, name, packed):
    content = written(tmp_path / "plain.nii", ct_values()).read_bytes()
    for _ in range(packed):
        content = gzip.compress(content)
    (tmp_path / name).write_bytes(content)
    mask = saved(as_image(ball()), tmp_path / "mask.nrrd").rename(tmp_path / "mask.nii")
    assert_is_the_tumour(load_region(tmp_path / name, mask))


@pytest.mark.parametrize("degrees", [0.02, 0.9])
@pytest.mark.parametrize("qform", [False, True])
def test_a_slightly_skewed_sform_is_read(tmp_path, degrees, qform):
    skewed = TRUE.copy()
    skewed[1, 2] = 3 * np.radians(degrees)
    header = {"sform": skewed, "qform": skewed if qform else None}
    assert_is_the_tumour(load_region(*pair(tmp_path, header, header)))


@pytest.mark.parametrize(
    ("ct", "mask"),
    [
        ({"sform": SHIFTED, "qform": TRUE}, {"sform": SHIFTED}),
        ({"sform": SHIFTED, "qform": TRUE}, {}),
        ({"sform": BY_TEN_VOXELS, "qform": TRUE}, {}),
        ({"sform": FLIPPED, "qform": TRUE}, {}),
        ({}, {"sform": FLIPPED, "qform": TRUE}),
        ({"sform": SHIFTED, "qform": TRUE}, {"sform": SHIFTED, "qform": TRUE}),
        ({"sform": LARGER, "qform": TRUE}, {}),
        ({"sform": LARGER, "pixdim": (0.8, 0.8, 3)}, {}),
        ({"pixdim": (1, 1, 1)}, {"pixdim": (1, 1, 1)}),
        ({"pixdim": (2, 2, 2)}, {"pixdim": (2, 2, 2)}),
        ({"pixdim": (1, 1, 1)}, {"sform": UNIT}),
        ({"sform": np.eye(4), "pixdim": (0.8, 0.8, 3)}, {"sform": np.eye(4), "pixdim": (0.8, 0.8, 3)}),
    ],
)
def test_the_geometry_under_which_ct_and_mask_agree_is_used(tmp_path, ct, mask):
    region = load_region(*pair(tmp_path, ct, mask))
    assert_is_the_tumour(region)
    assert "under which CT and mask agree" in region.notes[0]


def test_a_cropped_mask_also_settles_the_geometry(tmp_path):
    ct = written(tmp_path / "ct.nii", ct_values(), SHIFTED, qform=TRUE)
    assert_is_the_tumour(load_region(ct, as_image(ball())[5:45, 15:55, 2:13]))


@pytest.mark.parametrize(
    ("ct", "mask"),
    [
        ({"sform": SHIFTED, "qform": TRUE}, {"sform": BY_TEN_VOXELS}),
        ({"sform": LARGER, "qform": TRUE}, {"sform": LARGER, "qform": TRUE}),
        ({"sform": UNIT, "pixdim": (0.8, 0.8, 3)}, {"sform": UNIT, "pixdim": (0.8, 0.8, 3)}),
    ],
)
def test_a_contradiction_that_the_files_do_not_settle_is_refused_by_name(tmp_path, ct, mask):
    with pytest.raises(
        InputError, match=r"CT's header, the sform \(.*\) and the (qform|pixdim) \(.*\) disagree"
    ):
        load_region(*pair(tmp_path, ct, mask))


def test_a_whole_file_is_not_called_damaged(tmp_path):
    (tmp_path / "link.nii.gz").write_text("version https://git-lfs.github.com/spec/v1\n")
    saved(as_image(ball()), tmp_path / "alone.nhdr")
    (tmp_path / "alone.raw").unlink()
    written(tmp_path / "flat.nii", MASK, np.diag([1, 1, 1e-9, 1]))
    for name, cause in {
        "link.nii.gz": "not NIfTI",
        "alone.nhdr": "not beside it",
        "flat.nii": "spacing",
    }.items():
        with pytest.raises(InputError, match=cause) as refusal:
            load_region(as_image(ct_values()), tmp_path / name)
        assert "damaged" not in str(refusal.value)
