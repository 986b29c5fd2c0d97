"""Everything that the module can do, for the widget and for Slicer's Python console.

The engine is imported on first use, as Slicer loads this file at start-up, before anything is installed.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from slicer.ScriptedLoadableModule import ScriptedLoadableModuleLogic

import mcmo

from .dependencies import Need, ensure
from .jobs.job import Job

if TYPE_CHECKING:
    import pandas as pd
    import slicer

    from mcmo.base import Progress, StrPath
    from mcmo.features import Features
    from mcmo.model import CaseResult

    from .scene.cases import CaseNodes

SAMPLE_NAME = "SyntheticKidneyCT"


class MCMORadiogenomicsLogic(ScriptedLoadableModuleLogic):
    """A `segment` is an ID or a name. None takes the only segment, or the only one named like a tumour.

    Measuring and predicting leave the scene as they found it. Bad input raises `mcmo.InputError`.
    """

    def extractFeatures(
        self,
        volumeNode: slicer.vtkMRMLScalarVolumeNode,
        segmentationNode: slicer.vtkMRMLSegmentationNode,
        segment: str | None = None,
        settings: mcmo.FeatureSettings | None = None,
    ) -> Features:
        """A mapping of feature name to value, with `.notes`."""
        ensure(Need.PREDICT)
        from mcmo.features import measure

        from .scene.tumour import readRegion

        settings = settings or mcmo.FeatureSettings()
        return measure(readRegion(volumeNode, segmentationNode, segment, settings), settings)

    def predict(
        self,
        volumeNode: slicer.vtkMRMLScalarVolumeNode,
        segmentationNode: slicer.vtkMRMLSegmentationNode,
        segment: str | None,
        model: mcmo.Model | StrPath,
        **context: Any,
    ) -> dict[str, mcmo.Prediction]:
        """A prediction per gene. `context` is that of `predictCase`."""
        return self.predictCase(volumeNode, segmentationNode, segment, model, **context).predictions

    def predictCase(
        self,
        volumeNode: slicer.vtkMRMLScalarVolumeNode,
        segmentationNode: slicer.vtkMRMLSegmentationNode,
        segment: str | None,
        model: mcmo.Model | StrPath,
        *,
        clinical: Mapping[str, object] | None = None,
        phase: str | None = None,
        progress: Progress | None = None,
    ) -> CaseResult:
        """The predictions with their features and notes, ready for `exportResult`."""
        ensure(Need.PREDICT)
        from mcmo.report import CONTEXT_MM

        from .scene.tumour import readRegion

        model = model if isinstance(model, mcmo.Model) else mcmo.load_model(model)
        region = readRegion(volumeNode, segmentationNode, segment, model.scan_settings(), CONTEXT_MM)
        return model.predict_region(region, clinical=clinical, phase=phase, progress=progress)

    def exportResult(self, result: CaseResult, caseId: str, folder: StrPath) -> list[Path]:
        """Write the case report, its JSON and the segment, with no patient identity. Return their paths."""
        ensure(Need.STUDY)
        from .export import exportResult

        return exportResult(result, caseId, folder)

    def addToCohort(
        self,
        volumeNode: slicer.vtkMRMLScalarVolumeNode,
        segmentationNode: slicer.vtkMRMLSegmentationNode,
        segment: str | None,
        cohortList: StrPath,
        caseId: str,
        columns: Mapping[str, str] | None = None,
        **replacing: Any,
    ) -> None:
        """Save a CT crop and the segment beside the list, and add their row. `replace=True` replaces one."""
        ensure(Need.STUDY)
        from mcmo.cohort import CROP_MARGIN_MM, add_case

        from .export import anonymousRegion
        from .scene.tumour import readOutlinedCrop

        region = readOutlinedCrop(volumeNode, segmentationNode, segment, CROP_MARGIN_MM)
        add_case(cohortList, caseId, anonymousRegion(region), columns, **replacing)

    def train(self, table: StrPath | pd.DataFrame, genes: Sequence[str] = (), **options: Any) -> mcmo.Model:
        """`mcmo.train`, on one core. It blocks; `run("train", ...)` uses every core."""
        ensure(Need.STUDY)
        from joblib import parallel_config

        with parallel_config(backend="sequential"):  # process pools can break inside the application
            return mcmo.train(table, genes, **options)

    def run(self, command: str, *arguments: StrPath) -> Any:
        """Run an `mcmo` command in a child process, wait for it, and return its JSON."""
        ensure(Need.FETCH if command == "fetch" else Need.STUDY)
        return Job([command, *map(str, arguments)]).wait()

    def loadSample(self) -> CaseNodes:
        """Make the synthetic CT with its kidney and tumour. It needs nothing installed."""
        import SimpleITK as sitk

        from mcmo.imaging import Grid
        from mcmo.samples import synthetic_case

        from .scene.cases import addCase

        scan, segmentation = synthetic_case()
        labels = sitk.GetArrayViewFromImage(segmentation)
        masks = {"Tumour": labels == 2, "Kidney": labels == 1}
        return addCase(SAMPLE_NAME, sitk.GetArrayViewFromImage(scan), Grid.of(scan), masks)

    def loadCohortCase(self, caseId: str, image: StrPath, mask: StrPath, segment: str | None) -> CaseNodes:
        """Show a case as the engine reads it, whatever its format: the outline and the CT around it."""
        from mcmo.imaging import load_region
        from mcmo.report import CONTEXT_MM

        from .scene.cases import addCase

        region = load_region(image, mask, segment, margin_mm=CONTEXT_MM, keep_specks=True)
        return addCase(caseId, region.image, region.grid, {region.segment_name or "Tumour": region.mask})
