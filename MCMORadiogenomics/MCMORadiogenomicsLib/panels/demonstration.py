"""A first result with no data of one's own: a synthetic CT, and a model trained on this machine."""

from collections.abc import Callable
from pathlib import Path

import slicer

import mcmo
from MCMORadiogenomicsLib.dependencies import Need, ensure
from MCMORadiogenomicsLib.jobs.job import Outcome
from MCMORadiogenomicsLib.logic import SAMPLE_NAME
from MCMORadiogenomicsLib.panels.status import Status
from MCMORadiogenomicsLib.session import Session


def demonstrationFolder() -> Path:
    return Path(slicer.app.cachePath, f"MCMORadiogenomics-{mcmo.__version__}-demonstration")


class Demonstration:
    def __init__(self, session: Session, status: Status, onReady: Callable[[], None]) -> None:
        self._session, self._status, self._onReady = session, status, onReady
        self._button = status.button(
            "Try the demonstration",
            "Train a model on a synthetic cohort, and predict for a synthetic CT. It takes about a minute.",
            self._start,
        )
        self.widget = self._button.widget
        session.onChange(self._show)

    def _show(self) -> None:
        self.widget.visible = self._session.model is None
        self._button.disableBecause(self._session.whyBusy())

    def _start(self) -> None:
        ensure(Need.STUDY)
        session = self._session
        if not self._showsSample():
            volume, segmentation = session.logic.loadSample()
            session.setVolume(volume)
            session.setSegmentation(segmentation)
        if session.models.get(str(demonstrationFolder() / "model.json")):
            self._adopt()
        else:
            self._status.run("the demonstration", ["demo", str(demonstrationFolder())], self._adopt)

    def _adopt(self, _: Outcome | None = None) -> None:
        session, folder = self._session, demonstrationFolder()
        session.choose(model=str(folder / "model.json"))
        if not (session.choices.cohort or session.choices.table):
            session.setCohort(folder / "cohort.csv", folder / "features.csv")
        if self._showsSample():
            self._onReady()

    def _showsSample(self) -> bool:
        volume = self._session.volume
        return volume is not None and volume.GetName().startswith(SAMPLE_NAME)
