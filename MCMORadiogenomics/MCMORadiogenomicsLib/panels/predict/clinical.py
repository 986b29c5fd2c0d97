"""The clinical values that a model asks for."""

import qt

from mcmo.model import Variable

from ...controls import ChangingForm, Panel, comboBox, setItems
from ...session import Session

_UNKNOWN = "unknown"


class ClinicalForm(Panel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._form = ChangingForm(session)
        self.widget = self._form.widget

    def values(self) -> dict[str, str]:
        return {name: self.choices.clinicalValues.get(name, "").strip() for name in self._asked()}

    def whyIncomplete(self) -> str:
        missing = ", ".join(name for name, value in self.values().items() if not value)
        return f"This model also needs: {missing}. The value {_UNKNOWN} is allowed." if missing else ""

    def redraw(self) -> None:
        controls = self._form.rows(self._asked(), self._input)
        for variable, control in zip(self._asked().values(), controls, strict=True):
            value = self.values()[variable.name]
            if variable.categories:
                others = {"other": "Another"} if variable.accepts_others else {}
                categories = {category: category for category in variable.categories}
                setItems(control, {"": "Choose", **others, **categories, _UNKNOWN: "Unknown"}, value)
            elif control.text.strip() != value:
                control.text = value

    def _asked(self) -> dict[str, Variable]:
        return (
            {variable.name: variable for variable in self.session.model.clinical}
            if self.session.model
            else {}
        )

    def _input(self, variable: Variable) -> qt.QWidget:
        def store(value: str) -> None:
            self.session.choose(clinicalValues=self.choices.clinicalValues | {variable.name: value})

        if variable.categories:
            return comboBox(store)
        edit = qt.QLineEdit()
        edit.placeholderText = f"A number, or {_UNKNOWN}"
        edit.connect("textEdited(QString)", store)
        return edit
