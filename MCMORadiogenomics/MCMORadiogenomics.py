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
            "<p>Estimates the chance of VHL, PBRM1 and BAP1 mutations in clear cell kidney cancer from a CT "
            "and the tumour's outline. For research only, not for diagnosis.</p>"
            "<p>No model of real patients is included. Press <b>Try the demonstration</b> for a first "
            "result, then gather your own cases under <b>Cohort</b> and make a model under <b>Train</b>.</p>"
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
