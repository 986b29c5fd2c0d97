"""Validation: how the chosen model did, its plots, and other thresholds for it."""

import re
from pathlib import Path

import qt

import mcmo
from mcmo.report import metric_rows
from mcmo.validation import Validation
from MCMORadiogenomicsLib.panels import dialogs
from MCMORadiogenomicsLib.panels.controls import Notice, Table, column, label, row, section
from MCMORadiogenomicsLib.panels.form import Form
from MCMORadiogenomicsLib.panels.status import Status
from MCMORadiogenomicsLib.scene import outputs
from MCMORadiogenomicsLib.session import Session

_NO_MODEL = "Choose a model under Predict, or train one, to see how well it did."


def _metricRows(model: "mcmo.Model") -> list[list[str]]:
    results: dict[str, Validation] = {}
    for name, gene in model.genes.items():
        results |= {name: gene.validation} | ({f"{name} (test set)": gene.test} if gene.test else {})
    return [list(map(_narrow, cells)) for cells in metric_rows(results)]


def _narrow(cell: str) -> str:
    """On two lines, with the interval under its value, so that three genes fit the side panel."""
    cell = re.sub(r" \((\S+) to (\S+)\)", "\n\\1\N{EN DASH}\\2", cell)
    return cell.replace(" (", "\n(").replace(" predictive", "\npredictive")


class ValidationPanel:
    def __init__(self, session: Session, study: qt.QWidget) -> None:
        self._session = session
        self._model: mcmo.Model | None = None
        self._status = status = Status(session)
        self._summary, self._demonstration, self._table = label(), Notice(), Table(mostColumns=4)
        plots = row(
            status.button("Show ROC curve", "Plot the held-out ROC curve.", self.showPlots).widget,
            status.button(
                "Show Pareto set", "Plot the solutions and the chosen ones.", self._showPareto
            ).widget,
        )
        self._sensitivity, self._specificity = self._thresholdBox(), self._thresholdBox()
        form = Form(session)
        form.addRow(
            "Sensitivity", self._sensitivity, "Raise it, and lower the other, to miss fewer mutations."
        )
        form.addRow(
            "Specificity", self._specificity, "Raise it, and lower the other, for fewer false alarms."
        )
        self._preview = label()
        self._save = status.button(
            "Save as a new model...",
            "Save the model with these thresholds, and choose it.",
            self._saveWithThresholds,
        )
        thresholds = section(
            "Other thresholds", form.widget, self._preview, self._save.widget, collapsed=True
        )
        self._details = column(self._table.widget, plots, thresholds, status.widget, study)
        self.widget = section(
            "Validation", self._summary, self._demonstration.widget, self._details, collapsed=True
        )
        self._summary.text = _NO_MODEL
        self._details.visible = False
        session.onChange(self._show)

    def showPlots(self) -> None:
        if model := self._session.model:
            outputs.plotPareto(model)
            outputs.showChart(outputs.plotRoc(model))

    def _showPareto(self) -> None:
        if model := self._session.model:
            outputs.showChart(outputs.plotPareto(model))

    def _thresholdBox(self) -> qt.QDoubleSpinBox:
        box = qt.QDoubleSpinBox()
        box.setRange(0, 1)
        box.setSingleStep(0.05)
        box.connect("valueChanged(double)", self._showPreview)
        return box

    def _show(self) -> None:
        model = self._session.model
        if model is self._model:
            return
        self._model = model
        self._details.visible = model is not None
        self._demonstration.show(" ".join(model.notes) if model else "")
        self._table.show(_metricRows(model) if model else [])
        if model is None:
            self._summary.text = _NO_MODEL
            return
        self._summary.text = f"{model.name}: results on cases held out from training."
        for box, value in zip((self._sensitivity, self._specificity), self._ownThresholds(), strict=True):
            box.blockSignals(True)
            box.setValue(value)
            box.blockSignals(False)
        self._showPreview()

    def _ownThresholds(self) -> tuple[float, float]:
        assert self._model is not None
        return next(iter(self._model.genes.values())).ensemble.thresholds

    def _adjusted(self) -> "mcmo.Model":
        assert self._model is not None
        return self._model.with_thresholds(self._sensitivity.value, self._specificity.value)

    def _showPreview(self) -> None:
        unchanged = (self._sensitivity.value, self._specificity.value) == self._ownThresholds()
        self._save.disableBecause("Change a threshold first." if unchanged else "")
        lines = ["These are aims, and need no new search. On held-out cases they give:"]
        for name, gene in (self._model if unchanged and self._model else self._adjusted()).genes.items():
            sensitivity, specificity = (
                gene.validation.metrics[m].mean for m in ("sensitivity", "specificity")
            )
            lines.append(f"{name}: sensitivity {sensitivity:.2f}, specificity {specificity:.2f}")
        lines.append("Tuning thresholds by these figures makes them optimistic.")
        self._preview.text = "\n".join(lines)

    def _saveWithThresholds(self) -> None:
        original = Path(self._session.choices.model)
        aims = f"sens{self._sensitivity.value * 100:.0f}-spec{self._specificity.value * 100:.0f}"
        if path := dialogs.pickOutput("Save the model", original.with_name(f"{original.stem}-{aims}.json")):
            self._adjusted().save(path)
            self._session.choose(model=str(path))
            self._status.report(f"Saved {path.name}, which Predict now uses.")
