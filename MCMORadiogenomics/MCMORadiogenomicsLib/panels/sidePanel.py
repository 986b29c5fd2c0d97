"""The sections, in the order that a user works, and the little that they tell each other."""

import slicer

from ..logic import MCMORadiogenomicsLogic
from ..session import Session
from .case.section import CaseSection
from .cohort.section import CohortSection
from .measure.section import MeasureSection
from .predict.section import PredictSection
from .train.section import TrainSection
from .validation.section import ValidationSection


class SidePanel:
    def __init__(self, logic: MCMORadiogenomicsLogic) -> None:
        self.session = session = Session(logic)
        self._case, measure = CaseSection(session), MeasureSection(session)
        predict, cohort, validation = (
            PredictSection(session),
            CohortSection(session),
            ValidationSection(session),
        )
        train = TrainSection(session, onTrained=validation.open)
        self.sections = [part.widget for part in (self._case, measure, predict, cohort, train, validation)]
        self._case.setMRMLScene(slicer.mrmlScene)

        def forgetPatient(*_: object) -> None:
            measure.forgetPatient()
            predict.forgetPatient()
            cohort.cases.newCase.clear()

        self._closeObserver = slicer.mrmlScene.AddObserver(slicer.mrmlScene.EndCloseEvent, forgetPatient)

    def close(self) -> None:
        slicer.mrmlScene.RemoveObserver(self._closeObserver)
        self._case.setMRMLScene(None)
        self.session.close()
