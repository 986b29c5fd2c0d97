"""The test behind Reload and Test."""

import math
import tempfile
from pathlib import Path

import slicer
from slicer.ScriptedLoadableModule import ScriptedLoadableModuleTest

import mcmo

from .dependencies import Need, ensure, isInstalled
from .logic import MCMORadiogenomicsLogic


class MCMORadiogenomicsTest(ScriptedLoadableModuleTest):
    def setUp(self) -> None:
        slicer.mrmlScene.Clear()

    def test_segmentTrainAndPredict(self) -> None:
        if slicer.app.testingEnabled() and not isInstalled(Need.STUDY):
            self.skipTest("Slicer installs nothing under --testing. Press Try the demonstration once first.")
        ensure(Need.STUDY)
        from mcmo.samples import write_cohort

        logic = MCMORadiogenomicsLogic()

        self.delayDisplay("Segmenting the tumour of a synthetic CT")
        volume, segmentation = logic.loadSample()
        sampleTumour = segmentation.GetSegmentation().GetSegmentIdBySegmentName("Tumour")
        outline = slicer.util.arrayFromSegmentBinaryLabelmap(segmentation, sampleTumour, volume)
        enhancing = outline * (slicer.util.arrayFromVolume(volume) > 0)
        drawn = segmentation.GetSegmentation().AddEmptySegment("", "Enhancing mass")
        slicer.util.updateSegmentBinaryLabelmapFromArray(enhancing, segmentation, drawn, volume)
        features = logic.extractFeatures(volume, segmentation, "Enhancing mass")
        x, y, z = volume.GetSpacing()
        assert len(features) == 43
        assert math.isclose(features["geometry_volume"], enhancing.sum() * x * y * z, rel_tol=0.005)

        self.delayDisplay("Measuring a synthetic cohort and training on it, in a child process")
        with tempfile.TemporaryDirectory(dir=slicer.app.temporaryPath) as folder:
            table, modelFile = Path(folder, "features.csv"), Path(folder, "model.json")
            logic.run("extract", "--cohort", write_cohort(folder, cases=30), "-o", table, "--jobs=1")
            budget = ("--population=4", "--generations=1", "--jobs=1")
            validation = logic.run("train", table, "--gene=VHL", "-o", modelFile, *budget)
            model = mcmo.load_model(modelFile)
        assert validation["VHL"]["auc"]["mean"] > 0.6, "VHL follows enhancement in this cohort"

        self.delayDisplay("Predicting")
        nodes = slicer.mrmlScene.GetNumberOfNodes()
        prediction = logic.predict(volume, segmentation, drawn, model)["VHL"]
        assert 0 < prediction.probability < 1
        assert any("Demonstration" in note for note in prediction.notes)
        assert slicer.mrmlScene.GetNumberOfNodes() == nodes
        self.delayDisplay("Test passed")
