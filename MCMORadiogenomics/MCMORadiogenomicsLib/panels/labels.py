"""The feature table and its label files, and how they match."""

from functools import partial
from pathlib import Path

from MCMORadiogenomicsLib.choices import Choices
from MCMORadiogenomicsLib.dependencies import Need, ensure
from MCMORadiogenomicsLib.jobs.offer import Offer
from MCMORadiogenomicsLib.panels import dialogs
from MCMORadiogenomicsLib.panels.controls import Notice, Table, column, label, row, setText
from MCMORadiogenomicsLib.panels.form import Form
from MCMORadiogenomicsLib.panels.optionNames import withControlNames
from MCMORadiogenomicsLib.panels.status import Status
from MCMORadiogenomicsLib.session import Session
from MCMORadiogenomicsLib.tableCheck import TableCheck

_COUNTS = {"matched": "Matched", "mutant": "Mutant", "wild_type": "Wild type", "missing": "Missing"}
_MOST_IDS = 8
_NO_SETTINGS = (
    "This table does not say how it was measured. "
    "Give its parameter file, or the model cannot predict from scans."
)


class LabelsView:
    def __init__(self, session: Session, check: TableCheck) -> None:
        self._session, self._check = session, check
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

    def _pickTable(self) -> None:
        if path := dialogs.pickFile("Open a feature table", self._session.choices.table, dialogs.SHEETS):
            ensure(Need.STUDY)
            self._session.choose(table=path)

    def _pickLabels(self) -> None:
        choices = self._session.choices
        picked = dialogs.pickFiles("Open label files", str(Path(choices.table).parent), dialogs.LABELS)
        self._session.choose(labelFiles=tuple(dict.fromkeys((*choices.labelFiles, *picked))))

    def _show(self) -> None:
        choices, check = self._session.choices, self._check
        self._files.text = "\n".join(Path(file).name for file in choices.labelFiles) or "The table's own"
        self._form.showRow(self._filesRow, bool(choices.table or choices.labelFiles))
        self._clear.widget.visible = bool(choices.labelFiles)
        for control in (self._genes, self._sequenced):
            self._form.showRow(control, bool(choices.labelFiles))
        self._form.showRow(self._params, check.offer is not None and not check.offer.summary["settings"])
        self._problem.show(check.whyNotReady() if choices.table and not check.running else "")
        offer = None if check.running else check.offer
        setText(self._summary, "Checking the table..." if check.running else _summary(offer) if offer else "")
        self._counts.show(_countRows(offer, check.choices().genes or ()) if offer else [])
        notes = _notes(offer, choices) if offer else []
        setText(self._notes, "\n".join(f"\N{BULLET} {withControlNames(note)}" for note in notes))


def _summary(offer: Offer) -> str:
    summary = offer.summary
    sentences = [f"Cases: {summary['cases']}. Features: {summary['features']}."]
    if summary["settings"]:
        sentences.append(summary["settings"])
    if summary["test_cases"]:
        sentences.append(f"Held out as your test set: {summary['test_cases']}.")
    if summary["left_out"]:
        sentences.append(
            f"Rows left out: {'; '.join(f'{why} ({n})' for why, n in summary['left_out'].items())}."
        )
    return "\n".join(sentences)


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
