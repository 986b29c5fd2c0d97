"""Reading a tumour from a real MRML scene, with each trap that Slicer's own export has."""

import json
import tracemalloc
from types import SimpleNamespace

import numpy as np
import pytest
import SimpleITK as sitk
import slicer
import vtk

import mcmo
from mcmo.cohort import read_entries
from mcmo.imaging import load_region

SPACING = np.array([0.8, 0.8, 2.0])
SHAPE = (40, 90, 90)
CENTRE, RADIUS = np.array([30.0, 38.0, 36.0]), 14.0


def ball(centre=CENTRE, radius=RADIUS):
    points = np.moveaxis(np.indices(SHAPE)[::-1], 0, -1) * SPACING
    return np.linalg.norm(points - centre, axis=-1) <= radius


def add_volume(inside=None):
    noise = np.random.default_rng(0).normal(0, 10, SHAPE)
    voxels = (np.where(ball() if inside is None else inside, 120, -80) + noise).astype(np.int16)
    return slicer.util.addVolumeFromArray(voxels, np.diag([*SPACING, 1]), "CT")


def add_segments(volume, **masks):
    node = slicer.mrmlScene.AddNewNodeByClass("vtkMRMLSegmentationNode", "Outlines")
    node.SetReferenceImageGeometryParameterFromVolumeNode(volume)
    for name, mask in masks.items():
        segment = node.GetSegmentation().AddEmptySegment("", name)
        if mask is not None:
            slicer.util.updateSegmentBinaryLabelmapFromArray(mask.astype(np.uint8), node, segment, volume)
    return node


def add_surface(kind="Closed surface", centre=CENTRE):
    sphere = vtk.vtkSphereSource(center=centre, radius=RADIUS, theta_resolution=90, phi_resolution=90)
    sphere.Update()
    node = slicer.mrmlScene.AddNewNodeByClass("vtkMRMLSegmentationNode", "Surface")
    node.GetSegmentation().SetSourceRepresentationName(kind)
    segment = slicer.vtkSegment()
    segment.SetName("Tumour")
    segment.AddRepresentation(kind, sphere.GetOutput())
    node.GetSegmentation().AddSegment(segment)
    return node


def put_under(transform, *nodes):
    holder = slicer.mrmlScene.AddNewNodeByClass("vtkMRMLTransformNode")
    holder.SetAndObserveTransformToParent(transform)
    for node in nodes:
        node.SetAndObserveTransformNodeID(holder.GetID())


def translation(*millimetres):
    transform = vtk.vtkTransform()
    transform.Translate(millimetres)
    return transform


def warp(move):
    """A transform that Slicer takes for a warp, made of a thin-plate spline through moved corners."""
    source, target = vtk.vtkPoints(), vtk.vtkPoints()
    for corner in np.ndindex(2, 2, 2):
        source.InsertNextPoint(point := np.multiply(corner, 80.0))
        target.InsertNextPoint(move(point))
    spline = vtk.vtkThinPlateSplineTransform(source_landmarks=source, target_landmarks=target)
    spline.SetBasisToR()
    return spline


def tilt(point):
    return point + np.array([0, 0.4 * (point[2] - CENTRE[2]), 0])


def snapshot():
    """Every node, and all that it would save or says of itself."""
    nodes = slicer.util.getNodesByClass("vtkMRMLNode")
    segmentations = [
        node.GetSegmentation() for node in slicer.util.getNodesByClass("vtkMRMLSegmentationNode")
    ]
    return (
        [(node.GetID(), node.GetMTime()) for node in nodes],
        [
            (s.GetMTime(), s.ContainsRepresentation("Binary labelmap"), s.SerializeAllConversionParameters())
            for s in segmentations
        ],
    )


def test_the_logic_the_library_and_the_command_line_give_the_same_numbers(logic, kidney, trained, run_mcmo):
    before = snapshot()
    features = logic.extractFeatures(*kidney.nodes, "Mass")
    predictions = logic.predict(*kidney.nodes, "Mass", trained.model)
    assert snapshot() == before

    printed = json.loads(run_mcmo("extract", kidney.image, kidney.mask, "--segment", "Mass", "--json").out)
    assert len(features) == 43
    assert dict(features) == pytest.approx(printed["features"], rel=1e-9)
    assert dict(features) == pytest.approx(
        dict(mcmo.extract_features(kidney.image, kidney.mask, "Mass")), rel=1e-9
    )
    library = mcmo.load_model(trained.model).predict_case(kidney.image, kidney.mask, "Mass")
    for record in json.loads(run_mcmo("predict", trained.model, kidney.image, kidney.mask, "--json").out):
        ours = predictions[record["gene"]]
        assert ours.score == pytest.approx(record["score"], abs=1e-9)
        assert ours.probability == pytest.approx(library[record["gene"]].probability, abs=1e-9)
        assert (ours.call, list(ours.reasons)) == (record["call"], record["reasons"])


