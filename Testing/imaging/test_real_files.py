"""Every real file, with what it holds or why it is refused.

The figures come from other code: SimpleITK's and pydicom's arrays for images, label maps and SEG,
matplotlib's point-in-polygon test for RTSTRUCT, and cases.csv for the KiTS19 masks.
"""

import csv

import numpy as np
import pytest

from mcmo import InputError, extract_features
from mcmo.imaging.contours import dice
from mcmo.imaging.dicom.references import References
from mcmo.imaging.grid import Grid
from mcmo.imaging.load import load_region
from mcmo.imaging.placement import onto_lattice, tight
from mcmo.imaging.segments import choose_segment
from mcmo.imaging.sources import open_ct, open_segmentation
from mcmo.imaging.volume import Volume

# The number of voxels and their sum in Hounsfield units.
IMAGES = {
    "dcm_qa_ct/GE": (2097152, -1242429442),
    "dcmqi/23x38x3/image": (2622, 310),
    "dcmqi/23x38x3/multiframe/mf.dcm": (2622, 310),
    "dcmqi/ct-3slice": (786432, -750951030),
    "highdicom/ct_image.dcm": "single slice",
    "ibsi/digital-phantom/image/phantom.nii.gz": (80, 173),
    "ibsi/lung/dicom/image": (2460240, -655581056),
    "ibsi/lung/nifti/image/phantom.nii.gz": (2460240, -655581056),
    "ibsi/sarcoma/CT_image.nii.gz": (2359764, -523058985),
    "ibsi/sarcoma/dicom/image": (2359764, -523058985),
    "kidney/case0/arterial.nii.gz": (1477056, 1535989),
    "kidney/case0/dicom": (17039360, -11018328024),
    "kidney/case0/late.nii.gz": (248805, 1710353),
    "kidney/case1/arterial.nii.gz": (3604510, -127845754),
    "kidney/case1/late.nii.gz": (497016, -15775328),
    "lung1-rtstruct/LUNG1-001/image_slab": (6553600, -4971673117),
    "pydicom/CT2": (1024, 571235),
    "pydicom-data/eCT_Supplemental.dcm": (524288, -337621504),
    "rt-utils/mock_data/ct_1.dcm": (524288, -438048169),
    "rt-utils/mock_data/ct_2.dcm": (524288, -438048169),
    "rt-utils/oriented_data": (15000, 365.254),
    "slicerio/CTChest4.nrrd": (557056, -597631092),
    "totalsegmentator/example_ct_dicom": (5242880, -3272217339),
    "totalsegmentator/example_ct_sm.nii.gz": (369660, -130894872),
}

CHEST = {"ribs": 8487, "cervical vertebral column": 1216, "right lung": 34450, "tissue": 154589}
PROSTATE = "slicerrt/RS.1.2.246.352.71.4.2088656855.2404649.20110920153449.dcm"
LUNG1 = "lung1-rtstruct/LUNG1-001/mask_rtstruct/1-1.dcm"

