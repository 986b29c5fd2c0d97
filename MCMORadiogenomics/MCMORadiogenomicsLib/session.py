"""The state that the panels share: the choices, the chosen nodes and model, and the running jobs."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import qt
import slicer

import mcmo
from mcmo.base import Progress, StrPath
from mcmo.imaging import NO_KIDNEY, named_like_kidney

from . import choices as stored
from .carried import useCarriedPackages
from .choices import PHASE_VOLUME, SEGMENTATION, VOLUME, Choices
from .jobs.job import Job, Outcome
from .jobs.tableCheck import TableCheck
from .logic import MCMORadiogenomicsLogic
from .paths import FileCache
from .scene.segments import fingerprint, likelyTumour, nameOf, segmentNames

_NEWER_SCENE = "This scene was saved by a newer release of the extension, so its choices were not restored."


class Session(slicer.util.VTKObservationMixin):
    """Controls write to the parameter node, and every change redraws all panels from it."""

    def __init__(self, logic: MCMORadiogenomicsLogic) -> None:
        super().__init__()
        useCarriedPackages()  # a model's settings are checked by pyradiomics
        self.logic = logic
        self.choices = Choices()
        self.models: FileCache[mcmo.Model] = FileCache(mcmo.load_model)
        self.busyWith = ""
        self.sceneProblem = ""
        self._jobs: list[Job] = []
        self._scratch: TemporaryDirectory[str] | None = None
        self._listeners: list[Callable[[], None]] = []
        self._watched: list[Any] = []
        self.check = TableCheck(self)
        # Redrawing waits for the event loop, by when Slicer's own widgets have caught up with the scene.
        self._timer = qt.QTimer()
        self._timer.setSingleShot(True)
        self._timer.connect("timeout()", self.redraw)
        self._node = logic.getParameterNode()
        self._adoptScene()

    @property
    def volume(self) -> slicer.vtkMRMLScalarVolumeNode | None:
        return self._node.GetNodeReference(VOLUME)

    @property
    def segmentation(self) -> slicer.vtkMRMLSegmentationNode | None:
        return self._node.GetNodeReference(SEGMENTATION)

    @property
    def segmentId(self) -> str:
        names = segmentNames(self.segmentation)
        return self.choices.segmentId if self.choices.segmentId in names else likelyTumour(names)

    @property
    def tumour(self) -> tuple[Any, Any, str]:
        """The first arguments of the logic's methods."""
        return self.volume, self.segmentation, self.segmentId

    @property
    def model(self) -> "mcmo.Model | None":
        return self.models.get(self.choices.model)

    @property
    def isIdle(self) -> bool:
        """Whether the panels are up to date and no job runs, for scripts that wait on the widget."""
        return not self._timer.isActive() and all(job.outcome for job in self._jobs)

    def extent(self) -> dict[str, Any]:
        """The lesion and the kidney, as keywords of the logic's methods."""
        kidney = self.choices.kidneyId
        isOffered = kidney != self.segmentId and kidney in (*segmentNames(self.segmentation), NO_KIDNEY)
        return {"lesion": self.choices.lesion or None, "kidney": kidney if isOffered else None}

    def caseFingerprint(self) -> Hashable:
        """Changes with anything in the scene or under Case that could change a measurement."""
        if self.whyNoCase():
            return None
        names, extent = segmentNames(self.segmentation), self.extent()
        kidneys = [key for key in names if key == extent["kidney"] or named_like_kidney(names[key])]
        return fingerprint(self.volume, self.segmentation, self.segmentId, *kidneys), *extent.values()

    def tumourTitle(self) -> str:
        return f"{segmentNames(self.segmentation)[self.segmentId]} on {nameOf(self.volume)}"

    def whyNoCase(self) -> str:
        if self.volume is None:
            return "Choose the CT under Case first."
        if self.segmentation is None:
            return "Outline the tumour in the Segment Editor, or choose a segmentation under Case."
        return "" if self.segmentId else "Choose the tumour's segment under Case first."

    def whyBusy(self) -> str:
        return f"Wait until {self.busyWith} has finished, or cancel it." if self.busyWith else ""

    def choose(self, **changes: Any) -> None:
        self.sceneProblem = ""
        if changes.get("table", self.choices.table) != self.choices.table:
            changes.setdefault("allSequenced", False)  # it was said of other patients
        if "outcomeColumn" in changes:
            changes.setdefault("positiveValues", ())
        stored.writeChoices(self._node, replace(self.choices, **changes))

    def setCohort(self, cohort: StrPath, table: StrPath = "") -> None:
        """With its own table or none, so that the last cohort's is never trained by mistake."""
        self.choose(cohort=str(cohort), table=str(table), extractedTable=str(table))

    def setVolume(self, node: slicer.vtkMRMLScalarVolumeNode | None) -> None:
        if node is not self.volume:
            self._node.SetNodeReferenceID(VOLUME, node.GetID() if node else None)
            roles = map(self._node.GetNthNodeReferenceRole, range(self._node.GetNumberOfNodeReferenceRoles()))
            for role in [role for role in roles if role.startswith(PHASE_VOLUME)]:
                self._node.RemoveNodeReferenceIDs(role)
            self.choose(scanPhase="", clinicalValues={})  # they may be another patient's

    def phaseVolume(self, phase: str) -> slicer.vtkMRMLScalarVolumeNode | None:
        """The patient's CT in another phase than the outlined one."""
        return self._node.GetNodeReference(PHASE_VOLUME + phase.encode().hex())

    def setPhaseVolume(self, phase: str, nodeId: str) -> None:
        self._node.SetNodeReferenceID(PHASE_VOLUME + phase.encode().hex(), nodeId or None)
        self.changed()

    def setSegmentation(self, node: slicer.vtkMRMLSegmentationNode | None) -> None:
        if node is not self.segmentation:
            self._node.SetNodeReferenceID(SEGMENTATION, node.GetID() if node else None)
            self.choose(segmentId="", lesion="", kidneyId="")  # IDs repeat between segmentations

    def setCase(self, nodes: tuple[Any, Any]) -> None:
        self.setVolume(nodes[0])
        self.setSegmentation(nodes[1])

    def onChange(self, listener: Callable[[], None]) -> None:
        self._listeners.append(listener)

    def changed(self, *_: object) -> None:
        self._timer.start(0)

    def startJob(
        self, arguments: Sequence[str], onFinished: Callable[[Outcome], None], onProgress: Progress | None
    ) -> Job:
        """Jobs work on files alone, so they run on while nodes are deleted or the scene is closed."""
        self._jobs = [job for job in self._jobs if job.outcome is None]
        self._jobs.append(Job([*arguments, "--keywords"], onFinished, onProgress))  # for the controls to word
        return self._jobs[-1]

    def scratchFolder(self) -> Path:
        """For pages that are only looked at. It is removed when Slicer closes."""
        self._scratch = self._scratch or TemporaryDirectory(
            dir=slicer.app.temporaryPath, ignore_cleanup_errors=True
        )
        return Path(self._scratch.name)

    def close(self) -> None:
        self.removeObservers()
        self._timer.stop()
        self._listeners.clear()
        for job in self._jobs:
            job.abandon()
        if self._scratch:
            self._scratch.cleanup()

    def _adoptScene(self, *_: object) -> None:
        """A scene without choices inherits the model and cohort: users close it between patients."""
        self._node = self.logic.getParameterNode()
        if stored.isFromNewerRelease(self._node):
            self.sceneProblem = _NEWER_SCENE
        if not stored.holdsChoices(self._node):
            stored.writeChoices(self._node, self.choices.withoutPatient())
        self._readChoices()
        self._observe()

    def _readChoices(self, *_: object) -> None:
        if stored.holdsChoices(self._node):
            self.choices = stored.readChoices(self._node)
        self.changed()

    def _observe(self) -> None:
        scene = slicer.mrmlScene
        watched = [self._node, self.volume, self.segmentation]
        if watched == self._watched:
            return
        self._watched = watched
        self.removeObservers()
        self.addObserver(self._node, "ModifiedEvent", self._readChoices)
        for event in (scene.EndCloseEvent, scene.EndImportEvent):
            self.addObserver(scene, event, self._adoptScene)
        for event in (scene.NodeAddedEvent, scene.NodeRemovedEvent, scene.EndBatchProcessEvent):
            self.addObserver(scene, event, self.changed)
        for node in filter(None, watched[1:]):
            self.addObserver(node, "AnyEvent", self.changed)

    def redraw(self) -> None:
        if slicer.mrmlScene.IsBatchProcessing():
            return
        if self._node.GetScene() is None:
            self._adoptScene()
        self._observe()
        for listener in self._listeners:
            listener()
