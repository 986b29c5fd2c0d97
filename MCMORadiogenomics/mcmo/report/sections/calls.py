"""Whether the calls and probabilities can be acted on."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from mcmo.report.parts import BLUE, GREY, ORANGE, Part, Table
from mcmo.report.section import Section
from mcmo.validation import Validation, calibration_bins, confusion, decision_curve


class Calls(Section):
    title = "Calls and probabilities"
    place = 30

    def parts(self) -> Iterator[Part]:
        body = [[result.outcome, *_confusion(result.evaluation.validation)] for result in self.results]
        header = ["Outcome", "True positive", "False negative", "False positive", "True negative"]
        caption = (
            "Cases, as a mean over the rounds. Each counts by its score, here and in every other figure. In "
            "brackets are those that prediction would call indeterminate for being unlike the training cases."
        )
        yield Table("confusion", "Confusion matrix", header, body, caption)
        for result in self.results:
            draw = partial(_calibration, result.evaluation.validation)
            yield result.panel(
                "calibration", "Calibration", "Equal bins of held-out cases, with 95% intervals.", draw
            )
        for result in self.results:
            draw = partial(_decision, result.evaluation.validation)
            yield result.panel(
                "decision", "Decision curve", "The model helps where it lies above both other lines.", draw
            )


def _confusion(validation: Validation) -> list[int]:
    return list(vars(confusion(validation.folds.labels, validation.scores)).values())


def _calibration(validation: Validation, axes: Any) -> None:
    axes.plot([0, 1], [0, 1], color=GREY, linewidth=0.8, linestyle=":")
    for predicted, seen in calibration_bins(validation.folds.labels, validation.probabilities):
        reach = [[seen.mean - seen.low], [seen.high - seen.mean]]
        axes.errorbar(
            predicted, seen.mean, reach, color=BLUE, marker="o", markersize=4, linewidth=1, clip_on=False
        )
    axes.set(xlabel="Predicted probability", ylabel="Share that was mutant", xlim=(0, 1), ylim=(0, 1.01))


def _decision(validation: Validation, axes: Any) -> None:
    curve = decision_curve(validation.folds.labels, validation.probabilities)
    axes.plot(curve.risks, curve.model, color=BLUE, label="Act on the model", zorder=3)
    axes.plot(curve.risks, curve.everyone, color=ORANGE, linestyle="--", label="Act on everyone")
    axes.axhline(0, color=GREY, linewidth=1, label="Act on no one")
    top = validation.base_rate
    axes.set(
        xlabel="Probability at which to act",
        ylabel="Net benefit",
        xlim=(0, 0.9),
        ylim=(-0.2 * top, 1.35 * top),
    )
    axes.legend(loc="upper right")