# The voxels in each segment. None stands for the segment that is used when none is chosen.
MASKS = {
    "dcmqi/23x38x3/nrrd/label.nrrd": {None: 322},
    "dcmqi/liver.dcm": {None: 107098},
    "dcmqi/liver_seg.nrrd": {None: 107098},
    "dcmqi/partial_overlaps-1.nrrd": {1: 9602, 4: 6693, 5: 4713},
    "dcmqi/partial_overlaps-2.nrrd": {None: 11888},
    "dcmqi/partial_overlaps-3.nrrd": {None: 10743},
    "dcmqi/partial_overlaps.dcm": {"GREEN": 9602, "ORANGE": 11888, "PURPLE": 10743, 4: 6693, 5: 4713},
    "dcmqi/sparse-labelmap-noppv.dcm": {None: 630},
    "dcmqi/sparse-labelmap-ppv5.dcm": {None: 630},
    "dcmqi/sparse_labelmap_noppv_seg.nrrd": {None: 630},
    "dcmqi/sparse_labelmap_ppv5_seg.nrrd": {1: 630, 5: 912},
    "highdicom/seg_image_ct_binary.dcm": {None: 638},
    "highdicom/seg_image_ct_binary_fractional.dcm": {None: 638},
    "highdicom/seg_image_ct_binary_overlap.dcm": {"first segment": 64, "second segment": 16},
    "highdicom/seg_image_ct_binary_single_frame.dcm": {None: 1832},
    "highdicom/seg_image_ct_true_fractional.dcm": {None: 638},
    "ibsi/digital-phantom/mask/mask.nii.gz": {None: 74},
    "ibsi/lung/dicom/mask/DCM_RS_00060.dcm": {None: 125256},
    "ibsi/lung/nifti/mask/mask.nii.gz": {None: 125256},
    "ibsi/sarcoma/CT_mask.nii.gz": {None: 117145},
    "ibsi/sarcoma/dicom/mask/RS.dcm": {None: 117145},
    "kidney/case0/Segmentation.seg.nrrd": {"Kidney": 915679, None: 18491},
    "kidney/case0/rt-utils.dcm": {None: 18491},
    "kidney/case0/mask.nii.gz": {1: 279580, 2: 18491},
    "kidney/case0/mask_kits23.nii.gz": {1: 256200, 2: 20462},
    "kidney/case1/mask.nii.gz": {1: 731090, 2: 22771},
    "kidney/case1/mask_kits23.nii.gz": {1: 684812, 2: 13788},
    LUNG1: {None: 54639, "Spinal-Cord": 15618, "Lung-Left": 795750, "Lung-Right": 1036805},
    "pydicom-data/liver_deflate.dcm": "cannot be decoded",
    "pydicom-data/liver_expb.dcm": {None: 107098},
    "pydicom-data/liver_j2k.dcm": {None: 107098},
    "pydicom-data/liver_rle.dcm": "cannot be decoded",
    "rt-utils/mock_data/invalid_reference_rt.dcm": {"ROI-1": 5460, "ROI-2": 5040, 3: 4813, 4: 9198},
    "rt-utils/mock_data/rt.dcm": {None: 1443},
    "slicerio/Segmentation.seg.nrrd": CHEST,
    "slicerio/SegmentationOverlapping.seg.nrrd": {**CHEST, "overlapping sphere": 19139},
    "slicerrt/EclipseProstate_Bladder_Intersect_PTV.seg.nrrd": {None: 8},
    "slicerrt/EclipseProstate_Bladder_Intersect_PTV_ApplyTransform.seg.nrrd": {None: 3205},
    "slicerrt/EclipseProstate_Bladder_Subtract_PTV.seg.nrrd": {None: 49348},
    PROSTATE: {"Bladder": 49352, "Femoral Head Lt": 20712, "PTV": 20640, "Rectum": 12866},
    "totalsegmentator/example_seg.nii.gz": {1: 9452, 2: 3947, 3: 3676},
    "totalsegmentator/example_seg_dicom.nii.gz": {1: 130634, 5: 366708, 6: 74102},
    "totalsegmentator/example_seg_fast/kidney_left.nii.gz": {None: 3676},
    "totalsegmentator/example_seg_fast/kidney_right.nii.gz": {None: 3996},
}

BENCHMARKED = ("kits23-masks", "lidc")
"""Too many for a test: see benchmarks/outlines.py."""

# Contours need their scan. That of the prostate is not among the data, so its grid stands in.
SCANS = {
    "kidney/case0/rt-utils": "kidney/case0/dicom",
    "ibsi/lung": "ibsi/lung/dicom/image",
    "ibsi/sarcoma": "ibsi/sarcoma/dicom/image",
    "lung1-rtstruct": "lung1-rtstruct/LUNG1-001/image_slab",
    "rt-utils": "rt-utils/mock_data",
}
PROSTATE_GRID = Grid(
    (512, 512, 92), np.array([0.976562, 0.976562, 2.5]), np.array([250, 250, -122.5]), np.diag([-1.0, -1, 1])
)


@pytest.fixture(scope="module")
def ct(data):
    return data / "ct"


def read_masks(ct, name, wanted):
    scan = next((scan for folder, scan in SCANS.items() if name.startswith(folder)), None)
    volume = open_ct(ct / scan, References())[0] if scan else Volume(PROSTATE_GRID, slabs=None)
    segments, _ = open_segmentation(ct / name)
    return [tight(choose_segment(segments, segment)[0].draw(volume)) for segment in wanted]


def kits_voxels(ct):
    with (ct / "kits19-masks" / "cases.csv").open() as file:
        return {
            f"kits19-masks/{row['case']}.nii.gz": int(row["tumour_voxels"]) for row in csv.DictReader(file)
        }


def test_the_tables_list_every_file(ct):
    listed = {ct / name for name in (*IMAGES, *MASKS, *kits_voxels(ct), *BENCHMARKED)}
    files = (path for path in ct.rglob("*") if path.is_file() and path.name != "LICENSE")
    images = {path for path in files if path.suffix not in (".md", ".txt", ".csv")}
    assert {path for path in images if not {path, *path.parents[:2]} & listed} == set()


