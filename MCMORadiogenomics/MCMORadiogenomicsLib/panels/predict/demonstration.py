"""A first result with no data of one's own: a synthetic CT, and a model trained on this machine."""

from collections.abc import Callable
from pathlib import Path

import slicer

import mcmo
from mcmo.model import BUILTIN_KIDNEY

from ...controls import Panel, column
from ...dependencies import Need, ensure
from ...logic import SAMPLE_NAME
from ...scene.segments import nameOf
from ...session import Session
from .prediction import PredictionView


def demonstrationFolder() -> Path:
    return Path(slicer.app.cachePath, f"MCMORadiogenomics-{mcmo.__version__}-demonstration")


class Demonstration(Panel):
    def __init__(self, session: Session, view: PredictionView, onReady: Callable[[], None]) -> None:
        super().__init__(session)
        self._view, self._onReady = view, onReady
        tip = "Train a model on a synthetic cohort, and predict for a synthetic CT. It takes about a minute."
        button = self.button("Try the demonstration", tip, self._start, session.whyBusy)
        self.widget = column(button, self.status)
        self.showWhile(self._isOffered, button)

    def _isOffered(self) -> bool:
        """Until the user has a model of their own, or a first result."""
        isUntried = self.choices.model == BUILTIN_KIDNEY and self._view.result is None
        return self.session.model is None or isUntried

    def _start(self) -> None:
        ensure(Need.STUDY)
        if not self._showsSample():
            self.session.setCase(self.session.logic.loadSample())
        if self.session.models.get(str(demonstrationFolder() / "model.json")):
            self._adopt()
        else:
            self.status.run("the demonstration", ["demo", str(demonstrationFolder())], self._adopt)

    def _adopt(self, *_: object) -> None:
        folder = demonstrationFolder()
        self.session.choose(model=str(folder / "model.json"))
        if not (self.choices.cohort or self.choices.table):
            self.session.setCohort(folder / "cohort.csv", folder / "features.csv")
        if self._showsSample():
            self._onReady()

    def _showsSample(self) -> bool:
        volume = self.session.volume
        return volume is not None and nameOf(volume).startswith(SAMPLE_NAME)