def test_a_pyradiomics_parameter_file_gives_the_published_values(logic, kidney, data):
    settings = mcmo.FeatureSettings(pyradiomics_params=data / "tables" / "ccrcc_params.yaml")
    features = logic.extractFeatures(*kidney.nodes, "Mass", settings)
    assert features["original_firstorder_Mean"] == pytest.approx(121.101238)
    assert features["original_glcm_Contrast"] == pytest.approx(4.1331816)


def test_a_segment_is_found_by_id_by_name_or_as_the_only_tumour(logic, kidney):
    segment_id = kidney.segmentation.GetSegmentation().GetSegmentIdBySegmentName("Mass")
    volumes = {
        logic.extractFeatures(*kidney.nodes, key)["geometry_volume"] for key in (segment_id, "mass", None)
    }
    assert len(volumes) == 1
    with pytest.raises(mcmo.InputError, match=r"no segment 'Cyst'.*Kidney.*Mass"):
        logic.extractFeatures(*kidney.nodes, "Cyst")


@pytest.mark.parametrize("wanted", ["", None, "Outline"])
def test_an_empty_or_ambiguous_choice_never_measures_everything(logic, wanted):
    volume = add_volume()
    segmentation = add_segments(volume, Outline=ball(), Other=ball(radius=6))
    segmentation.GetSegmentation().GetNthSegment(1).SetName("Outline")
    with pytest.raises(mcmo.InputError, match=r"none was chosen|ambiguous"):
        logic.extractFeatures(volume, segmentation, wanted)


def test_an_empty_segment_is_refused_also_when_it_shares_a_layer(logic):
    volume = add_volume()
    for masks in ({"Tumour": None}, {"Kidney": ball(), "Tumour": None}):
        with pytest.raises(mcmo.InputError, match="'Tumour' is empty"):
            logic.extractFeatures(volume, add_segments(volume, **masks), "Tumour")


def test_a_conversion_that_fails_is_refused(logic):
    with pytest.raises(mcmo.InputError, match="could not turn 'Tumour'"):
        logic.extractFeatures(add_volume(), add_surface("Planar contour"), "Tumour")


def test_overlapping_segments_are_each_measured_whole(logic):
    volume = add_volume()
    masks = {"Kidney": ball(CENTRE + 8, 18), "Tumour": ball()}
    segmentation = add_segments(volume, **masks)
    assert segmentation.GetSegmentation().GetNumberOfLayers() == 2
    for name, mask in masks.items():
        measured = logic.extractFeatures(volume, segmentation, name)["geometry_volume"]
        assert measured == pytest.approx(mask.sum() * SPACING.prod())


@pytest.mark.parametrize("shift", [0, 11.3])
def test_a_surface_is_measured_on_the_voxels_of_the_ct_and_stays_a_surface(logic, shift):
    volume, segmentation = add_volume(), add_surface(centre=CENTRE - shift)
    if shift:
        put_under(translation(shift, shift, shift), segmentation)
    before = snapshot()
    features = logic.extractFeatures(volume, segmentation, "Tumour", mcmo.FeatureSettings(None))
    assert snapshot() == before
    assert features["geometry_volume"] == pytest.approx(ball().sum() * SPACING.prod(), rel=0.01)
    assert features["intensity_mean"] == pytest.approx(120, abs=2)


@pytest.mark.parametrize("moved", ["volume", "segmentation"])
@pytest.mark.parametrize("linear", [True, False])
def test_a_transform_on_either_node_is_honoured(logic, moved, linear):
    volume = add_volume()
    expected = logic.extractFeatures(volume, add_segments(volume, Tumour=ball()), "Tumour")
    offset = SPACING * (10, -5, 3)
    segmentation = add_segments(volume, Tumour=ball(CENTRE + offset))
    move = offset if moved == "volume" else -offset
    transform = translation(*move) if linear else warp(lambda point: point + move)
    put_under(transform, volume if moved == "volume" else segmentation)
    before = snapshot()
    assert dict(logic.extractFeatures(volume, segmentation, "Tumour")) == pytest.approx(
        dict(expected), rel=1e-6
    )
    assert snapshot() == before


def test_a_shared_linear_transform_cancels(logic):
    volume = add_volume()
    segmentation = add_segments(volume, Tumour=ball())
    expected = logic.extractFeatures(volume, segmentation, "Tumour")
    transform = translation(5, 60, -7)
    transform.RotateWXYZ(33, 1, 2, 3)
    put_under(transform, volume, segmentation)
    assert logic.extractFeatures(volume, segmentation, "Tumour") == expected


