"""The renal measures, and the parts of the tumour that they count."""

from collections.abc import Hashable

import slicer

from mcmo.features import describe_feature

from ...controls import Panel, Table, column, label, row, section, setText
from ...dependencies import Need, ensure
from ...scene import outputs
from ...scene.segments import segmentNames
from ...session import Session

_STALE = "Out of date: the segment or the CT has changed since these measures. Measure again."


class MeasureSection(Panel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._measured: Hashable = None
        self._drawn: Hashable = None
        tip = "The tumour's size, attenuation, contents, edge and growth. It needs no model."
        measure = self.button("Measure", tip, self._onMeasure, session.whyNoCase)
        tip = "Draw the fluid, fatty, calcified and exophytic parts and the rim, as another segmentation."
        parts = self.button("Show parts", tip, self._onParts, session.whyNoCase)
        self._table, self._notes = Table(widestFirst=40), label()
        self._result = self.showWhile(lambda: self._measured, column(self._table, self._notes))
        stale = self.notice(lambda: _STALE if self._isStale() else "")
        self.widget = section(
            "Measure", row(measure, parts), self.status, stale, self._result, collapsed=False
        )

    def forgetPatient(self) -> None:
        self._measured = self._drawn = None
        self.status.report()

    def redraw(self) -> None:
        self._result.enabled = not self._isStale()
        if self._drawn and self._drawn != self.session.caseFingerprint():
            self._drawn = None
            self.status.report()
            outputs.markOutOfDate(outputs.PARTS)

    def _isStale(self) -> bool:
        return self._measured is not None and self._measured != self.session.caseFingerprint()

    def _onMeasure(self) -> None:
        session, self._measured = self.session, None
        ensure(Need.PREDICT)
        state = session.caseFingerprint()
        with slicer.util.WaitCursor():
            measures = session.logic.measure(*session.tumour, **session.extent())
        rows = []
        for name, value in measures.items():
            feature = describe_feature(name)
            assert feature is not None
            rows.append([feature.title, feature.show(value)])
        self._table.show([session.tumourTitle(), "Value"], *rows)
        setText(self._notes, " ".join(measures.notes))
        self._measured = state

    def _onParts(self) -> None:
        session = self.session
        ensure(Need.PREDICT)
        with slicer.util.WaitCursor():
            node = session.logic.showParts(*session.tumour, **session.extent())
        self._drawn = session.caseFingerprint()
        self.status.report(f"Shown on the slices: {', '.join(segmentNames(node).values()).lower()}.")
