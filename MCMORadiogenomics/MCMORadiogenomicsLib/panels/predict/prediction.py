"""One case's predictions, in the engine's words."""

from typing import TYPE_CHECKING

import qt

from mcmo import report
from mcmo.learning import CLASSIFIER_NAMES

from ...controls import Notice, Part, Table, column, label, section, setText

if TYPE_CHECKING:
    from mcmo.model import CaseResult


class PredictionView(Part):
    def __init__(self) -> None:
        self.result: CaseResult | None = None
        self._title, self._modelNotes, self._cards, self._notes = label(), Notice(), column(), label()
        self._votes, self._contours = Table(mostColumns=4), label()
        self._holder = column(self._cards)
        details = section("Details", self._votes, self._contours)
        self.widget = column(self._title, self._modelNotes, self._holder, self._notes, details)
        self.clear()

    def clear(self) -> None:
        self.result, self.widget.visible = None, False

    def show(self, result: "CaseResult", title: str) -> None:
        self.result, self._title.text, self.widget.visible = result, title, True
        self._cards.visible = False
        self._cards.deleteLater()
        self._cards = column(*(_card(gene, result) for gene in result.predictions))
        self._holder.layout().addWidget(self._cards)
        self._modelNotes.show(" ".join(result.model.notes))
        notes = [note for note in result.notes if note not in result.model.notes]
        self._notes.text = " ".join([*notes, report.RESEARCH_ONLY])

        columns, contours = [["", "Fused score", *CLASSIFIER_NAMES.values()]], []
        for gene, prediction in result.predictions.items():
            scores = [prediction.score, *map(prediction.votes.get, CLASSIFIER_NAMES)]
            columns.append([gene, *(f"{score:.3f}" for score in scores)])
            if prediction.contour_scores:
                contours.append(f"{gene}: {report.contour_sentence(prediction)}")
        self._votes.show(*zip(*columns, strict=True))
        setText(self._contours, "\n".join(contours))


def _card(gene: str, result: "CaseResult") -> qt.QWidget:
    prediction, validation = result.predictions[gene], result.model.genes[gene].validation
    why = (*prediction.reasons, report.predictive_value_sentence(prediction, validation))
    lines = [label(" ".join([f"{report.call_phrase(prediction)}.", *why]).strip())]
    if validation.beats_chance:  # otherwise the first reason has just said so
        lines.append(label(f"Validation: {report.validation_sentence(validation)}"))
    for line in lines:
        line.indent = 12
    card = column(label(f"{gene}: probability {report.probability_phrase(prediction)}", bold=True), *lines)
    card.layout().setSpacing(1)
    return card
