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

_PRESETS = {
    "robust": "Robust (recommended)",
    "paper": "As published (slower)",
    "lasso": "Lasso (a printable formula)",
}
_CUT_OFFS = {"": "Aim at both", "sensitivity": "Fix the sensitivity", "specificity": "Fix the specificity"}


class TrainSection(Panel):
    def __init__(self, session: Session, onTrained: Callable[[], None]) -> None:
        super().__init__(session)
        self._check, self._onTrained = session.check, onTrained
        obstacles = (session.whyBusy, self._check.whyNotReady, self._whyIncomplete)
        train = self.button("Train...", "Validate, then fit and save a model.", self._onTrain, *obstacles)
        self.widget = section("Train", self._main(), self._design(), self._advanced(), train, self.status)

    def _main(self) -> Form:
        form = Form(self.session, "Train")
        tip = "Each ticked gene, or other yes-or-no column, gets a model of its own in one file."
        form.checkList("Predict", "genes", tip, self._check.yesOrNoColumns)
        tip = "Predict a column such as grade or stage, by sorting its values into two classes."
        form.choice("Outcome", "outcomeColumn", tip, self._outcomeColumns)
        tip = "The values of the positive class. The others are the negative class."
        form.checkList("Positive", "positiveValues", tip, self._outcomeValues)
        form.choice("Phase", "phase", "The contrast phase to train on. The model remembers it.", self._phases)
        tip = (
            "Train on these phases too, side by side, with the change between them. Predict then needs each."
        )
        form.checkList("Together with", "morePhases", tip, self._check.furtherPhases)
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
        tip = "Relate the held-out predictions to this follow-up time, by Kaplan-Meier and Cox."
        form.choice("Survival", "survivalTime", tip, partial(self._survival, "times", "Do not analyse"))
        tip = "The column that says whether the event happened at that time."
        form.choice("Event", "survivalEvent", tip, self._events)
        return self.showWhile(form.hasRows, section("Clinical data, scanners and readers", form))

    def _advanced(self) -> qt.QWidget:
        form, usual = Form(self.session, "Train"), "The method's own"
        tip = (
            "A fixed sensitivity or specificity is set within the training folds. Aims only steer the search."
        )
        form.choice("Cut-off", "fixed", tip, lambda: _CUT_OFFS)
        form.standsFor("Cut-off", "thresholds", "fix_sensitivity", "fix_specificity")
        tip = "The share of positive cases to find."
        sensitivity = form.number("Sensitivity", "sensitivity", tip, 1, step=0.05)
        form.showWhile(lambda: self.choices.fixed != "specificity", sensitivity)
        tip = "The share of negative cases to clear."
        specificity = form.number("Specificity", "specificity", tip, 1, step=0.05)
        form.showWhile(lambda: self.choices.fixed != "sensitivity", specificity)
        tip = "The number of solutions in the search."
        population = form.number("Population", "population", tip, MAX_POPULATION, step=10, zero=usual)
        tip = "How long the search runs."
        generations = form.number("Generations", "generations", tip, MAX_GENERATIONS, zero=usual)
        form.showWhile(lambda: self.choices.preset != "lasso", population, generations)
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

    def _outcomeColumns(self) -> dict[str, str]:
        return {"": "No other"} | {name: name for name in self._check.offered("outcome_columns")}

    def _outcomeValues(self) -> dict[str, str]:
        return {value: f"{value} ({n} cases)" for value, n in self._check.outcomeValues().items()}

    def _survival(self, part: str, none: str) -> dict[str, str]:
        return {"": none} | {name: name for name in self._check.offered("survival").get(part, ())}

    def _events(self) -> dict[str, str]:
        return self._survival("events", "Choose one") if self._check.choices().survivalTime else {}

    def _whyIncomplete(self) -> str:
        choices = self._check.choices()
        if self._check.outcomeValues() and not choices.positiveValues:
            return f"Tick the values of {choices.outcomeColumn} that are positive."
        if choices.survivalTime and not choices.survivalEvent:
            return f"Choose the event that belongs to {choices.survivalTime}."
        if not (choices.genes or choices.positiveValues):
            return "Tick at least one gene that has enough labelled cases."
        return ""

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
