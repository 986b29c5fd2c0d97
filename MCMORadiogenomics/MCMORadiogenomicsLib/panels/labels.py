"""The feature table and its label files, and how they match, checked in the background."""

from collections.abc import Hashable
from functools import partial
from pathlib import Path

from MCMORadiogenomicsLib.choices import Choices
from MCMORadiogenomicsLib.dependencies import Need, ensure, isInstalled
from MCMORadiogenomicsLib.jobs import commands
from MCMORadiogenomicsLib.jobs.job import Job, Outcome
from MCMORadiogenomicsLib.jobs.offer import Offer
from MCMORadiogenomicsLib.panels import dialogs
from MCMORadiogenomicsLib.panels.controls import Notice, Table, column, label, row, setText
from MCMORadiogenomicsLib.panels.form import Form
from MCMORadiogenomicsLib.panels.status import Status
from MCMORadiogenomicsLib.session import Session, fileStamp, isFile

_COUNTS = {"matched": "Matched", "mutant": "Mutant", "wild_type": "Wild type", "missing": "Missing"}
_MOST_IDS = 8
_NO_SETTINGS = (
    "This table does not say how it was measured. "
    "Give its parameter file, or the model cannot predict from scans."
)


class Labels:
    def __init__(self, session: Session) -> None:
        self._session = session
        self.offer: Offer | None = None
        self._checked: Hashable = None
        self._job: Job | None = None
        self._refusal = ""
        self._status = status = Status(session)
        self._form = form = Form(session)
        form.path(
            "Features",
            "table",
            "A table of features, one row per case.",
            "Extract, or choose a table",
            partial(status.attempt, self._pickTable),
        )
        self._params = form.filePath(
            "Measured with", "tableParams", _NO_SETTINGS, "A pyradiomics parameter file", dialogs.PARAMETERS
        )
        self._files = label()
        add = status.button(
            "Add...", "Join labels from spreadsheets, MAF files or cBioPortal downloads.", self._pickLabels
        )
        self._clear = status.button(
            "Clear", "Use the table's own labels.", lambda: session.choose(labelFiles=())
        )
        self._filesRow = form.addRow("Labels", row(self._files, add.widget, self._clear.widget))
        self._filesRow.layout().setStretch(0, 1)
        self._genes = form.text(
            "Genes", "labelGenes", "The genes to look up in the label files.", "VHL, PBRM1, BAP1"
        )
        tip = "The samples that a MAF covers. Those that it does not mention are then wild type, not missing."
        self._sequenced = form.filePath("Sequenced", "sequenced", tip, "Optional, with a MAF", dialogs.SHEETS)
        self._summary, self._counts, self._problem, self._notes = label(), Table(), Notice(), label()
        self.widget = column(
            form.widget, status.widget, self._summary, self._counts.widget, self._problem.widget, self._notes
        )
        session.onChange(self._show)

    @property
    def checking(self) -> bool:
        return self._job is not None and self._job.outcome is None

    def choices(self) -> Choices:
        return self.offer.applicable(self._session.choices) if self.offer else self._session.choices

    def whyNotReady(self) -> str:
        if not self._session.choices.table:
            return "Extract a cohort's features, or choose a feature table, under Cohort first."
        if self.checking:
            return "The table and its labels are being checked."
        if self.offer is None:
            return self._refusal
        if self.offer.summary["needs_phase"]:
            return "Some patients have several contrast phases. Choose the phase under Train."
        return self.offer.summary["problem"] or ""

    def _pickTable(self) -> None:
        if path := dialogs.pickFile("Open a feature table", self._session.choices.table, dialogs.SHEETS):
            ensure(Need.STUDY)
            self._session.choose(table=path)

    def _pickLabels(self) -> None:
        choices = self._session.choices
        picked = dialogs.pickFiles("Open label files", str(Path(choices.table).parent), dialogs.LABELS)
        self._session.choose(labelFiles=tuple(dict.fromkeys((*choices.labelFiles, *picked))))

    def _show(self) -> None:
        choices = self._session.choices
        self._checkIfChanged(choices)
        self._files.text = "\n".join(Path(file).name for file in choices.labelFiles) or "The table's own"
        self._form.showRow(self._filesRow, bool(choices.table or choices.labelFiles))
        self._clear.widget.visible = bool(choices.labelFiles)
        for control in (self._genes, self._sequenced):
            self._form.showRow(control, bool(choices.labelFiles))
        self._form.showRow(self._params, self.offer is not None and not self.offer.summary["settings"])
        self._problem.show(self.whyNotReady() if choices.table and not self.checking else "")
        offer = None if self.checking else self.offer
        setText(self._summary, "Checking the table..." if self.checking else _summary(offer) if offer else "")
        self._counts.show(_countRows(offer, self.choices().genes or ()) if offer else [])
        setText(self._notes, "\n".join(_notes(offer, choices)) if offer else "")

    def _checkIfChanged(self, choices: Choices) -> None:
        command = commands.check(choices)
        files = (choices.table, choices.sequenced, *choices.labelFiles)
        state = (*command, *map(fileStamp, files), bool(choices.table) and isInstalled(Need.STUDY))
        if state == self._checked:
            return
        self._checked = state
        if self._job:
            self._job.cancel()
        self._job = None
        if not isFile(choices.table):
            self.offer, self._refusal = None, "There is no such feature table. Choose it again."
        elif not isInstalled(Need.STUDY):
            self.offer, self._refusal = (
                None,
                "Reading a table needs more software. Choose it with the ... button.",
            )
        else:
            self._job = self._session.startJob(command, partial(self._onChecked, state))

    def _onChecked(self, state: Hashable, outcome: Outcome) -> None:
        if state == self._checked and not outcome.cancelled:
            self.offer, self._refusal = Offer(outcome.result) if outcome.result else None, outcome.error
            if outcome.error:
                self._session.choose(
                    phase=""
                )  # it may be another table's, and has no control without an offer
            self._session.changed()


def _summary(offer: Offer) -> str:
    summary = offer.summary
    sentences = [f"{summary['cases']} cases with {summary['features']} features."]
    if summary["test_cases"]:
        sentences.append(f"{summary['test_cases']} are held out as your test set.")
    if summary["left_out"]:
        sentences.append(
            f"Rows left out: {'; '.join(f'{why} ({n})' for why, n in summary['left_out'].items())}."
        )
    return " ".join(sentences)


def _countRows(offer: Offer, ticked: tuple[str, ...]) -> list[list[str]]:
    shown = [name for name in offer.labels if name in offer.summary["genes"] or name in ticked]
    counts = ([name, *(str(offer.labels[name][key]) for key in _COUNTS)] for name in shown)
    return [["Label", *_COUNTS.values()], *counts]


def _notes(offer: Offer, choices: Choices) -> list[str]:
    genes = offer.summary["genes"].values()
    notes = [counts["too_few"] for counts in genes if counts.get("too_few")]
    for side, where in (
        ("unmatched_cases", "Not in the label files"),
        ("unmatched_labels", "Not in the table"),
    ):
        if ids := list(dict.fromkeys(caseId for counts in genes for caseId in counts[side])):
            more = f" and {len(ids) - _MOST_IDS} more" if len(ids) > _MOST_IDS else ""
            notes.append(f"{where}: {', '.join(ids[:_MOST_IDS])}{more}.")
    if not (offer.summary["settings"] or choices.tableParams):
        notes.append(_NO_SETTINGS)
    return [*notes, *offer.summary["notes"]]
