"""Whether the calls and probabilities can be acted on."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from mcmo.report.curves import main_models
from mcmo.report.parts import BLUE, GREY, Part, Table, interval
from mcmo.report.section import Section, shortened
from mcmo.study import Calls, Evaluation
from mcmo.validation import calibration_bins, confusion, decision_curve


class CallsAndProbabilities(Section):
    title = "Calls and probabilities"
    place = 30

    def parts(self) -> Iterator[Part]:
        yield self._confusion()
        body = [
            (result.title, interval(calls.slope), interval(calls.intercept))
            for result, calls in self.found(Calls)
        ]
        caption = (
            "A slope under 1 means probabilities that are too extreme. An intercept above 0 means that they "
            "are too low on the whole. No slope is defined if all patients have one probability, or the "
            "classes do not overlap."
        )
        yield Table(
            "calibration", "Calibration in new patients", ["Outcome", "Slope", "Intercept"], body, caption
        )
        caption = "Equal groups of held-out cases. On the diagonal, probabilities can be taken at face value."
        for result in self.with_tests:
            yield result.panel(
                "calibration", "Calibration", caption, partial(_calibration, result.evaluation)
            )
        caption = "A model is of use where it lies above acting on everyone and on no one."
        for result in self.with_tests:
            yield result.panel("decision", "Decision curves", caption, partial(_decision, result.evaluation))

    def methods(self) -> str:
        text = "Clinical use was assessed by decision curves."
        if self.found(Calls):
            text += (
                " In the test patients, the calibration slope came from a logistic regression of the "
                "outcome on the logit of the probability, and the intercept from one with that slope held "
                "at 1."
            )
        return text

    def _confusion(self) -> Table:
        body = []
        for result in self.with_tests:
            validation = result.evaluation.validation
            cells = vars(confusion(validation.folds.labels, validation.scores)).values()
            body.append([result.title, *cells, round(validation.unlike.sum() / validation.folds.rounds)])
        header = [
            "Outcome",
            "True positive",
            "False negative",
            "False positive",
            "True negative",
            "Unlike training",
        ]
        several = any(
            summary.cases > summary.patients for summary in (r.evaluation.summary for r in self.with_tests)
        )
        caption = (
            f"{'Tumours' if several else 'Patients'}, each called by its score. For cross-validation they "
            "are the mean over the rounds, rounded. The last column counts those among them whose call "
            "prediction would withhold for being unlike the training cases."
        )
        return Table("confusion", "Confusion matrix", header, body, caption)


def _calibration(evaluation: Evaluation, axes: Any) -> None:
    validation = evaluation.validation
    axes.plot([0, 1], [0, 1], color=GREY, linewidth=0.8, linestyle=":")
    for predicted, seen in calibration_bins(validation.folds.labels, validation.probabilities):
        reach = [[seen.mean - seen.low], [seen.high - seen.mean]]
        axes.errorbar(
            predicted, seen.mean, reach, color=BLUE, marker="o", markersize=4, linewidth=1, clip_on=False
        )
    share = f"Share that was {shortened(evaluation.classes.positive, 24)}"
    axes.set(xlabel="Predicted probability", ylabel=share, xlim=(0, 1), ylim=(0, 1.01))


def _decision(evaluation: Evaluation, axes: Any) -> None:
    validation = evaluation.validation
    for name, colour, line, predictions, _ in main_models(evaluation):
        curve = decision_curve(validation.folds.labels, predictions.probabilities)
        axes.plot(curve.risks, curve.model, color=colour, linestyle=line, label=name, zorder=3)
    axes.plot(curve.risks, curve.everyone, color=GREY, linewidth=1, label="Everyone")
    axes.axhline(0, color="black", linewidth=0.8, label="No one")
    top = validation.base_rate
    axes.set(
        xlabel="Probability at which to act",
        ylabel="Net benefit",
        xlim=(0, 0.9),
        ylim=(-0.2 * top, 1.45 * top),
    )
    axes.legend(loc="upper right", ncols=2, columnspacing=1)
