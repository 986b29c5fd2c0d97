"""The scan's contrast phase and, for a model of several, the patient's CT in each of the others."""

from functools import partial
from typing import Any

import qt

from ...controls import ChangingForm, Form, Panel, column, comboBox, setItems
from ...scene.segments import nameOf, nodesOfKind
from ...session import Session


class PhaseForm(Panel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        form, self._others = Form(session, "Predict"), ChangingForm(session)
        tip = "The phase of the CT under Case. The features cannot tell one phase from another."
        form.choice("Scan's phase", "scanPhase", tip, self._phases)
        self.widget = self.showWhile(self._needed, column(form, self._others))

    def phase(self) -> str | None:
        chosen = self.choices.scanPhase
        return chosen if chosen and chosen in self._phases() else None

    def otherScans(self) -> dict[str, Any]:
        """By phase, with None where no CT is chosen yet."""
        if len(self._needed()) < 2 or self.phase() is None:
            return {}
        return {phase: self.session.phaseVolume(phase) for phase in self._needed() if phase != self.phase()}

    def whyIncomplete(self) -> str:
        if len(self._needed()) > 1 and self.phase() is None:
            return "This model needs a CT of each phase. Say first which phase the CT under Case is."
        missing = " and ".join(phase for phase, node in self.otherScans().items() if node is None)
        return (
            f"This model also needs the patient's {missing} CT. Load it, and choose it here."
            if missing
            else ""
        )

    def redraw(self) -> None:
        scans = self.otherScans()
        boxes = self._others.rows({f"{phase} CT": phase for phase in scans}, self._box)
        nodes = [node for node in nodesOfKind("vtkMRMLScalarVolumeNode") if node is not self.session.volume]
        items = {"": "Choose a CT"} | {node.GetID(): nameOf(node) for node in nodes}
        for box, node in zip(boxes, scans.values(), strict=True):
            setItems(box, items, node.GetID() if node else "")

    def _box(self, phase: str) -> qt.QComboBox:
        return comboBox(partial(self.session.setPhaseVolume, phase))

    def _needed(self) -> tuple[str, ...]:
        return self.session.model.phases if self.session.model else ()

    def _phases(self) -> dict[str, str]:
        if len(self._needed()) == 1:
            (phase,) = self._needed()
            return {"": "Not stated", phase: f"{phase}, as in training", "another phase": "Another phase"}
        return {"": "Choose"} | {phase: phase for phase in self._needed()}
