"""The case report and the export of a result."""

from typing import TYPE_CHECKING

import qt

from MCMORadiogenomicsLib.dependencies import Need, ensure
from MCMORadiogenomicsLib.panels import dialogs
from MCMORadiogenomicsLib.panels.controls import column, row, setToolTip
from MCMORadiogenomicsLib.panels.status import Status
from MCMORadiogenomicsLib.session import Session

if TYPE_CHECKING:
    from mcmo.model import CaseResult


class Sharing:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._result: CaseResult | None = None
        self._folder = ""
        self._status = status = Status(session)
        self._caseId = qt.QLineEdit()
        self._caseId.placeholderText = "Study id, not a name"
        setToolTip(self._caseId, "The only identifier in the report and the exported files.")
        self._caseId.connect("textEdited(QString)", session.changed)
        self._open = status.button(
            "Open report", "Show this result as a page that prints well.", self._onOpen
        )
        self._export = status.button(
            "Export result...",
            "Save the report, its JSON and the segment. Unlike a saved scene, they hold no patient identity.",
            self._onExport,
        )
        self.widget = column(row(self._caseId, self._open.widget, self._export.widget), status.widget)

    def show(self, result: "CaseResult | None", *, stale: bool) -> None:
        if result is not self._result:
            self._result, self._caseId.text = result, ""  # the last id may be another patient's
            self._status.report()
        self.widget.visible = result is not None
        whyNot = "This result is out of date. Predict again first." if stale else ""
        self._open.disableBecause(whyNot)
        self._export.disableBecause(whyNot or ("" if self._caseId.text.strip() else "Type a study id first."))

    def _onOpen(self) -> None:
        assert self._result is not None
        caseId = self._caseId.text.strip() or "Current case"
        report, *_ = self._session.logic.exportResult(self._result, caseId, self._session.scratchFolder())
        dialogs.openPage(report)

    def _onExport(self) -> None:
        ensure(Need.STUDY)
        from MCMORadiogenomicsLib.export import exportPaths  # it needs what was just installed

        assert self._result is not None
        if not (folder := dialogs.pickFolder("Export the result into", self._folder)):
            return
        self._folder = folder
        present = [path.name for path in exportPaths(self._caseId.text, folder) if path.exists()]
        if not present or dialogs.confirm(f"That folder already has {', '.join(present)}. Replace?"):
            paths = self._session.logic.exportResult(self._result, self._caseId.text, folder)
            self._status.report(f"Saved {', '.join(path.name for path in paths)} in {folder}.")
