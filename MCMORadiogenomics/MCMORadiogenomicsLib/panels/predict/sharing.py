"""The case report and the export of a result."""

from collections.abc import Callable
from typing import Any

import qt

from ...controls import Panel, column, dialogs, row, setToolTip
from ...dependencies import Need, ensure
from ...session import Session
from .prediction import PredictionView


class Sharing(Panel):
    def __init__(self, session: Session, view: PredictionView, isStale: Callable[[], bool]) -> None:
        super().__init__(session)
        self._view, self._isStale = view, isStale
        self._result: Any = None
        self._folder = ""
        self._caseId = qt.QLineEdit()
        self._caseId.placeholderText = "Study id, not a name"
        setToolTip(self._caseId, "The only identifier in the report and the exported files.")
        self._caseId.connect("textEdited(QString)", session.changed)
        tip = "Show this result as a page that prints well."
        report = self.button("Open report", tip, self._onOpen, self._whyStale)
        tip = "Save the report, its JSON and the segment. Unlike a saved scene, they name no patient."
        export = self.button("Export result...", tip, self._onExport, self._whyStale, self._whyUnnamed)
        self.widget = column(row(self._caseId, report, export), self.status)

    def redraw(self) -> None:
        if self._view.result is not self._result:
            self._result, self._caseId.text = self._view.result, ""  # the last id may be another patient's
            self.status.report()
        self.widget.visible = self._result is not None

    def _whyStale(self) -> str:
        return "This result is out of date. Predict again first." if self._isStale() else ""

    def _whyUnnamed(self) -> str:
        return "" if self._caseId.text.strip() else "Type a study id first."

    def _onOpen(self) -> None:
        caseId = self._caseId.text.strip() or "Current case"
        report, *_ = self.session.logic.exportResult(self._result, caseId, self.session.scratchFolder())
        dialogs.openPage(report)

    def _onExport(self) -> None:
        ensure(Need.STUDY)
        from ...export import exportPaths  # it needs what was just installed

        folder = dialogs.pickFolder("Export the result into", self._folder)
        if not folder:
            return
        self._folder = folder
        present = [path.name for path in exportPaths(self._caseId.text, folder) if path.exists()]
        if not present or dialogs.confirm(f"That folder already has {', '.join(present)}. Replace?"):
            paths = self.session.logic.exportResult(self._result, self._caseId.text, folder)
            self.status.report(f"Saved {', '.join(path.name for path in paths)} in {folder}.")
