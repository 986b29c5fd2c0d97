"""The widget's actions on small and large inputs, clicked in the test host.

Each figure is the time for which the side panel does not respond.
"""

import sys
import tempfile
import time
import tracemalloc
from pathlib import Path
from typing import Any

import numpy as np

import mcmo
from benchmarks.harness import best_time, heading, show
from mcmo.cohort import extract_cohort
from mcmo.samples import write_cohort

SHAPE = (600, 512, 512)
SPACING_MM = (0.75, 0.75, 0.8)


def load_whole_body_ct(diameter_mm: float) -> Any:
    """A CT, and a label map in which the tumour and a kidney share their layer with a body-sized segment."""
    import slicer

    slicer.mrmlScene.Clear()
    plane = np.random.default_rng(0).normal(-80, 20, (7, *SHAPE[1:])).astype(np.int16)
    voxels = plane[np.arange(SHAPE[0]) % 7]
    labels = np.zeros(SHAPE, np.uint8)
    labels[5:-5, 40:-40, 20:-20] = 1
    z, y, x = np.ogrid[tuple(slice(-(n // 2), n // 2) for n in (200, 200, 200))]
    tumour = (x * SPACING_MM[0]) ** 2 + (y * SPACING_MM[1]) ** 2 + (
        z * SPACING_MM[2]
    ) ** 2 < diameter_mm**2 / 4
    box = np.s_[200:400, 200:400, 100:300]
    voxels[box][tumour] += 200
    labels[box][tumour] = 2
    beside = (x * SPACING_MM[0] - diameter_mm / 2) ** 2 + (y * SPACING_MM[1]) ** 2 < 25**2
    kidney = beside & (abs(z * SPACING_MM[2]) < 55) & ~tumour
    voxels[box][kidney] += 260
    labels[box][kidney] = 3
    geometry = np.diag([*SPACING_MM, 1])
    volume = slicer.util.addVolumeFromArray(voxels, geometry, "CT")
    labelmap = slicer.util.addVolumeFromArray(labels, geometry, "Labels", "vtkMRMLLabelMapVolumeNode")
    labelmap.GetDisplayNode().SetAndObserveColorNodeID("vtkMRMLColorTableNodeLabels")
    segmentation = slicer.mrmlScene.AddNewNodeByClass("vtkMRMLSegmentationNode")
    slicer.modules.segmentations.logic().ImportLabelmapToSegmentationNode(labelmap, segmentation)
    slicer.mrmlScene.RemoveNode(labelmap)
    segmentation.GetSegmentation().GetNthSegment(1).SetName("Tumour")
    segmentation.GetSegmentation().GetNthSegment(2).SetName("Kidney")
    return volume


def time_case_actions(screen: Any, folder: Path, diameter_mm: float) -> None:
    volume = load_whole_body_ct(diameter_mm)
    heading(f"A {diameter_mm:g} mm tumour in a 512 x 512 x 600 CT")
    show("List its segments and lesions", best_time(screen.settle, 1), "s", at_most=1)
    show("Measure", best_time(lambda: screen.click("Measure")), "s", at_most=2)
    show("Show parts", best_time(lambda: screen.click("Show parts")), "s", at_most=2)
    screen.type("Model", "builtin:kidney")
    show("Predict with the built-in model", best_time(lambda: screen.click("Predict")), "s", at_most=2)
    screen.type("Model", folder / "model.json")
    show("Predict", best_time(lambda: screen.click("Predict")), "s", at_most=1)
    tracemalloc.start()
    screen.click("Predict")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    size = volume.GetImageData().GetActualMemorySize() * 1024
    show("Predict: peak array memory over the volume's", peak / size, at_most=0.5)
    show("Show features", best_time(lambda: screen.click("Show features")), "s", at_most=1)
    show("Open report", best_time(lambda: screen.click("Open report")), "s", at_most=2)

    cohort = screen.section("Cohort")
    cohort.click("New list...", folder)
    cohort.type("New case", "case")
    show("Add the current case", best_time(lambda: cohort.click("Add the current case"), 1), "s", at_most=2)
    cohort.select_row(0)
    show("Open it again", best_time(lambda: cohort.click("Open"), 1), "s", at_most=2)


def time_list_actions(screen: Any, folder: Path, rows: int) -> None:
    heading(f"A cohort list of {rows:,} rows")
    path = folder / f"list-{rows}.csv"
    lines = (f"case{n},{n}.nrrd,{n}.seg.nrrd,{n % 2},0,1\n" for n in range(rows))
    path.write_text("".join(["case_id,image,mask,VHL,PBRM1,BAP1\n", *lines]))
    cohort, session = screen.section("Cohort"), screen.widget.panel.session
    show("Open the list", best_time(lambda: cohort.browse("Cases", path), 1), "s", at_most=2)
    cohort.select_row(0)
    show("Exclude a case", best_time(lambda: cohort.click("Exclude...", "motion"), 1), "s", at_most=2)

    def redraw() -> None:
        session.changed()
        screen.host.qt_application.processEvents()

    show("Redraw after any change in the scene", 1000 * best_time(redraw, 10), "ms", at_most=16)


def time_training(screen: Any, table: Path, model: Path) -> None:
    heading("Training in the child process")
    screen.section("Cohort").browse("Features", table)
    screen.section("Train").click("Train...", model, wait=False)
    pauses = []
    while not screen.widget.panel.session.isIdle:
        pauses.append(best_time(screen.host.qt_application.processEvents, 1))
        time.sleep(0.01)
    show("Longest pause, with loading and plotting the model", max(pauses), "s", at_most=2)
    thresholds = screen.section("Validation").section("Other thresholds")
    show("Try another threshold", best_time(lambda: thresholds.spin("Specificity", 0.5), 1), "s", at_most=1)


def main() -> None:
    sys.path.insert(0, str(Path(__file__).parents[1] / "Testing"))
    from host.application import Host
    from host.screen import Screen

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        host = Host(folder)
        screen = Screen(host, host.open_widget())
        extract_cohort(
            write_cohort(folder / "cohort"), folder / "features.csv", settings=mcmo.FeatureSettings()
        )
        time_training(screen, folder / "features.csv", folder / "model.json")
        for diameter_mm in (30, 70, 140):
            time_case_actions(screen, folder, diameter_mm)
        for rows in (100, 10_000):
            time_list_actions(screen, folder, rows)
        host.close_widget(screen.widget)
    assert not host.faults, host.faults


if __name__ == "__main__":
    main()