@pytest.mark.parametrize("shared", [False, True])
def test_a_tilted_scan_is_measured_in_its_true_shape(logic, shared):
    points = np.moveaxis(np.indices(SHAPE)[::-1], 0, -1) * SPACING
    stored = (
        np.linalg.norm(np.apply_along_axis(tilt, -1, points[:, :, :1]) + points * (1, 0, 0) - CENTRE, axis=-1)
        <= RADIUS
    )
    volume = add_volume(stored)
    segmentation = add_segments(volume, Tumour=stored if shared else ball())
    assert (
        logic.extractFeatures(volume, add_segments(volume, Tumour=stored), "Tumour")["geometry_size_p1"] > 32
    )
    put_under(warp(tilt), volume, *[segmentation] * shared)

    features = logic.extractFeatures(volume, segmentation, "Tumour", mcmo.FeatureSettings(None))
    assert features["geometry_size_p1"] == pytest.approx(2 * RADIUS, abs=1)
    assert features["intensity_mean"] == pytest.approx(120, abs=4)
    assert any("warping transform" in note for note in features.notes)


@pytest.mark.parametrize(
    "transform", [translation(25, 0, 0), warp(lambda point: point + np.array([25, 0, 0]))]
)
def test_a_segment_that_a_transform_leaves_partly_outside_is_refused(logic, transform):
    volume = add_volume()
    segmentation = add_segments(volume, Tumour=ball())
    put_under(transform, volume)
    with pytest.raises(mcmo.InputError, match="outside the CT"):
        logic.extractFeatures(volume, segmentation, "Tumour")


def test_what_is_not_a_ct_and_a_segmentation_is_refused(logic):
    volume = add_volume()
    segmentation = add_segments(volume, Tumour=ball())
    labels = slicer.util.addVolumeFromArray(
        ball().astype(np.uint8), nodeClassName="vtkMRMLLabelMapVolumeNode"
    )
    blank = slicer.mrmlScene.AddNewNodeByClass("vtkMRMLScalarVolumeNode")
    for nodes in ((None, segmentation), (labels, segmentation), (blank, segmentation), (volume, labels)):
        with pytest.raises(mcmo.InputError):
            logic.extractFeatures(*nodes, "Tumour")
    hierarchy = slicer.mrmlScene.GetSubjectHierarchyNode()
    item = hierarchy.GetItemByDataNode(volume) or hierarchy.CreateItem(hierarchy.GetSceneItemID(), volume)
    hierarchy.SetItemAttribute(item, "DICOM.Modality", "MR")
    with pytest.raises(mcmo.InputError, match="MR, not CT"):
        logic.extractFeatures(volume, segmentation, "Tumour")


def test_a_volume_whose_extent_does_not_start_at_zero_stays_in_place(logic):
    volume = add_volume()
    segmentation = add_segments(volume, Tumour=ball())
    expected = logic.extractFeatures(volume, segmentation, "Tumour")
    volume.GetImageData().SetExtent(10, 99, 0, 89, 0, 39)
    volume.SetOrigin(-10 * SPACING[0], 0, 0)
    assert dict(logic.extractFeatures(volume, segmentation, "Tumour")) == pytest.approx(dict(expected))


def test_measuring_copies_the_tumour_and_not_the_volume(logic):
    small = add_volume()
    segmentation = add_segments(small, Tumour=ball())
    logic.extractFeatures(small, segmentation, "Tumour")
    voxels = np.pad(slicer.util.arrayFromVolume(small), [(0, 60), (0, 422), (0, 422)])
    large = slicer.util.addVolumeFromArray(voxels, np.diag([*SPACING, 1]))
    tracemalloc.start()
    logic.extractFeatures(large, segmentation, "Tumour")
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < voxels.nbytes / 10


def test_the_sample_in_sample_data_is_the_engines_synthetic_case(host, logic):
    from mcmo.samples import synthetic_case

    ((source,),) = slicer.modules.sampleDataSources.values()
    assert sitk.ReadImage(source.thumbnailFileName).GetWidth() > 0
    volume, segmentation = source.customDownloader(source)
    expected = mcmo.extract_features(*synthetic_case(), "Tumour")
    assert dict(logic.extractFeatures(volume, segmentation)) == pytest.approx(dict(expected))


def test_a_ct_from_the_dicom_database_keeps_its_scanner_in_the_cohort(logic, kidney, tmp_path, monkeypatch):
    series = kidney.image.with_name("dicom")
    files = {"1.2.3": str(min(series.iterdir()))}
    monkeypatch.setattr(
        slicer, "dicomDatabase", SimpleNamespace(isOpen=True, fileForInstance=files.get), raising=False
    )
    kidney.volume.SetAttribute("DICOM.instanceUIDs", "1.2.3")
    logic.addToCohort(*kidney.nodes, "Mass", tmp_path / "cohort.csv", "first")
    (case,) = read_entries(tmp_path / "cohort.csv")
    acquisition = load_region(case.image, case.mask).acquisition
    assert acquisition["scanner"]
    assert acquisition == load_region(series, kidney.mask).acquisition
