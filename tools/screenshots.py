"""Draw the icons, and photograph the side panel in the test host for the tutorial.

Every picture shows synthetic data. Run it after changing a panel, and look at the results.
"""

import io
import sys
import tempfile
from pathlib import Path
from typing import Any

from PIL import Image
from PyQt5 import QtGui

ROOT = Path(__file__).parents[1]
ICONS = ROOT / "MCMORadiogenomics" / "Resources" / "Icons"
SCREENSHOTS = ROOT / "Resources" / "Screenshots"


def draw_icons() -> None:
    icon = QtGui.QImage(str(ROOT / "Resources" / "MCMORadiogenomics.svg"))
    for folder in (ROOT / "Resources", ICONS):
        icon.save(str(folder / "MCMORadiogenomics.png"))
    sample_slice(160).save(ICONS / "SyntheticKidneyCT.png")


def sample_slice(size: int) -> Image.Image:
    from mcmo.imaging import load_region
    from mcmo.report.outline import CONTEXT_MM, outline_picture
    from mcmo.samples import synthetic_case

    region = load_region(*synthetic_case(), context_mm=CONTEXT_MM)
    return Image.open(io.BytesIO(outline_picture(region, size)))


def save(name: str, *parts: Any) -> Image.Image:
    """Stack the sections' pictures."""
    pictures = [Image.open(io.BytesIO(part.picture())) for part in parts]
    stacked = Image.new("RGB", (pictures[0].width, sum(picture.height for picture in pictures)))
    for index, picture in enumerate(pictures):
        stacked.paste(picture, (0, sum(above.height for above in pictures[:index])))
    stacked.save(SCREENSHOTS / f"{name}.png", optimize=True)
    return stacked


def outline_the_sample(screen: Any) -> None:
    """Draw its segments again, in the Segment Editor."""
    import slicer

    volume, sample = screen.widget.logic.loadSample()
    drawn = {}
    for key in sample.GetSegmentation().GetSegmentIDs():
        segment = sample.GetSegmentation().GetSegment(key)
        drawn[segment.GetName()] = (
            slicer.util.arrayFromSegmentBinaryLabelmap(sample, key, volume),
            segment.GetColor(),
        )
    sample.GetSegmentation().RemoveAllSegments()
    screen.click("Open Segment Editor")
    for name, (voxels, colour) in drawn.items():
        screen.host.editor.setCurrentSegmentID(sample.GetSegmentation().AddEmptySegment("", name, colour))
        screen.host.editor.paint(voxels)


def photograph_case(screen: Any) -> None:
    from host.views import render_slice

    outline_the_sample(screen)
    case, measure, predict = map(screen.section, ("Case", "Measure", "Predict"))
    screen.click("Measure")
    screen.click("Show parts")
    save("measure", case, measure)
    screen.click("Try the demonstration")
    save("predict", predict)
    panel = save("overview", case, measure, predict)
    _, segmentation, tumour = screen.widget.panel.session.tumour
    view = render_slice(screen.host, panel.height, 170, segmentation.GetSegmentCenterRAS(tumour))
    overview = Image.new("RGB", (panel.width + panel.height, panel.height))
    overview.paste(panel)
    overview.paste(Image.fromarray(view), (panel.width, 0))
    overview.save(SCREENSHOTS / "overview.png", optimize=True)


def photograph_study(screen: Any, folder: Path) -> None:
    from mcmo.samples.synthetic import write_multicentre_cohort

    cases, labels = write_multicentre_cohort(folder, patients=60, second_readings=20)
    cohort, train = screen.section("Cohort"), screen.section("Train")
    cohort.browse("Cases", cases)
    cohort.click("Extract features...", folder / "features.csv")
    cohort.click("Add...", [labels])
    train.choose("Phase", "arterial")
    typed = {"New case": "P061-arterial-R1", "Patient id": "P061", "Phase": "arterial", "Reader": "R1"}
    for title, text in typed.items():
        cohort.type(title, text)
    cohort.choose("VHL", "Mutant")
    cohort.select_row(1)
    save("cohort", cohort)

    options = train.section("Clinical data, scanners and readers")
    options.tick_only("Combine with", "age", "stage")
    options.choose("Harmonise by", "scanner")
    train.click("Train...", folder / "arterial-model.json", wait=False)
    screen.host.wait_until(lambda: " left" in train.text or not screen.widget.panel.session.busyWith)
    save("train", train)
    screen.settle()
    validation = screen.section("Validation")
    validation.section("Other thresholds").spin("Specificity", 0.5)
    validation.section("Further evidence")
    save("validation", validation)


def main() -> None:
    sys.path.insert(0, str(ROOT / "Testing"))
    from host.application import Host
    from host.screen import Screen

    SCREENSHOTS.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as folder:
        host = Host(folder)
        draw_icons()
        screen = Screen(host, host.open_widget())
        photograph_case(screen)
        photograph_study(screen, Path(folder, "a-synthetic-study-of-two-scanners"))
        host.close_widget(screen.widget)
    assert not host.faults, host.faults


if __name__ == "__main__":
    main()
