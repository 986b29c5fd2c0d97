"""What the user says about a case that joins the cohort."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import qt

from mcmo.cohort import DEFAULT_GENES, PATIENT_ID, PHASE, READER
from MCMORadiogenomicsLib.panels.controls import column, comboBox, label, row, setItems
from MCMORadiogenomicsLib.panels.form import Form
from MCMORadiogenomicsLib.session import Session

if TYPE_CHECKING:
    from mcmo.cohort import Case

STATUSES = {"": "Unknown", "1": "Mutant", "0": "Wild type"}

_DETAILS = {
    PATIENT_ID: ("Patient id", "Rows of one patient are never split between training and testing."),
    PHASE: ("Phase", "The contrast phase of this scan, spelled as in the other rows."),
    READER: ("Reader", "Who drew this outline, spelled as in the other rows."),
}


class NewCaseForm:
    def __init__(self, session: Session) -> None:
        self._form = form = Form(session)
        self._caseId = form.addRow("New case", qt.QLineEdit(), "Label files are joined by this id.")
        self._caseId.placeholderText = "Study id, not a name"
        self._caseId.connect("textEdited(QString)", session.changed)
        self._details = {
            name: form.addRow(title, qt.QLineEdit(), tip) for name, (title, tip) in _DETAILS.items()
        }
        self._asked: list[str] = []
        self._genes = {gene: comboBox() for gene in DEFAULT_GENES}
        form.addRow("Mutations", row(*(column(label(gene), box) for gene, box in self._genes.items())))
        self.widget = form.widget
        self.askAsIn(())
        self.clear()

    @property
    def caseId(self) -> str:
        return str(self._caseId.text).strip()

    def mutations(self) -> dict[str, str]:
        return {gene: list(STATUSES)[box.currentIndex] for gene, box in self._genes.items()}

    def details(self) -> dict[str, str]:
        return {name: self._details[name].text.strip() for name in self._asked}

    def askAsIn(self, cases: "Sequence[Case]") -> None:
        """A detail is asked for only if the list has its column."""
        self._asked = [name for name in _DETAILS if any(case.columns.get(name) for case in cases)]
        for name, edit in self._details.items():
            self._form.showRow(edit, name in self._asked)

    def clear(self) -> None:
        for edit in (self._caseId, *self._details.values()):
            edit.text = ""
        for box in self._genes.values():
            setItems(box, STATUSES, "")
