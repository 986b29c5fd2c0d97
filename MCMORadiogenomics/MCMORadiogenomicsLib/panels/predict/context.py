"""What a model asks about the patient beside the scan: the contrast phase, and clinical variables."""

import qt

from mcmo.model import Variable

from ...controls import Form, Panel, column, comboBox, setItems
from ...session import Session

_UNKNOWN = "unknown"


class ContextForm(Panel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._variables: tuple[Variable, ...] = ()
        self._inputs: dict[str, qt.QWidget] = {}
        phaseForm, self._variableForm = Form(session), Form(session)
        tip = "The features cannot tell one phase from another."
        phaseForm.choice("Scan's phase", "scanPhase", tip, self._phases)
        self.widget = self.showWhile(
            lambda: self._asked() or self._phases(), column(phaseForm, self._variableForm)
        )

    def clinical(self) -> dict[str, str]:
        given = self.choices.clinicalValues
        return {variable.name: given.get(variable.name, "").strip() for variable in self._asked()}

    def phase(self) -> str | None:
        chosen = self.choices.scanPhase
        return chosen if chosen and chosen in self._phases() else None

    def whyIncomplete(self) -> str:
        missing = ", ".join(name for name, value in self.clinical().items() if not value)
        return f"This model also needs: {missing}. The value {_UNKNOWN} is allowed." if missing else ""

    def redraw(self) -> None:
        if self._asked() != self._variables:
            self._rebuild()
        for variable in self._variables:
            control, value = self._inputs[variable.name], self.clinical()[variable.name]
            if variable.categories:
                others = {"other": "Another"} if variable.accepts_others else {}
                categories = {category: category for category in variable.categories}
                setItems(control, {"": "Choose", **others, **categories, _UNKNOWN: "Unknown"}, value)
            elif control.text.strip() != value:
                control.text = value

    def _asked(self) -> tuple[Variable, ...]:
        return self.session.model.clinical if self.session.model else ()

    def _phases(self) -> dict[str, str]:
        phase = self.session.model.phase if self.session.model else None
        if not phase:
            return {}
        return {"": "Not stated", phase: f"{phase}, as in training", "another phase": "Another phase"}

    def _rebuild(self) -> None:
        self._variableForm.widget.visible = False
        self._variableForm.widget.deleteLater()
        self._variables, self._variableForm = self._asked(), Form(self.session)
        self._inputs = {v.name: self._variableForm.addRow(v.name, self._input(v)) for v in self._variables}
        self.widget.layout().addWidget(self._variableForm.widget)

    def _input(self, variable: Variable) -> qt.QWidget:
        def store(value: str) -> None:
            self.session.choose(clinicalValues=self.choices.clinicalValues | {variable.name: value})

        if variable.categories:
            return comboBox(store)
        edit = qt.QLineEdit()
        edit.placeholderText = f"A number, or {_UNKNOWN}"
        edit.connect("textEdited(QString)", store)
        return edit
