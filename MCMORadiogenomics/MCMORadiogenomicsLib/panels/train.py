"""Train: validate a model for each chosen gene, then fit and save it."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import qt

from mcmo.learning import MAX_GENERATIONS, MAX_POPULATION
from MCMORadiogenomicsLib.dependencies import Need, ensure
from MCMORadiogenomicsLib.jobs import commands
from MCMORadiogenomicsLib.jobs.job import Outcome
from MCMORadiogenomicsLib.panels import dialogs
from MCMORadiogenomicsLib.panels.controls import section
from MCMORadiogenomicsLib.panels.form import Form
from MCMORadiogenomicsLib.panels.status import Status, verdicts
from MCMORadiogenomicsLib.session import Session
from MCMORadiogenomicsLib.tableCheck import TableCheck

_PRESETS = {"robust": "Robust (recommended)", "paper": "As published (slower)"}


class TrainPanel:
    def __init__(self, session: Session, check: TableCheck, onTrained: Callable[[], None]) -> None:
        self._session, self._check, self._onTrained = session, check, onTrained
        self._status = Status(session)
        self._train = self._status.button("Train...", "Validate, then fit and save a model.", self._onTrain)
        self._studyForm = Form(session)
        self._minIcc = self._addStudyOptions(self._studyForm)
        self._studyOptions = section(
            "Clinical data, scanners and readers", self._studyForm.widget, collapsed=True
        )
        advanced = section("Advanced", self._advancedForm(), collapsed=True)
        parts = (self._mainForm(), self._studyOptions, advanced, self._train.widget, self._status.widget)
        self.widget = section("Train", *parts, collapsed=True)
        session.onChange(self._show)

    def _mainForm(self) -> qt.QWidget:
        form, check = Form(self._session), self._check
        form.checkList(
            "Predict",
            "genes",
            "Each ticked gene, or other yes-or-no column, gets a model of its own in one file.",
            lambda: list(check.offer.labels) if check.offer else [],
            lambda: check.choices().genes or (),
        )
        form.choice("Phase", "phase", "The contrast phase to train on. The model remembers it.", self._phases)
        tip = "Robust averages many solutions, which suits small cohorts. The published method picks one."
        form.choice("Method", "preset", tip, lambda: _PRESETS)
        tip = "The patients whom the model suits. It is shown to everyone who predicts with it."
        form.text("Meant for", "intendedFor", tip, "e.g. untreated clear cell carcinoma")
        return form.widget

    def _addStudyOptions(self, form: Form) -> qt.QWidget:
        check = self._check
        form.checkList(
            "Combine with",
            "clinical",
            "Clinical variables. The report says whether imaging adds to them, and Predict asks for them.",
            lambda: check.offer.clinicalColumns(check.choices().genes or ()) if check.offer else [],
            lambda: check.choices().clinical,
        )
        tip = "Validate on whole sites or scanners that training has not seen."
        form.choice("Hold out by", "group", tip, partial(self._groups, "Patient"))
        tip = "Remove differences between scanners or sites with ComBat, fitted inside each fold."
        form.choice("Harmonise by", "harmonize", tip, partial(self._groups, "Do not harmonise"))
        tip = "Also report the results within each group of these columns."
        form.checkList(
            "Subgroups", "by", tip, lambda: list(self._offered("group_columns")), lambda: check.choices().by
        )
        tip = "Drop features that agree less than this between readings of one tumour. 0.75 is usual."
        return form.number("Least ICC", "minIcc", tip, 1, step=0.05, zero="Keep every feature")

    def _advancedForm(self) -> qt.QWidget:
        form = Form(self._session)
        tip = "The search prefers solutions above both thresholds. You can change them after training too."
        form.number("Sensitivity", "sensitivity", tip, 1, step=0.05)
        form.number("Specificity", "specificity", tip, 1, step=0.05)
        usual = "The method's own"
        form.number(
            "Population",
            "population",
            "The number of solutions in the search.",
            MAX_POPULATION,
            step=10,
            zero=usual,
        )
        form.number("Generations", "generations", "How long the search runs.", MAX_GENERATIONS, zero=usual)
        form.number("Seed", "seed", "The same seed gives the same folds and the same model.", 2**31 - 1)
        return form.widget

    def _offered(self, name: str) -> dict[str, Any]:
        return self._check.offer.summary[name] if self._check.offer else {}

    def _phases(self) -> dict[str, str]:
        phases = {name: f"{name} ({patients} patients)" for name, patients in self._offered("phases").items()}
        if len(phases) < 2 and not self._session.choices.phase:
            return {}
        return {"": "Choose one" if self._offered("needs_phase") else "All together"} | phases

    def _groups(self, none: str) -> dict[str, str]:
        return {"": none} | {
            name: f"{name} ({n} groups)" for name, n in self._offered("group_columns").items()
        }

    def _show(self) -> None:
        check = self._check
        hasRepeats = check.offer is not None and check.offer.hasRepeats
        self._studyForm.showRow(self._minIcc, hasRepeats)
        self._studyOptions.visible = bool(
            hasRepeats or self._offered("clinical_columns") or self._offered("group_columns")
        )
        noGenes = "" if check.choices().genes else "Tick at least one gene that has enough labelled cases."
        self._train.disableBecause(self._session.whyBusy() or check.whyNotReady() or noGenes)

    def _onTrain(self) -> None:
        ensure(Need.STUDY)
        choices = self._check.choices()
        table = Path(choices.table)
        suggestion = table.with_name(f"{table.name.split('.')[0].removesuffix('-features')}-model.json")
        if path := dialogs.pickOutput("Save the model", dialogs.unusedName(suggestion)):
            self._status.run("training", commands.train(choices, path), partial(self._onFinished, path))

    def _onFinished(self, path: Path, outcome: Outcome) -> None:
        self._session.choose(model=str(path))
        self._status.report("\n\n".join([f"Saved {path.name}, which Predict now uses.", *verdicts(outcome)]))
        self._onTrained()
