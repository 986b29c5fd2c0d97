"""The sentences that the widget, the command line and the pages share."""

from collections.abc import Iterable

from mcmo.base import with_option_names
from mcmo.model import GeneModel, Model, Prediction
from mcmo.validation import METRIC_NAMES, Validation

RESEARCH_ONLY = "For research only, not for diagnosis."


def percent(share: float) -> str:
    """A whole percentage that never rounds to a certainty."""
    if 0 < share < 0.005:
        return "under 1%"
    return "over 99%" if 0.995 <= share < 1 else f"{share:.0%}"


def in_words(note: str) -> str:
    """A note for a file, whose reader may use the shell, the library or the side panel."""
    return with_option_names(note, lambda keyword: f"the {keyword.replace('_', ' ')} option")


def headline(prediction: Prediction) -> str:
    """The call, in the outcome's own words."""
    if prediction.call == "indeterminate":
        return f"{prediction.outcome}: indeterminate"
    return f"{prediction.outcome}: screens {prediction.call} ({_called_class(prediction)})"


def call_phrase(prediction: Prediction) -> str:
    return "Indeterminate" if prediction.call == "indeterminate" else f"Screens {prediction.call}"


def probability_phrase(prediction: Prediction) -> str:
    return f"{percent(prediction.probability)} (base rate {percent(prediction.base_rate)})"


def probability_sentence(prediction: Prediction) -> str:
    event = "a mutation" if prediction.classes.is_gene else prediction.classes.positive
    return f"The probability of {event} is {probability_phrase(prediction)}."


def predictive_value_sentence(prediction: Prediction, validation: Validation) -> str:
    """How often this call was right on held-out cases. Empty for an indeterminate call."""
    if prediction.call == "indeterminate":
        return ""
    value = validation.metrics["ppv" if prediction.call == "positive" else "npv"]
    if not value.known:
        return f"Too few held-out cases screened {prediction.call} to say how often that call is right."
    return f"Of held-out cases that screened {prediction.call}, {value:.0%} were {_called_class(prediction)}."


def validation_sentence(gene: GeneModel) -> str:
    validation = gene.validation
    verdict = "beats chance" if gene.beats_chance else "not shown to beat chance"
    if validation.beats_chance and gene.confounders:
        verdict = f"perhaps only by recognising {' or '.join(gene.confounders)}"
    counts = f"{validation.cases} cases, {validation.mutants} {gene.classes.positive}"
    return f"AUC {validation.metrics['auc']} on {counts}: {verdict}."


def contour_sentence(prediction: Prediction) -> str:
    if not prediction.contour_scores:
        return ""
    scores = [prediction.score, *prediction.contour_scores.values()]
    return f"Nudging the outline by one voxel gives scores of {min(scores):.2f} to {max(scores):.2f}."


def metric_rows(model: Model) -> list[list[str]]:
    """The validation table as text: a header, then a row per measure with a column per result."""
    measures = dict(METRIC_NAMES)
    if model.options["recipe"]["preset"] != "paper":
        del measures["sim_sensitivity"], measures["sim_specificity"]
    positives = {gene.classes.positive for gene in model.genes.values()}
    cases = f"Cases ({positives.pop() if len(positives) == 1 else 'positive'})"
    columns = [["Measure (95% interval)", cases, *measures.values(), "Beats chance"]]
    for outcome, gene in model.genes.items():
        columns.append(_metric_column(outcome, gene.validation, measures, gene.beats_chance))
        if gene.test:
            shown = gene.beats_chance and gene.test.beats_chance and not gene.test_doubted
            columns.append(_metric_column(f"{outcome} (test set)", gene.test, measures, shown))
    return list(map(list, zip(*columns, strict=True)))


def _metric_column(title: str, result: Validation, measures: Iterable[str], beats_chance: bool) -> list[str]:
    figures = [format(result.metrics[name], ".3f" if name == "brier" else ".2f") for name in measures]
    return [title, f"{result.cases} ({result.mutants})", *figures, "yes" if beats_chance else "not shown"]


def _called_class(prediction: Prediction) -> str:
    return prediction.classes.positive if prediction.call == "positive" else prediction.classes.negative
