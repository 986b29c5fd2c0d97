"""The sentences that the widget, the command line and the pages share."""

from collections.abc import Mapping

from mcmo.model import Prediction
from mcmo.validation import METRIC_NAMES, Validation

RESEARCH_ONLY = "For research only, not for diagnosis."


def percent(share: float) -> str:
    """A whole percentage that never rounds to a certainty."""
    if 0 < share < 0.005:
        return "under 1%"
    return "over 99%" if 0.995 <= share < 1 else f"{share:.0%}"


def probability_phrase(prediction: Prediction) -> str:
    return f"{percent(prediction.probability)} (base rate {percent(prediction.base_rate)})"


def call_phrase(prediction: Prediction) -> str:
    return "Indeterminate" if prediction.call == "indeterminate" else f"Screens {prediction.call}"


def predictive_value_sentence(prediction: Prediction, validation: Validation) -> str:
    """How often this call was right on held-out cases. Empty for an indeterminate call."""
    if prediction.call == "indeterminate":
        return ""
    positive = prediction.call == "positive"
    value = validation.metrics["ppv" if positive else "npv"]
    if not value.known:
        return f"Too few held-out cases screened {prediction.call} to say how often that call is right."
    truth = "mutant" if positive else "wild type"
    return f"Of held-out cases that screened {prediction.call}, {value:.0%} were {truth}."


def chance_phrase(validation: Validation) -> str:
    return "beats chance" if validation.beats_chance else "not shown to beat chance"


def validation_sentence(validation: Validation) -> str:
    return (
        f"AUC {validation.metrics['auc']} on {validation.cases} cases, {validation.mutants} mutant: "
        f"{chance_phrase(validation)}."
    )


def contour_sentence(prediction: Prediction) -> str:
    if not prediction.contour_scores:
        return ""
    scores = [prediction.score, *prediction.contour_scores.values()]
    return f"Changing the contour by one voxel gives scores of {min(scores):.2f} to {max(scores):.2f}."


def metric_rows(validations: Mapping[str, Validation]) -> list[list[str]]:
    """The validation table as text: a header, then a row per measure with a column per result."""
    results = validations.values()
    rows = [["Measure (95% interval)", *validations]]
    rows.append(["Cases (mutant)", *(f"{result.cases} ({result.mutants})" for result in results)])
    for metric, name in METRIC_NAMES.items():
        digits = ".3f" if metric == "brier" else ".2f"
        rows.append([name, *(format(result.metrics[metric], digits) for result in results)])
    rows.append(["Beats chance", *("yes" if result.beats_chance else "not shown" for result in results)])
    return rows
