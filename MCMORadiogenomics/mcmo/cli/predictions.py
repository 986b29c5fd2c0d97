"""Predictions as text."""

from collections.abc import Iterable, Mapping

from mcmo.cli.output import print_table
from mcmo.model import Model, PredictedCase, Prediction
from mcmo.report import (
    RESEARCH_ONLY,
    call_phrase,
    contour_sentence,
    predictive_value_sentence,
    probability_phrase,
    validation_sentence,
)


def print_case(model: Model, predictions: Mapping[str, Prediction]) -> None:
    print(model.describe())
    for gene, prediction in predictions.items():
        validation = model.genes[gene].validation
        probability, call = probability_phrase(prediction), call_phrase(prediction)
        print(f"\n{gene}: probability {probability}. {call}.")
        lines = [
            *prediction.reasons,
            predictive_value_sentence(prediction, validation),
            f"Validation: {validation_sentence(validation)}" if validation.beats_chance else "",
            f"Score {prediction.score:.3f}. {contour_sentence(prediction)}",
        ]
        for line in filter(None, lines):
            print(f"  {line}")
    print(f"\n{RESEARCH_ONLY}")


def print_cases(model: Model, cases: Iterable[PredictedCase]) -> None:
    print(model.describe(), end="\n\n")
    rows = [["Case", "Gene", "Probability", "Score", "Call", "Reasons"]]
    rows += [
        [
            case.title,
            gene,
            probability_phrase(p),
            f"{p.score:.3f}",
            call_phrase(p),
            " ".join(p.reasons),
        ]
        for case in cases
        for gene, p in case.predictions.items()
    ]
    print_table(rows)
    print(f"\n{RESEARCH_ONLY}")