@pytest.mark.parametrize("name", IMAGES)
def test_an_image_holds_its_known_voxels_or_is_refused(ct, name):
    if isinstance(IMAGES[name], str):
        with pytest.raises(InputError, match=IMAGES[name]):
            open_ct(ct / name, References())
        return
    volume, _ = open_ct(ct / name, References())
    totals = [(slab.size, slab.sum(dtype=float)) for _, slab in volume.slabs(slice(0, volume.grid.shape[0]))]
    assert tuple(np.sum(totals, axis=0)) == pytest.approx(IMAGES[name], abs=1e-3, rel=0)


@pytest.mark.parametrize("name", MASKS)
def test_a_segmentation_holds_its_known_voxels_or_is_refused(ct, name):
    if isinstance(MASKS[name], str):
        with pytest.raises(InputError, match=MASKS[name]):
            open_segmentation(ct / name)
        return
    assert [mask.voxels.sum() for mask in read_masks(ct, name, MASKS[name])] == list(MASKS[name].values())


def test_the_kits19_masks_hold_their_known_voxels(ct):
    expected = kits_voxels(ct)
    assert {name: read_masks(ct, name, [2])[0].voxels.sum() for name in expected} == expected


@pytest.mark.parametrize(
    ("seg", "twin", "labels"),
    [
        ("liver.dcm", "liver_seg.nrrd", [1]),
        ("partial_overlaps.dcm", "partial_overlaps-1.nrrd", [1, 4, 5]),
        ("partial_overlaps.dcm", "partial_overlaps-2.nrrd", [2]),
        ("partial_overlaps.dcm", "partial_overlaps-3.nrrd", [3]),
        ("sparse-labelmap-noppv.dcm", "sparse_labelmap_noppv_seg.nrrd", [1]),
        ("sparse-labelmap-ppv5.dcm", "sparse_labelmap_ppv5_seg.nrrd", [1]),
    ],
)
def test_a_dcmqi_seg_equals_its_nrrd_twin(ct, seg, twin, labels):
    for ours, theirs in zip(*(read_masks(ct / "dcmqi", name, labels) for name in (seg, twin)), strict=True):
        placed = onto_lattice(ours, theirs.grid)
        assert np.array_equal(placed.voxels, theirs.voxels)
        assert placed.grid.origin == pytest.approx(theirs.grid.origin)
        assert placed.notes == ()


def test_an_old_seg_nrrd_lies_on_the_contours_from_which_it_was_made(ct):
    (old,) = read_masks(ct, "slicerrt/EclipseProstate_Bladder_Subtract_PTV.seg.nrrd", [None])
    (bladder,) = read_masks(ct, PROSTATE, ["Bladder"])
    placed = onto_lattice(old, bladder.grid)
    assert placed.grid.origin == pytest.approx(bladder.grid.origin)
    assert (placed.voxels != bladder.voxels).sum() < 0.001 * bladder.voxels.sum()


@pytest.mark.parametrize(
    ("name", "image", "mask"),
    [
        ("lung", "nifti/image/phantom.nii.gz", "nifti/mask/mask.nii.gz"),
        ("sarcoma", "CT_image.nii.gz", "CT_mask.nii.gz"),
    ],
)
def test_an_ibsi_rtstruct_agrees_with_its_nifti_mask(ct, name, image, mask):
    folder = ct / "ibsi" / name
    contoured = load_region(folder / "dicom" / "image", folder / "dicom" / "mask")
    assert dice(contoured, load_region(folder / image, folder / mask)) >= 0.99


def test_a_kidney_case_gives_the_same_features_from_nifti_dicom_and_seg_nrrd(ct):
    case = ct / "kidney" / "case0"
    expected = dict(extract_features(case / "arterial.nii.gz", case / "mask.nii.gz", 2))
    assert dict(extract_features(case / "dicom", case / "mask.nii.gz", 2)) == expected
    assert dict(extract_features(case / "dicom", case / "Segmentation.seg.nrrd")) == expected


def test_the_contours_that_rt_utils_wrote_give_the_tumour_that_it_was_given(ct):
    case = ct / "kidney" / "case0"
    region = load_region(case / "dicom", case / "rt-utils.dcm")
    assert (
        region.contour_hash() == load_region(case / "arterial.nii.gz", case / "mask.nii.gz", 2).contour_hash()
    )
    assert region.image[region.mask].mean() == pytest.approx(121.10, abs=0.005)


def test_a_label_map_stored_flipped_lands_on_its_organ(ct):
    folder = ct / "totalsegmentator"
    spleen = load_region(folder / "example_ct_dicom", folder / "example_seg_dicom.nii.gz", 1)
    assert np.percentile(spleen.image[spleen.mask], 5) > 30


def test_lung_contours_that_run_past_the_slices_are_refused(ct):
    with pytest.raises(InputError, match="partly outside the CT"):
        load_region(ct / "lung1-rtstruct", ct / LUNG1, "Lung-Left")
