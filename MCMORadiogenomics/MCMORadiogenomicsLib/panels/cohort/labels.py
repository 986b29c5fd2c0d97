"""The feature table and its label files, and how they match."""

from pathlib import Path
from typing import Any

from mcmo.base import listed

from ...controls import Form, Panel, Table, column, dialogs, row
from ...dependencies import Need, ensure
from ...session import Session

_COUNTS = ("matched", "mutant", "wild_type", "missing")
_UNMATCHED = {"unmatched_cases": "Not in the label files", "unmatched_labels": "Not in the table"}
_MOST_IDS = 8
_SHEETS = (".csv", ".xlsx", ".xls", ".ods")
_NO_SETTINGS = (
    "This table does not say how it was measured. "
    "Give its parameter file, or the model cannot predict from scans."
)


class LabelsView(Panel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._check = check = session.check
        form = Form(session, "Cohort")
        tip = "A table of features, one row per case."
        form.path("Features", "table", tip, "Extract, or choose a table", self.attempting(self._pickTable))
        hint = "A pyradiomics parameter file"
        params = form.filePath("Measured with", "tableParams", _NO_SETTINGS, hint, dialogs.PARAMETERS)
        form.showWhile(lambda: check.summary and not check.offered("settings"), params)
        self._addLabelRows(form)
        self._counts = Table()
        problem = self.notice(lambda: check.whyNotReady() if self.choices.table and not check.running else "")
        self.widget = column(
            form, self.status, self.text(self._summary), self._counts, problem, self.text(self._notes)
        )

    def redraw(self) -> None:
        check, shown = self._check, {}
        if check.answered:
            shown = dict(check.offered("genes"))
            for name in check.choices().genes or ():
                shown.setdefault(name, check.offered("other_labels").get(name))
        areGenes = all(counts["classes"]["is_gene"] for counts in shown.values())
        classes = ("Mutant", "Wild type") if areGenes else ("Positive", "Negative")
        rows = [[name, *(str(counts[key]) for key in _COUNTS)] for name, counts in shown.items()]
        self._counts.show(["Label", "Matched", *classes, "Missing"], *rows)

    def _addLabelRows(self, form: Form) -> None:
        tip = "Join labels from spreadsheets, MAF files or cBioPortal's files."
        add = self.button("Add...", tip, self._pickLabels)
        folder = self.button("Add folder...", "Join a download from the GDC or cBioPortal.", self._pickFolder)
        clear = self.button("Clear", "Use the table's own labels.", lambda: self._setLabels(()))
        buttons = row(add, folder, self.showWhile(lambda: self.choices.labelFiles, clear))
        files = form.addRow("Labels", column(self.text(self._fileNames), buttons), field="labelFiles")
        form.showWhile(lambda: self.choices.table or self.choices.labelFiles, files)
        tip = "The genes to look up in the label files."
        form.showWhile(
            lambda: self.choices.labelFiles, form.text("Genes", "labelGenes", tip, "VHL, PBRM1, BAP1")
        )
        tip = (
            "The samples that were sequenced. Those with no listed mutation are wild type, the rest unknown."
        )
        listing = form.filePath("Sequenced", "sequenced", tip, "A list of the samples", dialogs.SHEETS)
        form.showWhile(self._takesSampleList, listing)
        tip = "Every patient in the table with no listed mutation is then wild type."
        form.showWhile(self._asksWhoWasSequenced, form.checkBox("All were sequenced", "allSequenced", tip))

    def _takesSampleList(self) -> bool:
        if not self.choices.labelFiles or self.choices.allSequenced:
            return False
        onlySheets = all(file.lower().endswith(_SHEETS) for file in self.choices.labelFiles)
        return bool(self.choices.sequenced or self._asksWhoWasSequenced() or not onlySheets)

    def _asksWhoWasSequenced(self) -> bool:
        asked = self._check.offered("needs_sequenced") or self.choices.allSequenced
        return bool(asked and self.choices.labelFiles)

    def _pickTable(self) -> None:
        if path := dialogs.pickFile("Open a feature table", self.choices.table, dialogs.SHEETS):
            ensure(Need.STUDY)
            self.session.choose(table=path)

    def _pickLabels(self) -> None:
        picked = dialogs.pickFiles("Open label files", str(Path(self.choices.table).parent), dialogs.LABELS)
        if picked:
            self._setLabels((*self.choices.labelFiles, *picked))

    def _pickFolder(self) -> None:
        if folder := dialogs.pickFolder(
            "Open a folder of mutation files", str(Path(self.choices.table).parent)
        ):
            self._setLabels((*self.choices.labelFiles, folder))

    def _setLabels(self, paths: tuple[str, ...]) -> None:
        """That all were sequenced was said of the files before."""
        self.session.choose(labelFiles=tuple(dict.fromkeys(paths)), allSequenced=False)

    def _fileNames(self) -> str:
        return "\n".join(Path(file).name for file in self.choices.labelFiles) or "The table's own"

    def _summary(self) -> str:
        summary = self._check.summary
        if not self._check.answered:
            return "Checking the table..." if self._check.running else ""
        lines = [f"Cases: {summary['cases']}. Features: {summary['features']}.", summary["settings"]]
        if summary["test_cases"]:
            lines.append(f"Held out as your test set: {summary['test_cases']}.")
        if summary["left_out"]:
            reasons = "; ".join(f"{why} ({rows})" for why, rows in summary["left_out"].items())
            lines.append(f"Rows left out: {reasons}.")
        return "\n".join(filter(None, lines))

    def _notes(self) -> str:
        summary = self._check.summary
        if not self._check.answered:
            return ""
        notes = [counts.get("too_few") for counts in summary["genes"].values()]
        notes.append(_prospects(summary["genes"]))
        for side, where in _UNMATCHED.items():
            ids = dict.fromkeys(caseId for counts in summary["genes"].values() for caseId in counts[side])
            if ids:
                notes.append(f"{where}: {listed(list(ids), _MOST_IDS)}.")
        if not (summary["settings"] or self.choices.tableParams):
            notes.append(_NO_SETTINGS)
        return "\n".join(f"\N{BULLET} {note}" for note in [*notes, *summary["notes"]] if note)


def _prospects(outcomes: dict[str, Any]) -> str:
    """What a study of this size can show."""
    margins, needed = [], 0
    for name, counts in outcomes.items():
        if counts["patients_needed"]:
            margins.append(f"\N{PLUS-MINUS SIGN}{counts['interval_width'] / 2:.2f} for {name}")
            needed = max(needed, counts["patients_needed"])
    if not margins:
        return ""
    return (
        f"The AUC will be known to about {', '.join(margins)}. "
        f"To show that an AUC of 0.75 beats chance takes {needed} patients."
    )
