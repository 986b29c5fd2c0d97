"""Predictions as text."""

from collections.abc import Iterable, Mapping

from mcmo.cli.output import print_table
from mcmo.model import wording
from mcmo.model.model import Model
from mcmo.model.predicted import PredictedCase
from mcmo.model.prediction import Prediction


def print_case(model: Model, predictions: Mapping[str, Prediction]) -> None:
    print(model.describe())
    for gene, prediction in predictions.items():
        validation = model.genes[gene].validation
        probability, call = wording.probability_phrase(prediction), wording.call_phrase(prediction)
        print(f"\n{gene}: probability {probability}. {call}.")
        lines = [
            *prediction.reasons,
            wording.predictive_value_sentence(prediction, validation),
            f"Validation: {wording.validation_sentence(validation)}" if validation.beats_chance else "",
            f"Score {prediction.score:.3f}. {wording.contour_sentence(prediction)}",
        ]
        for line in filter(None, lines):
            print(f"  {line}")
    print(f"\n{wording.RESEARCH_ONLY}")


def print_cases(model: Model, cases: Iterable[PredictedCase]) -> None:
    print(model.describe(), end="\n\n")
    rows = [["Case", "Gene", "Probability", "Score", "Call", "Reasons"]]
    rows += [
        [
            case.title,
            gene,
            wording.probability_phrase(p),
            f"{p.score:.3f}",
            wording.call_phrase(p),
            " ".join(p.reasons),
        ]
        for case in cases
        for gene, p in case.predictions.items()
    ]
    print_table(rows)
    print(f"\n{wording.RESEARCH_ONLY}")
