"""What a model asks about the patient beside the scan: the contrast phase, and clinical variables."""

import qt

from mcmo.model import Variable
from MCMORadiogenomicsLib.panels.controls import column, comboBox, setItems
from MCMORadiogenomicsLib.panels.form import Form
from MCMORadiogenomicsLib.session import Session

_UNKNOWN = "unknown"
_OTHER_PHASE = "another phase"


class ContextForm:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._variables: tuple[Variable, ...] = ()
        self._inputs: dict[str, qt.QWidget] = {}
        self._variableForm = Form(session)
        phaseForm = Form(session)
        phaseForm.choice(
            "Scan's phase", "scanPhase", "The features cannot tell one phase from another.", self._phases
        )
        self.widget = column(phaseForm.widget, self._variableForm.widget)
        session.onChange(self._show)

    def clinical(self) -> dict[str, str]:
        given = self._session.choices.clinicalValues
        return {variable.name: given.get(variable.name, "").strip() for variable in self._asked()}

    def phase(self) -> str | None:
        chosen = self._session.choices.scanPhase
        return chosen if chosen and chosen in self._phases() else None

    def whyIncomplete(self) -> str:
        missing = [name for name, value in self.clinical().items() if not value]
        return (
            f"This model also needs: {', '.join(missing)}. The value {_UNKNOWN} is allowed."
            if missing
            else ""
        )

    def _asked(self) -> tuple[Variable, ...]:
        model = self._session.model
        return model.clinical if model else ()

    def _phases(self) -> dict[str, str]:
        model = self._session.model
        if model is None or not model.phase:
            return {}
        return {
            "": "Not stated",
            model.phase: f"{model.phase}, as in training",
            _OTHER_PHASE: "Another phase",
        }

    def _show(self) -> None:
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
        self.widget.visible = bool(self._variables or self._phases())

    def _rebuild(self) -> None:
        self._variableForm.widget.visible = False
        self._variableForm.widget.deleteLater()
        self._variables, self._variableForm = self._asked(), Form(self._session)
        self._inputs = {v.name: self._variableForm.addRow(v.name, self._input(v)) for v in self._variables}
        self.widget.layout().addWidget(self._variableForm.widget)

    def _input(self, variable: Variable) -> qt.QWidget:
        def store(value: str) -> None:
            self._session.choose(clinicalValues=self._session.choices.clinicalValues | {variable.name: value})

        if variable.categories:
            box = comboBox()
            box.connect("activated(int)", lambda index: store(box.itemData(index)))
            return box
        edit = qt.QLineEdit()
        edit.placeholderText = f"A number, or {_UNKNOWN}"
        edit.connect("textEdited(QString)", store)
        return edit
