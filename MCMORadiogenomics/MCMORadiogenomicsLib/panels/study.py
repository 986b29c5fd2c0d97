"""The study behind the chosen model: its report, the comparisons, and validation on another cohort."""

from functools import partial
from pathlib import Path

from mcmo.model import record_path
from MCMORadiogenomicsLib.dependencies import Need, ensure
from MCMORadiogenomicsLib.jobs import commands
from MCMORadiogenomicsLib.jobs.job import Outcome
from MCMORadiogenomicsLib.panels import dialogs
from MCMORadiogenomicsLib.panels.controls import column, row, section
from MCMORadiogenomicsLib.panels.form import Form
from MCMORadiogenomicsLib.panels.status import Status, verdicts
from MCMORadiogenomicsLib.paths import isNewer
from MCMORadiogenomicsLib.session import Session
from MCMORadiogenomicsLib.tableCheck import TableCheck

_MOST_PERMUTATIONS = 100_000


class StudyControls:
    def __init__(self, session: Session, check: TableCheck) -> None:
        self._session, self._check = session, check
        self._status = status = Status(session)
        self._open = status.button(
            "Open study report", "The verdict, figures and methods for a paper.", self._onOpen
        )
        self._export = status.button(
            "Export figures...", "Save the figures as SVG, and the tables as CSV.", self._onExport
        )
        form = Form(session)
        tip = "Single classifiers, IMIA, weighted fusion, tumour volume, lasso and a random forest."
        form.checkBox("With simpler and rival models", "compare", tip, "Compare")
        tip = "Train again on shuffled labels, up to this many times, for a p-value. 200 is usual."
        form.number(
            "Permutations", "permutations", tip, _MOST_PERMUTATIONS, step=100, zero="No permutation test"
        )
        self._extend = status.button(
            "Add to the study", "Run these on the model's own folds.", self._onExtend
        )
        self._external = status.button(
            "Test on another cohort...",
            "Measure this model, with no refit, on the feature table and labels chosen under Cohort.",
            self._onExternal,
        )
        further = section(
            "Further evidence", form.widget, self._extend.widget, self._external.widget, collapsed=True
        )
        self.widget = column(further, row(self._open.widget, self._export.widget), status.widget)
        self._model = ""
        session.onChange(self._show)

    @property
    def _record(self) -> Path:
        return record_path(self._session.choices.model)

    @property
    def _report(self) -> Path:
        return commands.companion(self._session.choices.model, "study")

    def _show(self) -> None:
        session = self._session
        if session.choices.model != self._model:
            self._model = session.choices.model
            self._status.report()
        if session.model is None:
            return
        whyNot = (
            ""
            if self._record.exists()
            else f"This needs the study record {self._record.name}, which training saves beside the model."
        )
        nothing = (
            ""
            if session.choices.compare or session.choices.permutations
            else "Choose a comparison or permutations."
        )
        self._open.disableBecause(whyNot or ("" if self._reportIsCurrent() else session.whyBusy()))
        self._export.disableBecause(whyNot or session.whyBusy())
        self._extend.disableBecause(whyNot or session.whyBusy() or nothing)
        self._external.disableBecause(session.whyBusy() or self._check.whyNotReady())

    def _reportIsCurrent(self) -> bool:
        return isNewer(self._report, than=self._record)

    def _onOpen(self) -> None:
        if self._reportIsCurrent():
            dialogs.openPage(self._report)
        else:
            self._run("the report", commands.reportStudy(self._record, self._report), self._report)

    def _onExport(self) -> None:
        if parent := dialogs.pickFolder("Export the figures and tables into", str(self._record.parent)):
            ensure(Need.STUDY)
            folder = dialogs.unusedName(Path(parent, f"{Path(self._model).stem.replace('.', '-')}-figures"))
            command = commands.exportStudy(self._record, str(folder))
            self._status.run("the export", command, lambda _: self._status.report(f"Saved in {folder}."))

    def _onExtend(self) -> None:
        self._run(
            "the study", commands.extendStudy(self._session.choices, self._record, self._report), self._report
        )

    def _onExternal(self) -> None:
        choices = self._check.choices()
        if report := dialogs.pickOutput(
            "Save the report", dialogs.unusedName(commands.companion(choices.table, "external"))
        ):
            record = self._record if self._record.exists() else None
            self._run("the external test", commands.validateExternally(choices, record, report), report)

    def _run(self, name: str, command: list[str], report: Path) -> None:
        ensure(Need.STUDY)
        self._status.run(name, command, partial(self._onFinished, report))

    def _onFinished(self, report: Path, outcome: Outcome) -> None:
        self._status.report("\n\n".join([f"Saved {report.name}.", *verdicts(outcome)]))
        dialogs.openPage(report)
