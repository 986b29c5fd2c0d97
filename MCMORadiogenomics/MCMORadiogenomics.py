"""The Slicer module. It is loaded at start-up, so it imports nothing that Slicer lacks."""

from typing import Any

import slicer
from slicer.ScriptedLoadableModule import ScriptedLoadableModule

from MCMORadiogenomicsLib.dependencies import TITLE
from MCMORadiogenomicsLib.logic import SAMPLE_NAME, MCMORadiogenomicsLogic
from MCMORadiogenomicsLib.selftest import MCMORadiogenomicsTest
from MCMORadiogenomicsLib.widget import MCMORadiogenomicsWidget

__all__ = ["MCMORadiogenomics", "MCMORadiogenomicsLogic", "MCMORadiogenomicsTest", "MCMORadiogenomicsWidget"]


class MCMORadiogenomics(ScriptedLoadableModule):
    def __init__(self, parent: Any) -> None:
        super().__init__(parent)
        parent.title = TITLE
        parent.categories = ["Quantification"]
        parent.dependencies = ["SampleData", "Segmentations", "SegmentEditor", "Tables", "Plots"]
        parent.contributors = ["The MCMORadiogenomics contributors"]
        parent.helpText = (
            "<p>Measures a kidney tumour on CT, and predicts its subtype, grade, stage or mutations from the "
            "outline. For research only, not for diagnosis.</p>"
            "<p>Outline the tumour, then press <b>Measure</b> or <b>Predict</b>. For a model of your own, "
            "gather cases under <b>Cohort</b> and go on to <b>Train</b>.</p>"
        )
        parent.acknowledgementText = (
            "The method follows Chen et al., Phys Med Biol 63 (2018) 215008. "
            "Texture and mesh features are computed by pyradiomics."
        )
        slicer.app.connect("startupCompleted()", self.registerSampleData)

    def registerSampleData(self) -> None:
        import SampleData

        SampleData.SampleDataLogic.registerCustomSampleDataSource(
            category=TITLE,
            sampleName=SAMPLE_NAME,
            uris=[],  # it is made on this machine
            fileNames=[],
            nodeNames=[],
            customDownloader=lambda source: MCMORadiogenomicsLogic().loadSample(),
            thumbnailFileName=self.resourcePath(f"Icons/{SAMPLE_NAME}.png"),
        )
