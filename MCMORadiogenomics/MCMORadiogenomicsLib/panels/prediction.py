"""One case's predictions, in the engine's words."""

from typing import TYPE_CHECKING

from mcmo.learning import CLASSIFIER_NAMES
from mcmo.report import (
    RESEARCH_ONLY,
    call_phrase,
    contour_sentence,
    predictive_value_sentence,
    probability_phrase,
    validation_sentence,
)
from MCMORadiogenomicsLib.panels.controls import Notice, Table, column, label, section, setText

if TYPE_CHECKING:
    from mcmo.model import CaseResult


class GeneCard:
    def __init__(self) -> None:
        self._headline, self._call, self._validation = label(bold=True), label(), label()
        self._call.indent = self._validation.indent = 12
        self.widget = column(self._headline, self._call, self._validation)
        self.widget.layout().setSpacing(1)

    def show(self, gene: str, result: "CaseResult") -> None:
        prediction, validation = result.predictions[gene], result.model.genes[gene].validation
        self._headline.text = f"{gene}: probability {probability_phrase(prediction)}"
        why = (*prediction.reasons, predictive_value_sentence(prediction, validation))
        self._call.text = " ".join([f"{call_phrase(prediction)}.", *why]).strip()
        # Otherwise the first reason has just said so.
        setText(
            self._validation,
            f"Validation: {validation_sentence(validation)}" * validation.beats_chance,
        )


class PredictionView:
    def __init__(self) -> None:
        self._cards: list[GeneCard] = []
        self._demonstration = Notice()
        self._genes = column()
        self._notes = label()
        self._votes = Table(mostColumns=4)
        self._contours = label()
        details = section("Details", self._votes.widget, self._contours, collapsed=True)
        self.widget = column(self._demonstration.widget, self._genes, self._notes, details)
        self.widget.visible = False

    def show(self, result: "CaseResult | None") -> None:
        self.widget.visible = result is not None
        if result is None:
            return
        genes, predictions = list(result.predictions), result.predictions.values()
        while len(self._cards) < len(genes):
            self._cards.append(GeneCard())
            self._genes.layout().addWidget(self._cards[-1].widget)
        for index, card in enumerate(self._cards):
            card.widget.visible = index < len(genes)
            if index < len(genes):
                card.show(genes[index], result)
        self._demonstration.show(" ".join(result.model.notes))
        notes = [note for note in result.notes if note not in result.model.notes]
        self._notes.text = " ".join([*notes, RESEARCH_ONLY])
        rows = [["", *genes], ["Fused score", *(f"{p.score:.3f}" for p in predictions)]]
        rows += [
            [name, *(f"{p.votes[key]:.3f}" for p in predictions)] for key, name in CLASSIFIER_NAMES.items()
        ]
        self._votes.show(rows)
        sentences = {gene: contour_sentence(p) for gene, p in result.predictions.items()}
        setText(self._contours, "\n".join(f"{gene}: {text}" for gene, text in sentences.items() if text))
