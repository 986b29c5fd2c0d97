"""The options of a study, each shown only when the table has a use for it."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import qt

from mcmo.learning import MAX_GENERATIONS, MAX_POPULATION

from ...controls import Form, Panel, dialogs, section
from ...dependencies import Need, ensure
from ...jobs import commands
from ...jobs.job import Outcome
from ...session import Session

_PRESETS = {"robust": "Robust (recommended)", "paper": "As published (slower)"}


class TrainSection(Panel):
    def __init__(self, session: Session, onTrained: Callable[[], None]) -> None:
        super().__init__(session)
        self._check, self._onTrained = session.check, onTrained
        obstacles = (session.whyBusy, self._check.whyNotReady, self._whyNoGenes)
        train = self.button("Train...", "Validate, then fit and save a model.", self._onTrain, *obstacles)
        self.widget = section("Train", self._main(), self._design(), self._advanced(), train, self.status)

    def _main(self) -> Form:
        form = Form(self.session, "Train")
        tip = "Each ticked gene, or other yes-or-no column, gets a model of its own in one file."
        form.checkList("Predict", "genes", tip, lambda: list(self._check.labels()))
        form.choice("Phase", "phase", "The contrast phase to train on. The model remembers it.", self._phases)
        tip = "Robust averages many solutions, which suits small cohorts. The published method picks one."
        form.choice("Method", "preset", tip, lambda: _PRESETS)
        tip = "The patients whom the model suits. It is shown to everyone who predicts with it."
        form.text("Meant for", "intendedFor", tip, "e.g. untreated clear cell carcinoma")
        return form

    def _design(self) -> qt.QWidget:
        form, check = Form(self.session, "Train"), self._check
        tip = "Clinical variables. The report says whether imaging adds to them, and Predict asks for them."
        form.checkList("Combine with", "clinical", tip, check.clinicalColumns)
        tip = "Validate on whole sites or scanners that training has not seen."
        form.choice("Hold out by", "group", tip, partial(self._groups, "Patient"))
        tip = "Remove differences between scanners or sites with ComBat, fitted inside each fold."
        form.choice("Harmonise by", "harmonize", tip, partial(self._groups, "Do not harmonise"))
        tip = "Also report the results within each group of these columns."
        form.checkList("Subgroups", "by", tip, lambda: list(check.offered("group_columns")))
        tip = "Drop features that agree less than this between readings of one tumour. 0.75 is usual."
        minIcc = form.number("Least ICC", "minIcc", tip, 1, step=0.05, zero="Keep every feature")
        form.showWhile(check.hasRepeats, minIcc)
        return self.showWhile(form.hasRows, section("Clinical data, scanners and readers", form))

    def _advanced(self) -> qt.QWidget:
        form, usual = Form(self.session, "Train"), "The method's own"
        tip = "The search prefers solutions above both thresholds. You can change them after training too."
        form.number("Sensitivity", "sensitivity", tip, 1, step=0.05)
        form.number("Specificity", "specificity", tip, 1, step=0.05)
        tip = "The number of solutions in the search."
        form.number("Population", "population", tip, MAX_POPULATION, step=10, zero=usual)
        form.number("Generations", "generations", "How long the search runs.", MAX_GENERATIONS, zero=usual)
        form.number("Seed", "seed", "The same seed gives the same folds and the same model.", 2**31 - 1)
        return section("Advanced", form)

    def _phases(self) -> dict[str, str]:
        phases = {name: f"{name} ({n} patients)" for name, n in self._check.offered("phases").items()}
        if len(phases) < 2 and not self.choices.phase:
            return {}
        return {"": "Choose one" if self._check.offered("needs_phase") else "All together"} | phases

    def _groups(self, none: str) -> dict[str, str]:
        groups = self._check.offered("group_columns")
        return {"": none} | {name: f"{name} ({n} groups)" for name, n in groups.items()}

    def _whyNoGenes(self) -> str:
        return "" if self._check.choices().genes else "Tick at least one gene that has enough labelled cases."

    def _onTrain(self) -> None:
        ensure(Need.STUDY)
        choices = self._check.choices()
        table = Path(choices.table)
        suggestion = table.with_name(f"{table.name.split('.')[0].removesuffix('-features')}-model.json")
        if path := dialogs.pickOutput("Save the model", dialogs.unusedName(suggestion)):
            self.status.run("training", commands.train(choices, path), partial(self._onFinished, path))

    def _onFinished(self, path: Path, outcome: Outcome) -> None:
        self.session.choose(model=str(path))
        self.status.report("\n\n".join([f"Saved {path.name}, which Predict now uses.", *outcome.verdicts()]))
        self._onTrained()
