"""The chosen model's held-out results and plots."""

import re

import mcmo
from mcmo.report import metric_rows

from ...controls import Panel, Table, column, row, section
from ...scene import outputs
from ...session import Session
from .study import StudyControls
from .thresholds import OtherThresholds


class ValidationSection(Panel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._model: mcmo.Model | None = None
        self._table = Table(mostColumns=4)
        roc = self.button("Show ROC curve", "Plot the held-out ROC curve.", self._showRoc)
        pareto = self.button("Show Pareto set", "Plot the solutions and the chosen ones.", self._showPareto)
        self.showWhile(self._isSearched, pareto)
        parts = (self._table, row(roc, pareto), self.status, OtherThresholds(session), StudyControls(session))
        self.widget = section(
            "Validation",
            self.text(self._summary),
            self.notice(lambda: " ".join(self._model.notes) if self._model else ""),
            self.showWhile(lambda: self._model, column(*parts)),
        )

    def open(self) -> None:
        self.widget.collapsed = False
        self._showRoc()

    def redraw(self) -> None:
        if self.session.model is not self._model:
            self._model = self.session.model
            rows = metric_rows(self._model) if self._model else []
            self._table.show(*(list(map(_narrow, cells)) for cells in rows))

    def _summary(self) -> str:
        if self._model is None:
            return "Choose a model under Predict, or train one, to see how well it did."
        return f"{self._model.name}: results on cases held out from training."

    def _isSearched(self) -> bool:
        model = self.session.model
        return model is not None and all(gene.ensemble.is_searched for gene in model.genes.values())

    def _showRoc(self) -> None:
        if self.session.model:
            if self._isSearched():
                outputs.plotPareto(self.session.model)
            outputs.showChart(outputs.plotRoc(self.session.model))

    def _showPareto(self) -> None:
        if self._model:
            outputs.showChart(outputs.plotPareto(self._model))


def _narrow(cell: str) -> str:
    """On two lines, with the interval under its value, so that three genes fit the side panel."""
    cell = re.sub(r" \((\S+) to (\S+)\)", "\n\\1\N{EN DASH}\\2", cell)
    return cell.replace(" (", "\n(").replace(" predictive", "\npredictive")
