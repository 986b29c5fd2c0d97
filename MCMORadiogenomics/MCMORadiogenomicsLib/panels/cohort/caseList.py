"""The rows of a cohort list: add the current case, and reopen, replace or exclude another."""

from pathlib import Path
from typing import Any

import slicer

from mcmo import cohort  # most of its names need pandas, and are imported when first used

from ...controls import Panel, Table, column, dialogs, row
from ...dependencies import Need, isInstalled
from ...paths import FileCache, isFolder
from ...scene.segments import nameOf
from ...session import Session
from ..predict.demonstration import demonstrationFolder
from .newCase import STATUSES, NewCaseForm


class CaseList(Panel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._lists = FileCache(lambda path: cohort.read_entries(path))
        self._cases: tuple[cohort.Case, ...] = ()
        self._table = Table(6, selectable=True)
        self._table.widget.connect("itemSelectionChanged()", session.changed)
        self.newCase = NewCaseForm(session)
        mayWrite = (self._whyLocked, session.whyNoCase)
        tip = "Show this case's CT and outline in the views."
        reopen = self.button("Open", tip, self._onOpen, self._whyNoRow)
        tip = "Put the current CT and segment in this row."
        replace = self.button("Replace...", tip, self._onReplace, self._whyNoRow, *mayWrite)
        tip = "Leave this case out with a reason, or take it back in."
        self._exclude = self.button("Exclude...", tip, self._onExclude, session.whyBusy, self._whyNoRow)
        tip = "Save a crop of the CT, the segment and a row."
        add = self.button("Add the current case", tip, self._onAdd, *mayWrite, self.newCase.whyUnnamed)
        self.widget = column(
            self.notice(lambda: self._lists.problem),
            self.text(self._count),
            self._table,
            self.showWhile(lambda: self._cases, row(reopen, replace, self._exclude)),
            self.showWhile(lambda: not self._lists.problem, column(self.newCase, add)),
            self.status,
        )

    @property
    def isEmpty(self) -> bool:
        return self._isList() and not self._cases

    def redraw(self) -> None:
        self.widget.visible = self._isList()
        cases = self._lists.get(self.choices.cohort if self._isList() else "") or ()
        if cases is not self._cases:
            self._cases = cases
            self._table.show(*_rows(cases))
            self.newCase.askAsIn(cases)
        isExcluded = not self._whyNoRow() and self._selected().exclude_reason
        self._exclude.text = "Include" if isExcluded else "Exclude..."

    def _isList(self) -> bool:
        return bool(self.choices.cohort) and not isFolder(self.choices.cohort) and isInstalled(Need.STUDY)

    def _selected(self) -> "cohort.Case":
        return self._cases[self._table.selectedRow() or 0]

    def _count(self) -> str:
        excluded = sum(bool(case.exclude_reason) for case in self._cases)
        count = f"Cases in the list: {len(self._cases)}." + (f" Excluded: {excluded}." if excluded else "")
        return "" if self._lists.problem else count

    def _whyNoRow(self) -> str:
        return "Select a row first." if self._table.selectedRow() is None else ""

    def _whyLocked(self) -> str:
        if Path(self.choices.cohort).is_relative_to(demonstrationFolder()):
            return "This is the demonstration's synthetic cohort. Press New list to start your own."
        return self.session.whyBusy()

    def _save(self, caseId: str, columns: dict[str, str], **replacing: Any) -> None:
        session, options = self.session, self.session.extent() | replacing
        with slicer.util.WaitCursor():
            session.logic.addToCohort(*session.tumour, self.choices.cohort, caseId, columns, **options)
        self.newCase.clear()
        self.status.report(f"Saved {caseId}.")

    def _onAdd(self) -> None:
        self._save(self.newCase.caseId, self.newCase.mutations() | self.newCase.details())

    def _onReplace(self) -> None:
        case, volume = self._selected(), self.session.tumour[0]
        known = {gene: value for gene, value in self.newCase.mutations().items() if value}
        question = f"Replace the CT and outline of {case.title} with those of {nameOf(volume)}?"
        for gene, value in known.items():
            question += f" {gene} becomes {STATUSES[value].lower()}."
        if dialogs.confirm(question):
            self._save(case.case_id, known, replace=True, row=case.row)

    def _onOpen(self) -> None:
        case, segment = self._selected(), self.choices.cohortSegment.strip() or None
        with slicer.util.WaitCursor():
            self.session.setCase(self.session.logic.loadCohortCase(case, segment))

    def _onExclude(self) -> None:
        case = self._selected()
        if case.exclude_reason:
            cohort.exclude_case(self.choices.cohort, case.case_id, "", row=case.row)
        elif reason := dialogs.askText("Why is it excluded? The study report counts each reason."):
            cohort.exclude_case(self.choices.cohort, case.case_id, reason, row=case.row)


def _rows(cases: "tuple[cohort.Case, ...]") -> list[list[str]]:
    genes = [gene for gene in cohort.DEFAULT_GENES if any(gene in case.columns for case in cases)]
    words = STATUSES | {"": ""}
    rows = [["Case", *genes, "Excluded"]]
    for case in cases:
        cells = [case.columns.get(gene, "") for gene in genes]
        rows.append([case.title, *(words.get(cell, cell) for cell in cells), case.exclude_reason])
    return rows
