"""The rows of a cohort list: add the current case, and reopen, replace or exclude another."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import slicer

from mcmo.cohort import DEFAULT_GENES
from MCMORadiogenomicsLib.dependencies import Need, isInstalled
from MCMORadiogenomicsLib.panels import dialogs
from MCMORadiogenomicsLib.panels.controls import Notice, Table, column, label, row, setText
from MCMORadiogenomicsLib.panels.demonstration import demonstrationFolder
from MCMORadiogenomicsLib.panels.newCase import STATUSES, NewCaseForm
from MCMORadiogenomicsLib.panels.status import Status
from MCMORadiogenomicsLib.paths import FileCache, isFolder
from MCMORadiogenomicsLib.session import Session

if TYPE_CHECKING:
    from mcmo.cohort import Case


def _readEntries(path: str) -> "tuple[Case, ...]":
    from mcmo.cohort import read_entries  # it needs pandas

    return read_entries(path)


class CaseList:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._lists = FileCache(_readEntries)
        self._cases: tuple[Case, ...] = ()
        self._status = status = Status(session)
        self._count, self._problem = label(), Notice()
        self._table = Table(6, selectable=True)
        self._table.widget.connect("itemSelectionChanged()", session.changed)
        self._open = status.button("Open", "Show this case's CT and outline in the views.", self._onOpen)
        self._replace = status.button(
            "Replace...", "Put the current CT and segment in this row.", self._onReplace
        )
        self._exclude = status.button(
            "Exclude", "Leave this case out with a reason, or take it back in.", self._onExclude
        )
        self._rowButtons = row(self._open.widget, self._replace.widget, self._exclude.widget)

        self._form = NewCaseForm(session)
        self._add = status.button(
            "Add the current case", "Save a crop of the CT, the segment and a row.", self._onAdd
        )
        self._adding = column(self._form.widget, self._add.widget)
        self.widget = column(
            self._problem.widget,
            self._count,
            self._table.widget,
            self._rowButtons,
            self._adding,
            status.widget,
        )
        session.onChange(self._show)

    @property
    def isEmpty(self) -> bool:
        return self._isList() and not self._cases

    def clearForm(self) -> None:
        self._form.clear()

    def _isList(self) -> bool:
        cohort = self._session.choices.cohort
        return bool(cohort) and not isFolder(cohort) and isInstalled(Need.STUDY)

    def _selected(self) -> "Case | None":
        index = self._table.selectedRow()
        return None if index is None else self._cases[index]

    def _show(self) -> None:
        session = self._session
        cases = self._lists.get(session.choices.cohort if self._isList() else "") or ()
        if cases is not self._cases:
            self._cases = cases
            self._table.show(_rows(cases))
            self._form.askAsIn(cases)
        self.widget.visible = self._isList()
        self._problem.show(self._lists.problem)
        excluded = sum(bool(case.exclude_reason) for case in cases)
        count = f"Cases in the list: {len(cases)}." + (f" Excluded: {excluded}." if excluded else "")
        setText(self._count, "" if self._lists.problem else count)
        self._rowButtons.visible = bool(cases)
        self._adding.visible = not self._lists.problem

        selected = self._selected()
        noRow = "" if selected else "Select a row first."
        locked = session.whyBusy()
        if Path(session.choices.cohort).is_relative_to(demonstrationFolder()):
            locked = "This is the demonstration's synthetic cohort. Press New list to start your own."
        self._open.disableBecause(noRow)
        self._replace.disableBecause(locked or noRow or session.whyNoCase())
        self._exclude.disableBecause(session.whyBusy() or noRow)
        self._exclude.widget.text = "Include" if selected and selected.exclude_reason else "Exclude..."
        self._add.disableBecause(
            locked or session.whyNoCase() or ("" if self._form.caseId else "Type an id first.")
        )

    def _save(self, caseId: str, columns: dict[str, str], **replacing: Any) -> None:
        session = self._session
        with slicer.util.WaitCursor():
            tumour = session.volume, session.segmentation, session.segmentId
            session.logic.addToCohort(*tumour, session.choices.cohort, caseId, columns, **replacing)
        self.clearForm()
        self._status.report(f"Saved {caseId}.")

    def _onAdd(self) -> None:
        self._save(self._form.caseId, self._form.mutations() | self._form.details())

    def _onReplace(self) -> None:
        case, volume = self._selected(), self._session.volume
        assert case is not None
        assert volume is not None
        known = {gene: value for gene, value in self._form.mutations().items() if value}
        changes = "".join(f" {gene} becomes {STATUSES[value].lower()}." for gene, value in known.items())
        if dialogs.confirm(
            f"Replace the CT and outline of {case.title} with those of {volume.GetName()}?{changes}"
        ):
            self._save(case.case_id, known, replace=True, row=case.row)

    def _onOpen(self) -> None:
        case, session = self._selected(), self._session
        assert case is not None
        segment = case.segment or session.choices.cohortSegment.strip() or None
        with slicer.util.WaitCursor():
            volume, segmentation = session.logic.loadCohortCase(case.title, case.image, case.mask, segment)
        session.setVolume(volume)
        session.setSegmentation(segmentation)

    def _onExclude(self) -> None:
        from mcmo.cohort import exclude_case  # it needs pandas

        case = self._selected()
        assert case is not None
        cohort = self._session.choices.cohort
        if case.exclude_reason:
            exclude_case(cohort, case.case_id, "", row=case.row)
        elif reason := dialogs.askText("Why is it excluded? The study report counts each reason."):
            exclude_case(cohort, case.case_id, reason, row=case.row)


def _rows(cases: "tuple[Case, ...]") -> list[list[str]]:
    genes = [gene for gene in DEFAULT_GENES if any(gene in case.columns for case in cases)]
    rows = [["Case", *genes, "Excluded"]]
    for case in cases:
        cells = (case.columns.get(gene, "") for gene in genes)
        rows.append(
            [case.title, *(STATUSES.get(cell, cell) if cell else "" for cell in cells), case.exclude_reason]
        )
    return rows
