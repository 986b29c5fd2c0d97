"""Choosing and drawing the tumour."""

import numpy as np
import pytest
import slicer
import vtk
from PyQt5 import QtWidgets

from host.views import render_slice


def listed(screen, title):
    box = screen.field(title)
    return [box.itemText(index) for index in range(box.count())]


def as_measured(volume, segmentation, index):
    segment_id = segmentation.GetSegmentation().GetNthSegmentID(index)
    inside = slicer.util.arrayFromSegmentBinaryLabelmap(segmentation, segment_id, volume) > 0
    return inside.sum() * np.prod(volume.GetSpacing()) / 1000, slicer.util.arrayFromVolume(volume)[
        inside
    ].mean()


@pytest.mark.parametrize("shift", [0, 9])
def test_segments_are_listed_with_their_volume_and_mean_attenuation(screen, logic, shift):
    volume, segmentation = logic.loadSample()
    if shift:
        move = vtk.vtkTransform()
        move.Translate(shift * volume.GetSpacing()[0], 0, 0)
        holder = slicer.mrmlScene.AddNewNodeByClass("vtkMRMLLinearTransformNode")
        holder.SetMatrixTransformToParent(move.GetMatrix())
        segmentation.SetAndObserveTransformNodeID(holder.GetID())
    screen.settle()
    for index, (title, name) in enumerate(zip(listed(screen, "Tumour"), ["Tumour", "Kidney"], strict=True)):
        millilitres, hounsfield = as_measured(volume, segmentation, index)
        assert title.startswith(f"{name} ({millilitres:.1f} mL, ")
        assert float(title.split()[-2]) == pytest.approx(hounsfield, abs=1)


def test_what_is_drawn_in_the_segment_editor_is_listed_and_measured(screen, host, logic):
    volume, sample = logic.loadSample()
    tumour = slicer.util.arrayFromSegmentBinaryLabelmap(
        sample, sample.GetSegmentation().GetNthSegmentID(0), volume
    )
    expected = logic.extractFeatures(volume, sample)
    slicer.mrmlScene.RemoveNode(sample)
    screen.click("Open Segment Editor")
    assert screen.value("Tumour") == "Tumour (empty)"

    host.editor.paint(tumour)
    screen.settle()
    assert screen.value("Tumour").startswith(
        f"Tumour ({tumour.sum() * np.prod(volume.GetSpacing()) / 1000:.1f} mL"
    )
    assert logic.extractFeatures(*screen.widget.panel.session.tumour) == expected


def test_the_sample_is_shown_in_the_slice_view_with_its_segments(host, logic):
    _, segmentation = logic.loadSample()
    assert np.ptp(render_slice(host, 128, 300), axis=2).any()
    segmentation.GetDisplayNode().SetVisibility(False)
    grey = render_slice(host, 128, 300)
    assert grey.std() > 20
    assert not np.ptp(grey, axis=2).any()


def test_names_that_are_not_utf8_stop_nothing(screen, logic, trained):
    volume, segmentation = logic.loadSample()
    segments = segmentation.GetSegmentation()
    tumour = segments.GetNthSegment(0)
    segments.RemoveSegment(tumour)
    segments.AddSegment(tumour, "Läsion".encode("cp1252"))
    for named, name in ((tumour, "Läsion"), (volume, "CT Müller"), (segmentation, "Kontur für")):
        named.SetName(name.encode("cp1252"))
    screen.browse("Model", trained.model)
    screen.choose("Tumour", "Läsion (")
    screen.click("Predict")
    assert "Läsion on CT Müller" in screen.text


@pytest.mark.parametrize("title", ["CT", "Tumour"])
def test_a_redraw_leaves_an_open_list_open(screen, logic, title):
    volume, _ = logic.loadSample()
    screen.settle()
    field = screen.field(title)
    box = field.findChild(QtWidgets.QComboBox) or field
    box.showPopup()
    other = box.model().index(1 - box.currentIndex(), 0)
    box.view().setCurrentIndex(other)
    volume.GetDisplayNode().SetWindowLevel(300, 40)
    screen.settle()
    assert box.view().isVisible()
    assert box.view().currentIndex() == other
    box.hidePopup()
