"""Predict: a model's verdict on the chosen tumour, or its features alone."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

import slicer

from mcmo.base import InputError
from MCMORadiogenomicsLib.dependencies import Need, ensure
from MCMORadiogenomicsLib.jobs.commands import featureSettings
from MCMORadiogenomicsLib.panels import dialogs
from MCMORadiogenomicsLib.panels.context import ContextForm
from MCMORadiogenomicsLib.panels.controls import Notice, label, row, section, setText
from MCMORadiogenomicsLib.panels.demonstration import Demonstration
from MCMORadiogenomicsLib.panels.form import Form
from MCMORadiogenomicsLib.panels.prediction import PredictionView
from MCMORadiogenomicsLib.panels.sharing import Sharing
from MCMORadiogenomicsLib.panels.status import Status
from MCMORadiogenomicsLib.scene import outputs
from MCMORadiogenomicsLib.scene.segments import fingerprint, segmentNames
from MCMORadiogenomicsLib.session import Session

if TYPE_CHECKING:
    from mcmo.model import CaseResult

_STALE = (
    "Out of date: the segment, the CT, the model or a value has changed since this result. Predict again."
)


@dataclass(frozen=True)
class Shown:
    """A result, and what it was computed from."""

    result: "CaseResult"
    title: str
    inputs: Hashable


class PredictPanel:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._shown: Shown | None = None
        self._lastTumour: Hashable = None
        self._status = status = Status(session)
        form = Form(session)
        form.filePath(
            "Model", "model", "A model file made under Train.", "Choose a model file", dialogs.MODELS
        )
        self._description, self._modelProblem = label(), Notice()
        self._demonstration = Demonstration(session, status, self._predictIfReady)
        self._context = ContextForm(session)
        self._predict = status.button("Predict", "Estimate the chance of each mutation.", self._onPredict)
        self._features = status.button(
            "Show features", "Show the tumour's features as a table.", self._onFeatures
        )
        self._stale, self._title = Notice(), label()
        self._view = PredictionView()
        self._sharing = Sharing(session)
        self.widget = section(
            "Predict",
            form.widget,
            self._modelProblem.widget,
            self._description,
            self._demonstration.widget,
            self._context.widget,
            row(self._predict.widget, self._features.widget),
            status.widget,
            self._stale.widget,
            self._title,
            self._view.widget,
            self._sharing.widget,
        )
        session.onChange(self._show)

    def forgetPatient(self) -> None:
        self._shown = self._lastTumour = None
        self._view.show(None)
        self._status.report()

    def _tumour(self) -> Hashable:
        session = self._session
        if session.whyNoCase():
            return None
        return fingerprint(session.volume, session.segmentation, session.segmentId)

    def _inputs(self) -> Hashable:
        return self._tumour(), self._session.model, self._context.phase(), *self._context.clinical().items()

    def _modelLimit(self) -> str:
        if (model := self._session.model) is None:
            return self._session.models.problem
        try:
            model.scan_settings()
        except InputError as limit:
            return str(limit)
        return ""

    def _whyNoPrediction(self) -> str:
        noModel = "" if self._session.model else "Choose a model, train one, or try the demonstration."
        return self._session.whyNoCase() or self._modelLimit() or noModel or self._context.whyIncomplete()

    def _show(self) -> None:
        session, shown = self._session, self._shown
        if (tumour := self._tumour()) != self._lastTumour:
            if self._lastTumour:
                outputs.markFeatureTableOutOfDate()
                self._status.report()  # it spoke of another segment
            self._lastTumour = tumour
        setText(self._description, session.model.describe() if session.model else "")
        self._modelProblem.show(self._modelLimit())
        self._predict.disableBecause(self._whyNoPrediction())
        self._features.disableBecause(session.whyNoCase())
        stale = shown is not None and shown.inputs != self._inputs()
        self._stale.show(_STALE if stale else "")
        setText(self._title, shown.title if shown else "")
        self._title.enabled = self._view.widget.enabled = not stale
        self._sharing.show(shown.result if shown else None, stale=stale)

    def _predictIfReady(self) -> None:
        if not self._whyNoPrediction():
            self._onPredict()

    def _onPredict(self) -> None:
        session, context = self._session, self._context
        assert session.model is not None
        self._shown = None
        self._view.show(None)
        ensure(Need.PREDICT)  # its question must come before the progress dialog's clock starts
        tumour = session.volume, session.segmentation, session.segmentId
        name, inputs = self._tumourName(), self._inputs()
        with slicer.util.WaitCursor(), dialogs.progressDialog() as progress:
            result = session.logic.predictCase(
                *tumour, session.model, clinical=context.clinical(), phase=context.phase(), progress=progress
            )
        self._shown = Shown(result, f"{name}, {result.region.volume_ml:.1f} mL", inputs)
        self._view.show(result)
        self._writeTable(result.features)

    def _onFeatures(self) -> None:
        """With a model, the features are those that it sees."""
        session = self._session
        ensure(Need.PREDICT)
        settings = (session.model and session.model.settings) or featureSettings(session.choices)
        with slicer.util.WaitCursor():
            features = session.logic.extractFeatures(
                session.volume, session.segmentation, session.segmentId, settings
            )
        self._writeTable(features)
        outputs.showFeatureTable()
        self._status.report(" ".join([settings.describe(), *features.notes]))

    def _writeTable(self, features: Mapping[str, float]) -> None:
        outputs.writeFeatureTable(features, f"Features of {self._tumourName()}")
        self._lastTumour = self._tumour()

    def _tumourName(self) -> str:
        session = self._session
        assert session.volume is not None
        return f"{segmentNames(session.segmentation)[session.segmentId]} on {session.volume.GetName()}"
