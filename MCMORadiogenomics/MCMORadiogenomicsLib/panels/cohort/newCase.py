"""What the user says about a case that joins the cohort."""

from collections.abc import Sequence
from functools import partial

from mcmo import cohort
from mcmo.cohort import DEFAULT_GENES, PATIENT_ID, PHASE, READER

from ...controls import Form, Part, column, comboBox, label, row, setItems
from ...session import Session

STATUSES = {"": "Unknown", "1": "Mutant", "0": "Wild type"}

_DETAILS = {
    PATIENT_ID: ("Patient id", "Rows of one patient are never split between training and testing."),
    PHASE: ("Phase", "The contrast phase of this scan, spelled as in the other rows."),
    READER: ("Reader", "Who drew this outline, spelled as in the other rows."),
}


class NewCaseForm(Part):
    def __init__(self, session: Session) -> None:
        form = Form(session)
        self._caseId = form.entry("New case", "Label files are joined by this id.", "Study id, not a name")
        self._details = {name: form.entry(title, tip) for name, (title, tip) in _DETAILS.items()}
        self._asked: list[str] = []
        for name, edit in self._details.items():
            form.showWhile(partial(self._isAsked, name), edit)
        self._genes = {gene: comboBox() for gene in DEFAULT_GENES}
        form.addRow("Mutations", row(*(column(label(gene), box) for gene, box in self._genes.items())))
        self.widget = form.widget
        self.clear()

    @property
    def caseId(self) -> str:
        return str(self._caseId.text).strip()

    def whyUnnamed(self) -> str:
        return "" if self.caseId else "Type an id first."

    def mutations(self) -> dict[str, str]:
        return {gene: list(STATUSES)[box.currentIndex] for gene, box in self._genes.items()}

    def details(self) -> dict[str, str]:
        return {name: self._details[name].text.strip() for name in self._asked}

    def askAsIn(self, cases: "Sequence[cohort.Case]") -> None:
        """A detail is asked for only if the list has its column."""
        self._asked = [name for name in _DETAILS if any(case.columns.get(name) for case in cases)]

    def clear(self) -> None:
        for edit in (self._caseId, *self._details.values()):
            edit.text = ""
        for box in self._genes.values():
            setItems(box, STATUSES, "")

    def _isAsked(self, name: str) -> bool:
        return name in self._asked
