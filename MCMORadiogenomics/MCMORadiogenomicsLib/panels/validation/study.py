"""The study behind the chosen model: its report, the comparisons, and validation on another cohort."""

from functools import partial
from pathlib import Path

from mcmo.model import BUILTIN_KIDNEY, record_path

from ...controls import Form, Panel, column, dialogs, row, section
from ...dependencies import Need, ensure
from ...jobs import commands
from ...jobs.job import Outcome
from ...paths import isFile, isNewer
from ...session import Session

_MOST_PERMUTATIONS = 100_000


class StudyControls(Panel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._model = ""
        form = Form(session)
        tip = "Single classifiers, the paper's rival search, tumour size, lasso and a random forest."
        form.checkBox("With simpler and rival models", "compare", tip, "Compare")
        tip = "Train again on shuffled labels, up to this many times, for a p-value. 200 is usual."
        form.number("Permutations", "permutations", tip, _MOST_PERMUTATIONS, 100, zero="No permutation test")
        mayRun = (self._whyNoRecord, session.whyBusy)
        tip = "Run these on the model's own folds."
        extend = self.button("Add to the study", tip, self._onExtend, *mayRun, self._whyNothingToAdd)
        tip = "Measure this model, with no refit, on the feature table and labels chosen under Cohort."
        obstacles = (session.whyBusy, session.check.whyNoTable)
        external = self.button("Test on another cohort...", tip, self._onExternal, *obstacles)
        tip = "The verdict, figures and methods for a paper."
        report = self.button("Open study report", tip, self._onOpen, self._whyNoRecord, self._whyNoReport)
        tip = "Save the figures as SVG and PNG, and the tables as CSV."
        export = self.button("Export figures...", tip, self._onExport, *mayRun)
        further = section("Further evidence", form, extend, external)
        self.widget = column(further, row(report, export), self.status)

    @property
    def _record(self) -> Path:
        return record_path(self.choices.model)

    @property
    def _report(self) -> Path:
        return commands.companion(self.choices.model, "study")

    def redraw(self) -> None:
        if self.choices.model != self._model:
            self._model = self.choices.model
            self.status.report()

    def _whyNoRecord(self) -> str:
        if self.session.model is None:
            return "Choose a model first."
        if self.choices.model == BUILTIN_KIDNEY:
            return (
                "The built-in model has no study record, as that holds patients. The manual has its figures."
            )
        missing = f"This needs the study record {self._record.name}, which training saves beside the model."
        return "" if isFile(self._record) else missing

    def _whyNoReport(self) -> str:
        return "" if isNewer(self._report, than=self._record) else self.session.whyBusy()

    def _whyNothingToAdd(self) -> str:
        asked = self.choices.compare or self.choices.permutations
        return "" if asked else "Choose a comparison or permutations."

    def _onOpen(self) -> None:
        if isNewer(self._report, than=self._record):
            dialogs.openPage(self._report)
        else:
            self._run("the report", commands.reopenStudy(self._record, report=self._report), self._report)

    def _onExport(self) -> None:
        if parent := dialogs.pickFolder("Export the figures and tables into", str(self._record.parent)):
            ensure(Need.STUDY)
            folder = dialogs.unusedName(Path(parent, f"{Path(self._model).stem.replace('.', '-')}-figures"))
            command = commands.reopenStudy(self._record, export=folder)
            self.status.run("the export", command, lambda _: self.status.report(f"Saved in {folder}."))

    def _onExtend(self) -> None:
        self._run("the study", commands.extendStudy(self.choices, self._record, self._report), self._report)

    def _onExternal(self) -> None:
        choices = self.session.check.choices()
        suggestion = dialogs.unusedName(commands.companion(choices.table, "external"))
        if report := dialogs.pickOutput("Save the report", suggestion):
            record = self._record if isFile(self._record) else None
            self._run("the external test", commands.validateExternally(choices, record, report), report)

    def _run(self, name: str, command: list[str], report: Path) -> None:
        ensure(Need.STUDY)
        self.status.run(name, command, partial(self._onFinished, report))

    def _onFinished(self, report: Path, outcome: Outcome) -> None:
        self.status.report("\n\n".join([f"Saved {report.name}.", *outcome.verdicts()]))
        dialogs.openPage(report)
