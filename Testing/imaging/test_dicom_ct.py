"""DICOM series, as scanners and archives store them."""

import shutil

import numpy as np
import pydicom
import pytest
import SimpleITK as sitk
from pydicom import uid

from mcmo import InputError, extract_features
from mcmo.imaging.dicom import stacks
from mcmo.imaging.dicom.ct import series_files
from mcmo.imaging.dicom.tree import scan_tree
from mcmo.imaging.load import load_region
from support.phantom import as_image, ball, ct_values, phantom, stored_as
from support.phantom_dicom import IDENTITY, as_multiframe, ct_slices, save_seg, save_slices

CT, MASK = phantom()
BRIGHTER = as_image(ct_values() + 50)


@pytest.fixture(autouse=True)
def nothing_is_printed(capfd):
    yield
    assert capfd.readouterr() == ("", "")


def holds(image, values=CT, mask=MASK):
    region = load_region(image, mask)
    return np.array_equal(region.image[region.mask], sitk.GetArrayFromImage(values)[ball()])


def second_phase(first, **attributes):
    same = {key: first[0][key].value for key in ("SeriesInstanceUID", "FrameOfReferenceUID")}
    slices = ct_slices(BRIGHTER, **same, **attributes)
    for dataset in slices:
        dataset.InstanceNumber += len(first)
    return slices


@pytest.mark.parametrize(
    ("order", "flips"),
    [((0, 1, 2), (0, 0, 0)), ((0, 1, 2), (0, 0, 1)), ((0, 1, 2), (1, 1, 0)), ((1, 2, 0), (0, 1, 0))],
)
def test_a_series_in_any_plane_and_order_gives_the_same_features(tmp_path, order, flips):
    folder = save_slices(ct_slices(stored_as(CT, order, map(bool, flips))), tmp_path / "série 肾")
    assert dict(extract_features(folder, MASK)) == pytest.approx(dict(extract_features(CT, MASK)), rel=1e-9)


def test_the_acquisition_is_kept_and_the_identity_is_not(tmp_path):
    slices = ct_slices(CT)
    region = load_region(
        save_slices(slices, tmp_path), save_seg(slices, {"Mass": ball()}, tmp_path / "seg.dcm")
    )
    assert region.acquisition == {
        "scanner": "Maker Model 64",
        "kvp": "120",
        "kernel": "B30f",
        "pixel_size_mm": "0.8",
        "slice_thickness_mm": "3",
    }
    assert not any(secret in repr(region) for secret in (*IDENTITY.values(), tmp_path.name))


def test_each_slice_has_its_own_rescaling(tmp_path):
    slices = ct_slices(CT)
    same = {key: slices[0][key].value for key in ("SeriesInstanceUID", "FrameOfReferenceUID")}
    slices[7] = ct_slices(CT, RescaleSlope=0.5, RescaleIntercept=-2000, **same)[7]
    assert holds(save_slices(slices, tmp_path))


def test_a_multiframe_file_is_read_with_each_frames_own_rescaling(tmp_path):
    slices = ct_slices(CT)
    slices[7] = ct_slices(CT, RescaleIntercept=-2000)[7]
    folder = save_slices([as_multiframe(slices[::-1])], tmp_path)
    assert holds(folder)
    assert holds(next(folder.iterdir()))


@pytest.mark.parametrize("syntax", [uid.RLELossless, uid.JPEGLSLossless])
def test_a_compressed_series_is_read(tmp_path, syntax):
    slices = ct_slices(CT)
    for dataset in slices:
        dataset.compress(syntax)
    assert holds(save_slices(slices, tmp_path))


@pytest.mark.parametrize(
    ("codec", "syntax"), [("JPEG", uid.JPEGLosslessSV1), ("JPEG2000", uid.JPEG2000Lossless)]
)
def test_signed_lossless_jpeg_is_read(tmp_path, codec, syntax):
    slices = ct_slices(CT)
    for index, dataset in enumerate(slices):
        sitk.WriteImage(CT[:, :, index], tmp_path / "frame.dcm", useCompression=True, compressor=codec)
        encoded = pydicom.dcmread(tmp_path / "frame.dcm")
        assert encoded.file_meta.TransferSyntaxUID == syntax
        dataset["PixelData"], dataset.file_meta.TransferSyntaxUID = encoded["PixelData"], syntax
        dataset.PixelRepresentation, dataset.RescaleIntercept = 1, 0
    assert holds(save_slices(slices, tmp_path / "series"))


def test_files_without_a_preamble_are_read(tmp_path):
    for number, dataset in enumerate(ct_slices(CT)):
        del dataset.file_meta
        dataset.save_as(tmp_path / str(number), implicit_vr=True, little_endian=True)
    assert holds(tmp_path)


def test_copies_localizers_and_other_files_are_passed_over(tmp_path):
    slices = ct_slices(CT)
    shutil.copytree(save_slices(slices, tmp_path / "series"), tmp_path / "copy")
    save_slices(second_phase(slices, ImageType=["ORIGINAL", "PRIMARY", "LOCALIZER"])[:2], tmp_path)
    save_slices(ct_slices(BRIGHTER, Modality="PT"), tmp_path)
    (tmp_path / "README.txt").write_text("not DICOM")
    assert holds(tmp_path)


