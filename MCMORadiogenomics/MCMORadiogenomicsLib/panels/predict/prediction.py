"""One case's predictions, in the engine's words."""

from typing import TYPE_CHECKING

import qt

from mcmo import report
from mcmo.learning import classifier_title
from mcmo.model import GeneModel, Prediction

from ...controls import Notice, Part, Table, column, label, section, setText
from .probabilityBar import probabilityBar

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
        self._cards = column(*map(_card, result.predictions.values(), result.model.genes.values()))
        self._holder.layout().addWidget(self._cards)
        self._modelNotes.show(" ".join(result.model.notes))
        notes = [note for note in result.notes if note not in result.model.notes]
        setText(self._notes, " ".join([*notes, report.RESEARCH_ONLY]))

        classifiers = list(next(iter(result.predictions.values())).votes)
        columns, contours = [["", "Fused score", *map(classifier_title, classifiers)]], []
        for outcome, prediction in result.predictions.items():
            scores = [prediction.score, *map(prediction.votes.get, classifiers)]
            columns.append([outcome, *(f"{score:.3f}" for score in scores)])
            if prediction.contour_scores:
                contours.append(f"{outcome}: {report.contour_sentence(prediction)}")
        self._votes.show(*zip(*columns, strict=True))
        setText(self._contours, "\n".join(contours))


def _card(prediction: Prediction, gene: GeneModel) -> qt.QWidget:
    """The call, then why. A probability that gives no call comes last, and in grey."""
    isCalled = prediction.call != "indeterminate"
    bar = probabilityBar(prediction.probability, prediction.base_rate, trusted=isCalled)
    probability = [label(report.probability_sentence(prediction)), bar]
    why = [*prediction.reasons, report.predictive_value_sentence(prediction, gene.validation)]
    if gene.validation.beats_chance:  # otherwise the first reason has just said so
        why.append(f"Validation: {report.validation_sentence(gene)}")
    reasons = label(" ".join(filter(None, why)))
    body = column(*probability, reasons) if isCalled else column(reasons, *probability)
    body.layout().setContentsMargins(12, 0, 0, 0)
    card = column(label(report.headline(prediction), bold=True), body)
    for part in (card, body):
        part.layout().setSpacing(1)
    return card
