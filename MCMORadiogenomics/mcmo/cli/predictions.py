"""Predictions as text."""

from collections.abc import Iterable, Mapping

from mcmo.cli.output import print_table
from mcmo.model import Model, PredictedCase, Prediction
from mcmo.report import (
    RESEARCH_ONLY,
    call_phrase,
    contour_sentence,
    headline,
    predictive_value_sentence,
    probability_phrase,
    probability_sentence,
    validation_sentence,
)


def print_case(model: Model, predictions: Mapping[str, Prediction]) -> None:
    print(model.describe())
    for outcome, prediction in predictions.items():
        gene = model.genes[outcome]
        print(f"\n{headline(prediction)}. {probability_sentence(prediction)}")
        lines = [
            *prediction.reasons,
            predictive_value_sentence(prediction, gene.validation),
            f"Validation: {validation_sentence(gene)}" if gene.validation.beats_chance else "",
            f"Score {prediction.score:.3f}. {contour_sentence(prediction)}",
        ]
        for line in filter(None, lines):
            print(f"  {line}")
    print(f"\n{RESEARCH_ONLY}")


def print_cases(model: Model, cases: Iterable[PredictedCase]) -> None:
    print(model.describe(), end="\n\n")
    only_genes = all(gene.classes.is_gene for gene in model.genes.values())
    rows = [["Case", "Gene" if only_genes else "Positive class", "Probability", "Score", "Call", "Reasons"]]
    for case in cases:
        for outcome, prediction in case.predictions.items():
            event = outcome if prediction.classes.is_gene else prediction.classes.positive
            figures = probability_phrase(prediction), f"{prediction.score:.3f}"
            rows.append([case.title, event, *figures, call_phrase(prediction), " ".join(prediction.reasons)])
    print_table(rows)
    print(f"\n{RESEARCH_ONLY}")