def test_consecutive_acquisitions_are_one_scan(tmp_path):
    slices = ct_slices(CT)
    for index, dataset in enumerate(slices):
        dataset.AcquisitionNumber = index // 4
    assert holds(save_slices(slices, tmp_path))


def test_positions_rounded_to_a_tenth_of_a_millimetre_are_even(tmp_path):
    spacing = (0.8, 0.8, 0.625)
    slices = ct_slices(as_image(ct_values(), spacing))
    for dataset in slices:
        dataset.ImagePositionPatient[2] = round(dataset.ImagePositionPatient[2], 1)
    assert holds(save_slices(slices, tmp_path), mask=as_image(ball(), spacing))


@pytest.mark.parametrize("layout", ["two series", "two acquisitions", "one acquisition"])
def test_of_two_phases_the_one_that_the_segmentation_refers_to_is_used(tmp_path, layout):
    first = ct_slices(CT)
    if layout == "two series":
        second = ct_slices(BRIGHTER, FrameOfReferenceUID=first[0].FrameOfReferenceUID)
    else:
        second = second_phase(first, AcquisitionNumber=2 if layout == "two acquisitions" else 1)
    folder = save_slices(first + second, tmp_path / "study")
    for slices, values in ((first, CT), (second, BRIGHTER)):
        assert holds(folder, values, save_seg(slices, {"Mass": ball()}, tmp_path / "seg.dcm"))
        assert holds(folder / slices[3].SOPInstanceUID[-12:], values)
    with pytest.raises(InputError, match=r"2 series or phases.*16 slices.*16 slices"):
        load_region(folder, MASK)


def test_two_phases_whose_slices_interleave_are_not_stacked_as_one(tmp_path):
    first = ct_slices(CT)
    second = second_phase(first, AcquisitionNumber=2)
    for dataset in second:
        dataset.ImagePositionPatient[2] += 1.5
    with pytest.raises(InputError, match="2 series or phases"):
        load_region(save_slices(first + second, tmp_path), MASK)


@pytest.mark.parametrize("kept", [300, 5000])
def test_a_truncated_slice_is_refused(tmp_path, kept):
    slices = ct_slices(CT)
    path = save_slices(slices, tmp_path) / slices[7].SOPInstanceUID[-12:]
    path.write_bytes(path.read_bytes()[:kept])
    with pytest.raises(InputError, match="damaged"):
        load_region(tmp_path, MASK)


@pytest.mark.parametrize(
    ("attributes", "cause"),
    [
        ({"Modality": "MR"}, "is MR"),
        ({"Modality": "PT"}, "is PET"),
        ({"RescaleType": "MGML"}, "spectral map"),
    ],
)
def test_a_series_that_is_not_in_hounsfield_units_is_refused(tmp_path, attributes, cause):
    with pytest.raises(InputError, match=cause):
        load_region(save_slices(ct_slices(CT, **attributes), tmp_path), MASK)


def test_a_folder_without_slices_is_refused(tmp_path):
    with pytest.raises(InputError, match="no readable DICOM slice"):
        load_region(tmp_path, MASK)


def test_the_index_gives_each_segmentation_its_series(tmp_path):
    first, second, absent = ct_slices(CT), ct_slices(BRIGHTER), ct_slices(CT)
    folders = [save_slices(first, tmp_path / "a" / "1"), save_slices(second, tmp_path / "a" / "2"), None]
    for number, slices in enumerate((first, second, absent)):
        save_seg(slices, {"Mass": ball()}, tmp_path / f"{number}.dcm")
    (tmp_path / "notes.txt").write_text("not DICOM")
    (tmp_path / "broken").write_bytes(bytes(128) + b"DICM\x02\x00\x00\x00UL\x03\x00abc")
    steps = []
    tree = scan_tree(tmp_path, lambda _stage, done, total: steps.append((done, total)))
    assert [found.series and found.series.folder for found in tree.segmentations] == folders
    assert [len(series.files) for series in tree.series] == [16, 16]
    assert tree.unreadable == (tmp_path / "broken",)
    assert steps[-1] == (37, 37)


def test_a_folder_of_many_patients_is_scanned_once_until_it_changes(tmp_path, monkeypatch):
    patients = [(values, ct_slices(values)) for values in (CT, BRIGHTER)]
    for number, (_, slices) in enumerate(patients):
        save_seg(slices, {"Mass": ball()}, save_slices(slices, tmp_path) / f"{number}.dcm")
    scans, scan = [], stacks.find_stacks
    monkeypatch.setattr(stacks, "find_stacks", lambda paths: scans.append(1) or scan(paths))
    for number, (values, slices) in enumerate(patients):
        (tmp_path / "features.csv").write_text(str(number))
        assert holds(tmp_path, values, tmp_path / f"{number}.dcm")
        own = {tmp_path / dataset.SOPInstanceUID[-12:] for dataset in slices}
        assert series_files(tmp_path, tmp_path / f"{number}.dcm") == own
    assert len(scans) == 1
    slices[7].ImagePositionPatient[2] += 1
    save_slices(slices[7:8], tmp_path)
    with pytest.raises(InputError, match="unevenly spaced"):
        load_region(tmp_path, tmp_path / "1.dcm")
