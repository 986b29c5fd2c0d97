"""The sections, and the little that they tell each other."""

import slicer

from MCMORadiogenomicsLib.logic import MCMORadiogenomicsLogic
from MCMORadiogenomicsLib.panels.case import CasePanel
from MCMORadiogenomicsLib.panels.cohort import CohortPanel
from MCMORadiogenomicsLib.panels.predict import PredictPanel
from MCMORadiogenomicsLib.panels.study import StudyControls
from MCMORadiogenomicsLib.panels.train import TrainPanel
from MCMORadiogenomicsLib.panels.validation import ValidationPanel
from MCMORadiogenomicsLib.session import Session
from MCMORadiogenomicsLib.tableCheck import TableCheck


class SidePanel:
    def __init__(self, logic: MCMORadiogenomicsLogic) -> None:
        self.session = session = Session(logic)
        self._case = CasePanel(session)
        self._predict = PredictPanel(session)
        check = TableCheck(session)
        self._cohort = CohortPanel(session, check)
        train = TrainPanel(session, check, self._onTrained)
        self._validation = ValidationPanel(session, StudyControls(session, check).widget)
        self.sections = [
            part.widget for part in (self._case, self._predict, self._cohort, train, self._validation)
        ]
        self._case.setMRMLScene(slicer.mrmlScene)
        self._closeObserver = slicer.mrmlScene.AddObserver(
            slicer.mrmlScene.EndCloseEvent, self._onSceneClosed
        )

    def close(self) -> None:
        slicer.mrmlScene.RemoveObserver(self._closeObserver)
        self._case.setMRMLScene(None)
        self.session.close()

    def _onSceneClosed(self, *_: object) -> None:
        self._predict.forgetPatient()
        self._cohort.cases.clearForm()

    def _onTrained(self) -> None:
        self._validation.widget.collapsed = False
        self._validation.showPlots()
