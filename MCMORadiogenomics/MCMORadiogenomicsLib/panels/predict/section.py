"""A model's verdict on the chosen tumour, or its features alone."""

from collections.abc import Hashable, Mapping

from mcmo.base import InputError
from mcmo.model import BUILTIN_KIDNEY

from ...controls import Form, Panel, dialogs, row, section
from ...dependencies import Need, ensure
from ...jobs.commands import featureSettings
from ...scene import outputs
from ...scene.contents import millilitres
from ...scene.segments import fingerprint
from ...session import Session
from .clinical import ClinicalForm
from .demonstration import Demonstration
from .phases import PhaseForm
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
        tip = f"A file made under Train, or {BUILTIN_KIDNEY}."
        form.filePath("Model", "model", tip, "Choose a model file", dialogs.MODELS)
        tip = "Go back to the model that comes with the extension."
        builtIn = self.button("Use the built-in model", tip, lambda: session.choose(model=BUILTIN_KIDNEY))
        self.showWhile(lambda: session.model is None, builtIn)
        self._phases, self._clinical, self._view = PhaseForm(session), ClinicalForm(session), PredictionView()
        tip = "Estimate the chance of each of the model's outcomes."
        predict = self.button("Predict", tip, self._onPredict, self._whyNoPrediction)
        tip = "Show the tumour's features as a table."
        features = self.button("Show features", tip, self._onFeatures, session.whyNoCase)
        self.widget = section(
            "Predict",
            form,
            self.notice(self._modelLimit),
            self.text(self._description),
            builtIn,
            self._phases,
            self._clinical,
            row(predict, features),
            Demonstration(session, self._view, onReady=self._predictIfReady),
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
        tumour = self.session.caseFingerprint()
        if self._lastTumour and tumour != self._lastTumour:
            outputs.markOutOfDate(outputs.FEATURES)
            self.status.report()  # it spoke of another segment
        self._lastTumour = tumour
        self._view.widget.enabled = not self._isStale()

    def _inputs(self) -> Hashable:
        session = self.session
        if session.whyNoCase():
            return None
        others = [
            node and fingerprint(node, session.segmentation) for node in self._phases.otherScans().values()
        ]
        return (
            session.caseFingerprint(),
            session.model,
            self._phases.phase(),
            *others,
            *self._clinical.values().items(),
        )

    def _isStale(self) -> bool:
        return self._view.result is not None and self._predictedFrom != self._inputs()

    def _description(self) -> str:
        """Its author's remarks come with the result."""
        model = self.session.model
        return model.describe().removesuffix(" ".join(model.remarks)) if model else ""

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
        incomplete = self._phases.whyIncomplete() or self._clinical.whyIncomplete()
        return self.session.whyNoCase() or self._modelLimit() or noModel or incomplete

    def _predictIfReady(self) -> None:
        if not self._whyNoPrediction():
            self.status.attempt(self._onPredict)

    def _onPredict(self) -> None:
        session = self.session
        assert session.model is not None
        self._view.clear()
        ensure(Need.PREDICT)  # its question must come before the progress dialog's clock starts
        title, self._predictedFrom = session.tumourTitle(), self._inputs()
        scans, segmentation, segmentId = session.tumour
        context = session.extent()
        context["clinical"] = self._clinical.values()
        if others := self._phases.otherScans():
            scans = {self._phases.phase(): scans, **others}
        else:
            context["phase"] = self._phases.phase()
        with dialogs.progressDialog() as progress:
            result = session.logic.predictCase(
                scans, segmentation, segmentId, session.model, **context, progress=progress
            )
        self._view.show(result, f"{title}, {millilitres(result.region.volume_ml)}")
        self._writeTable(result.features)

    def _onFeatures(self) -> None:
        """With a model, the features are those that it sees."""
        session = self.session
        ensure(Need.PREDICT)
        settings = (session.model and session.model.settings) or featureSettings(session.choices)
        with dialogs.progressDialog() as progress:
            features = session.logic.extractFeatures(
                *session.tumour, settings, **session.extent(), progress=progress
            )
        self._writeTable(features)
        outputs.showFeatureTable()
        self.status.report(" ".join([settings.describe(), *features.notes]))

    def _writeTable(self, features: Mapping[str, float]) -> None:
        outputs.writeFeatureTable(features, f"Features of {self.session.tumourTitle()}")
        self._lastTumour = self.session.caseFingerprint()
