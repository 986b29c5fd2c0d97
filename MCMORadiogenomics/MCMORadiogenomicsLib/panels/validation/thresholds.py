"""The chosen model at other thresholds, with no new search."""

from pathlib import Path
from typing import Any

import qt

from mcmo.model import BUILTIN_KIDNEY

from ...controls import Form, Panel, column, dialogs, label, section
from ...session import Session


class OtherThresholds(Panel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._model: Any = None
        self._adjusted: Any = None
        form = Form(session)
        self._boxes = (
            form.addRow("Sensitivity", self._box(), "Raise it, and lower the other, to miss fewer cases."),
            form.addRow("Specificity", self._box(), "Raise it, and lower the other, for fewer false alarms."),
        )
        self._preview = label()
        tip = "Save the model with these thresholds, and choose it."
        save = self.button("Save as a new model...", tip, self._onSave, self._whyUnchanged)
        self.widget = column(section("Other thresholds", form, self._preview, save), self.status)

    def redraw(self) -> None:
        model = self.session.model
        if model is None or (model is self._model and self._aims() == _thresholds(self._adjusted)):
            return
        if model is not self._model:
            self._model = model
            for box, value in zip(self._boxes, _thresholds(model), strict=True):
                box.setValue(value)
        self._adjusted = model if self._aims() == _thresholds(model) else model.with_thresholds(*self._aims())
        lines = ["These are aims, and need no new search. On held-out cases they give:"]
        for name, gene in self._adjusted.genes.items():
            sensitivity, specificity = (
                gene.validation.metrics[m].mean for m in ("sensitivity", "specificity")
            )
            lines.append(f"{name}: sensitivity {sensitivity:.2f}, specificity {specificity:.2f}")
        self._preview.text = "\n".join([*lines, "Tuning thresholds by these figures makes them optimistic."])

    def _box(self) -> qt.QDoubleSpinBox:
        box = qt.QDoubleSpinBox()
        box.setRange(0, 1)
        box.setSingleStep(0.05)
        box.connect("valueChanged(double)", self.session.changed)
        return box

    def _aims(self) -> tuple[float, float]:
        return self._boxes[0].value, self._boxes[1].value

    def _whyUnchanged(self) -> str:
        return "Change a threshold first." if self._adjusted is self._model else ""

    def _onSave(self) -> None:
        original, (sensitivity, specificity) = Path(self.choices.model), self._aims()
        if self.choices.model == BUILTIN_KIDNEY:
            original = Path.home() / "kidney.json"
        name = f"{original.stem}-sens{sensitivity * 100:.0f}-spec{specificity * 100:.0f}.json"
        if path := dialogs.pickOutput("Save the model", original.with_name(name)):
            self._adjusted.save(path)
            self.session.choose(model=str(path))
            self.status.report(f"Saved {path.name}, which Predict now uses.")


def _thresholds(model: Any) -> tuple[float, float]:
    return next(iter(model.genes.values())).ensemble.thresholds
