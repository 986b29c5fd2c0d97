"""How well the model did on held-out cases."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from mcmo.report.parts import BLUE, GREY, ORANGE, Cell, Part, Table, interval
from mcmo.report.section import Result, Section
from mcmo.study import Evaluation
from mcmo.validation import METRIC_NAMES, Validation


class Performance(Section):
    title = "Performance"
    place = 0

    def verdict(self, result: Result) -> Iterator[str]:
        evaluation, validation = result.evaluation, result.evaluation.validation
        model = "combined clinical and image model" if self.options.clinical else "model"
        finding = "beats chance" if validation.beats_chance else "is not shown to beat chance"
        if validation.beats_chance and evaluation.confounders:
            finding += f", but perhaps only by recognising the {' or '.join(evaluation.confounders)}"
        where = "external validation" if self.study.tested_model else "cross-validation"
        yield (
            f"The {model} for {result.outcome} {finding}: AUC {evaluation.auc} in {where} on "
            f"{validation.cases} cases, {validation.mutants} of them mutant."
        )
        test = evaluation.test
        if test:
            finding = "beats chance" if test.beats_chance else "not shown to beat chance"
            yield f"On the test set of {test.cases} cases the AUC is {test.metrics['auc']}: {finding}."

    def parts(self) -> Iterator[Part]:
        body = []
        for result in self.results:
            body.append(_row(result.outcome, result.evaluation.validation))
            if result.evaluation.test:
                body.append(_row(f"{result.outcome}, test set", result.evaluation.test))
        header = ["Measure (95% interval)", "Cases (mutant)", *METRIC_NAMES.values(), "Beats chance"]
        caption = (
            "Held-out cases only. The two similarity scores reward confidence even when it is misplaced, so "
            "read them with sensitivity, specificity and the Brier score (lower is better)."
        )
        yield Table("performance", "Performance", header, body, caption, sideways=True, in_terminal=True)
        for result in self.results:
            caption = "The mean over the folds, with a pointwise 95% band."
            yield result.panel("roc", "ROC curve", caption, partial(_roc, result.evaluation))


def _row(name: str, validation: Validation) -> list[Cell | str]:
    cases = Cell(
        f"{validation.cases} ({validation.mutants})", {"": validation.cases, " mutant": validation.mutants}
    )
    measures = [interval(validation.metrics[key], ".3f" if key == "brier" else ".2f") for key in METRIC_NAMES]
    return [name, cases, *measures, "yes" if validation.beats_chance else "not shown"]


def _roc(evaluation: Evaluation, axes: Any) -> None:
    axes.plot([0, 1], [0, 1], color=GREY, linewidth=0.8, linestyle=":")
    roc = evaluation.validation.roc
    axes.fill_between(roc.false_positive_rate, roc.low, roc.high, color=BLUE, alpha=0.15, linewidth=0)
    for name, result, colour in (("AUC", evaluation.validation, BLUE), ("Test set", evaluation.test, ORANGE)):
        if result:
            label = f"{name} {result.metrics['auc']}"
            axes.plot(
                [0, *result.roc.false_positive_rate], [0, *result.roc.sensitivity], color=colour, label=label
            )
    axes.set(xlabel="1 - specificity", ylabel="Sensitivity", xlim=(0, 1), ylim=(0, 1.01))
    axes.legend(loc="lower right")
