"""A model's verdict on the chosen tumour, or its features alone."""

from collections.abc import Hashable, Mapping

import slicer

from mcmo.base import InputError

from ...controls import Form, Panel, dialogs, row, section
from ...dependencies import Need, ensure
from ...jobs.commands import featureSettings
from ...scene import outputs
from ...scene.segments import fingerprint, nameOf, segmentNames
from ...session import Session
from .context import ContextForm
from .demonstration import Demonstration
from .prediction import PredictionView
from .sharing import Sharing

_STALE = (
    "Out of date: the segment, the CT, the model or a value has changed since this result. Predict again."
)


class PredictSection(Panel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._predictedFrom: Hashable = None
        self._lastTumour: Hashable = None
        form = Form(session)
        form.filePath("Model", "model", "A file made under Train.", "Choose a model file", dialogs.MODELS)
        self._context, self._view = ContextForm(session), PredictionView()
        tip = "Estimate the chance of each mutation."
        predict = self.button("Predict", tip, self._onPredict, self._whyNoPrediction)
        tip = "Show the tumour's features as a table."
        features = self.button("Show features", tip, self._onFeatures, session.whyNoCase)
        self.widget = section(
            "Predict",
            form,
            self.notice(self._modelLimit),
            self.text(lambda: session.model.describe() if session.model else ""),
            Demonstration(session, onReady=self._predictIfReady),
            self._context,
            row(predict, features),
            self.status,
            self.notice(lambda: _STALE if self._isStale() else ""),
            self._view,
            Sharing(session, self._view, self._isStale),
            collapsed=False,
        )

    def forgetPatient(self) -> None:
        self._lastTumour = None
        self._view.clear()
        self.status.report()

    def redraw(self) -> None:
        tumour = self._tumour()
        if self._lastTumour and tumour != self._lastTumour:
            outputs.markFeatureTableOutOfDate()
            self.status.report()  # it spoke of another segment
        self._lastTumour = tumour
        self._view.widget.enabled = not self._isStale()

    def _tumour(self) -> Hashable:
        return None if self.session.whyNoCase() else fingerprint(*self.session.tumour)

    def _inputs(self) -> Hashable:
        return self._tumour(), self.session.model, self._context.phase(), *self._context.clinical().items()

    def _isStale(self) -> bool:
        return self._view.result is not None and self._predictedFrom != self._inputs()

    def _modelLimit(self) -> str:
        if self.session.model is None:
            return self.session.models.problem
        try:
            self.session.model.scan_settings()
        except InputError as limit:
            return str(limit)
        return ""

    def _whyNoPrediction(self) -> str:
        noModel = "" if self.session.model else "Choose a model, train one, or try the demonstration."
        return self.session.whyNoCase() or self._modelLimit() or noModel or self._context.whyIncomplete()

    def _predictIfReady(self) -> None:
        if not self._whyNoPrediction():
            self.status.attempt(self._onPredict)

    def _onPredict(self) -> None:
        session, clinical, phase = self.session, self._context.clinical(), self._context.phase()
        assert session.model is not None
        self._view.clear()
        ensure(Need.PREDICT)  # its question must come before the progress dialog's clock starts
        name, self._predictedFrom = self._tumourName(), self._inputs()
        with slicer.util.WaitCursor(), dialogs.progressDialog() as progress:
            result = session.logic.predictCase(
                *session.tumour, session.model, clinical=clinical, phase=phase, progress=progress
            )
        self._view.show(result, f"{name}, {result.region.volume_ml:.1f} mL")
        self._writeTable(result.features)

    def _onFeatures(self) -> None:
        """With a model, the features are those that it sees."""
        session = self.session
        ensure(Need.PREDICT)
        settings = (session.model and session.model.settings) or featureSettings(session.choices)
        with slicer.util.WaitCursor():
            features = session.logic.extractFeatures(*session.tumour, settings)
        self._writeTable(features)
        outputs.showFeatureTable()
        self.status.report(" ".join([settings.describe(), *features.notes]))

    def _writeTable(self, features: Mapping[str, float]) -> None:
        outputs.writeFeatureTable(features, f"Features of {self._tumourName()}")
        self._lastTumour = self._tumour()

    def _tumourName(self) -> str:
        volume, segmentation, segmentId = self.session.tumour
        return f"{segmentNames(segmentation)[segmentId]} on {nameOf(volume)}"
