"""Drawing that several sections share."""

from typing import Any

from mcmo.report.parts import BLUE, GREEN, GREY, ORANGE, PURPLE
from mcmo.study import SIZE, Evaluation
from mcmo.validation import Interval, Predictions, Roc

_RIVAL_CURVES = {
    "image": ("Image", GREEN, "-."),
    "clinical": ("Clinical", ORANGE, "--"),
    SIZE: ("Size", PURPLE, ":"),
}


def roc_axes(axes: Any) -> Any:
    axes.plot([0, 1], [0, 1], color=GREY, linewidth=0.8, linestyle=":")
    axes.set(xlabel="1 - specificity", ylabel="Sensitivity", xlim=(0, 1), ylim=(0, 1.01))
    return axes


def draw_roc(axes: Any, roc: Roc, label: str, colour: str, line: str, band: bool = False) -> None:
    if band:
        axes.fill_between(roc.false_positive_rate, roc.low, roc.high, color=colour, alpha=0.15, linewidth=0)
    axes.plot([0, *roc.false_positive_rate], [0, *roc.sensitivity], color=colour, linestyle=line, label=label)


def main_models(evaluation: Evaluation) -> list[tuple[str, str, str, Predictions, Interval]]:
    """The name, colour, line, predictions and AUC of the model, and of the rivals drawn beside it."""
    validation = evaluation.validation
    own = "Combined" if "clinical" in evaluation.rivals else "Model"
    models = [(own, BLUE, "-", Predictions(validation.scores, validation.probabilities), evaluation.auc)]
    for name, style in _RIVAL_CURVES.items():
        rival = evaluation.rivals.get(name)
        if rival and rival.probabilities is not None:
            models.append(
                (*style, Predictions(rival.scores, rival.probabilities), rival.comparison.metrics["auc"])
            )
    return models
