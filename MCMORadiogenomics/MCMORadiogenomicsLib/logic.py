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
    from slicer import vtkMRMLScalarVolumeNode as VolumeNode
    from slicer import vtkMRMLSegmentationNode as SegmentationNode

    from mcmo.base import Progress, StrPath
    from mcmo.cohort import Case
    from mcmo.features import Features
    from mcmo.model import CaseResult

    from .scene.cases import CaseNodes
    from .scene.tumour import Tumour

SAMPLE_NAME = "SyntheticKidneyCT"


class MCMORadiogenomicsLogic(ScriptedLoadableModuleLogic):
    """A `segment` is an ID or a name. None takes the only segment, or the only one named like a tumour.

    Where it holds several lesions, `lesion` is a number counted from the largest, or "all". `kidney` is the
    kidney's segment, if it is not named like one. Measuring and predicting leave the scene as they found
    it. Bad input raises `mcmo.InputError`.
    """

    def extractFeatures(
        self,
        volumeNode: VolumeNode,
        segmentationNode: SegmentationNode,
        segment: str | None = None,
        settings: mcmo.FeatureSettings | None = None,
        *,
        lesion: int | str | None = None,
        kidney: str | None = None,
        progress: Progress | None = None,
    ) -> Features:
        """A mapping of feature name to value, with `.notes`."""
        ensure(Need.PREDICT)
        from mcmo.features import measure

        settings = settings or mcmo.FeatureSettings()
        region = _tumour(volumeNode, segmentationNode, segment, lesion=lesion, kidney=kidney).region(settings)
        return measure(region, settings, progress)

    def measure(
        self,
        volumeNode: VolumeNode,
        segmentationNode: SegmentationNode,
        segment: str | None = None,
        **extent: Any,
    ) -> Features:
        """The renal measures, after the volume and mean attenuation as drawn. `extent`: lesion and kidney."""
        ensure(Need.PREDICT)
        from mcmo.features import Features, measure

        settings = mcmo.FeatureSettings(families="renal")
        region = _tumour(volumeNode, segmentationNode, segment, **extent).region(settings)
        renal = measure(region, settings)
        plain = {
            "geometry_volume": region.volume_ml * 1000,
            "intensity_mean": region.image[region.mask].mean(),
        }
        return Features(plain | dict(renal), renal.notes)

    def showParts(
        self,
        volumeNode: VolumeNode,
        segmentationNode: SegmentationNode,
        segment: str | None = None,
        **extent: Any,
    ) -> SegmentationNode:
        """Add the parts that the renal measures count, and the rim, as a separate segmentation."""
        ensure(Need.PREDICT)
        from mcmo.features import tumour_parts

        from .scene.cases import addParts

        tumour = _tumour(volumeNode, segmentationNode, segment, **extent)
        region = tumour.region(mcmo.FeatureSettings(families="renal"))
        return addParts(volumeNode, tumour.frame, region.grid, tumour_parts(region))

    def predict(
        self,
        volumeNode: VolumeNode | Mapping[str, VolumeNode],
        segmentationNode: SegmentationNode,
        segment: str | None,
        model: mcmo.Model | StrPath,
        **context: Any,
    ) -> dict[str, mcmo.Prediction]:
        """A prediction per outcome. `context` is that of `predictCase`."""
        return self.predictCase(volumeNode, segmentationNode, segment, model, **context).predictions

    def predictCase(
        self,
        volumeNode: VolumeNode | Mapping[str, VolumeNode],
        segmentationNode: SegmentationNode,
        segment: str | None,
        model: mcmo.Model | StrPath,
        *,
        lesion: int | str | None = None,
        kidney: str | None = None,
        clinical: Mapping[str, object] | None = None,
        phase: str | None = None,
        progress: Progress | None = None,
    ) -> CaseResult:
        """The predictions with their features and notes, ready for `exportResult`.

        A model of several phases takes a CT by phase. The outline is on the first, and is carried over.
        """
        ensure(Need.PREDICT)
        from mcmo.report import CONTEXT_MM

        model = model if isinstance(model, mcmo.Model) else mcmo.load_model(model)
        scans = dict(volumeNode) if isinstance(volumeNode, Mapping) else {"": volumeNode}
        if len(set(scans.values())) < len(scans):
            raise mcmo.InputError("One CT is given for two phases. Give each phase its own.")
        tumour = _tumour(
            next(iter(scans.values()), None), segmentationNode, segment, lesion=lesion, kidney=kidney
        )
        regions = {
            name: tumour.regionOn(node, model.scan_settings(), CONTEXT_MM) for name, node in scans.items()
        }
        return model.predict_region(
            regions.get("", regions), clinical=clinical, phase=phase, progress=progress
        )

    def exportResult(self, result: CaseResult, caseId: str, folder: StrPath) -> list[Path]:
        """Write the case report, its JSON and the segment, with no patient identity. Return their paths."""
        ensure(Need.STUDY)
        from .export import exportResult

        return exportResult(result, caseId, folder)

    def addToCohort(
        self,
        volumeNode: VolumeNode,
        segmentationNode: SegmentationNode,
        segment: str | None,
        cohortList: StrPath,
        caseId: str,
        columns: Mapping[str, str] | None = None,
        *,
        lesion: int | str | None = None,
        kidney: str | None = None,
        **replacing: Any,
    ) -> None:
        """Save a CT crop, the lesion and its kidney beside the list, and add or `replace` their row."""
        ensure(Need.STUDY)
        from mcmo.cohort import CROP_MARGIN_MM, add_case

        from .export import anonymousRegion

        region = _tumour(volumeNode, segmentationNode, segment, lesion=lesion, kidney=kidney).crop(
            CROP_MARGIN_MM
        )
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

    def loadCohortCase(self, case: Case, segment: str | None = None) -> CaseNodes:
        """Show a list's case as the engine reads it: the lesion, its kidney and the CT around them."""
        from mcmo.imaging import load_region
        from mcmo.report import CONTEXT_MM

        from .scene.cases import addCase

        region = load_region(
            case.image,
            case.mask,
            case.segment or segment,
            lesion=case.lesion,
            kidney=case.kidney,
            with_kidney=True,
            drawn_on=case.drawn_on,
            margin_mm=CONTEXT_MM,
            keep_specks=True,
        )
        masks = {region.segment_name or "Tumour": region.mask}
        if region.kidney is not None:
            masks.setdefault("Kidney", region.kidney)
        return addCase(case.title, region.image, region.grid, masks)


def _tumour(*nodes: Any, **extent: Any) -> Tumour:
    from .scene.tumour import Tumour

    return Tumour(*nodes, **extent)
