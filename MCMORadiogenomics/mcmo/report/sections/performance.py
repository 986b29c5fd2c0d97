"""How well the model did on held-out cases: the report's first page."""

from collections.abc import Iterator
from itertools import cycle
from typing import Any

from mcmo.base import counted
from mcmo.report.curves import draw_roc, roc_axes
from mcmo.report.parts import BLUE, GREEN, ORANGE, PURPLE, Cell, Part, Picture, Table, interval, joined
from mcmo.report.section import Result, Section, shortened
from mcmo.study import Evaluation, Summary, Unlinked
from mcmo.validation import CHANCE, FEWEST_PER_CLASS, METRIC_NAMES

_MOST_CURVES = 4


class Performance(Section):
    title = "Performance"
    place = 0

    def verdict(self, result: Result) -> Iterator[str]:
        evaluation = result.evaluation
        model = "combined clinical and image model" if self.options.clinical else "model"
        finding = "beats chance" if evaluation.beats_chance else "is not shown to beat chance"
        if evaluation.validation.beats_chance and evaluation.confounders:
            finding += f", as it may only recognise the {' or the '.join(evaluation.confounders)}"
        where = "external validation" if result.is_test else "cross-validation"
        yield (
            f"The {model} for {result.outcome} {finding}: AUC {evaluation.auc} in {where} on "
            f"{_who(evaluation)}."
        )
        development = evaluation.summaries.get("development")
        if result.is_test:
            if development:
                yield f"In development its AUC was {development.metrics['auc']}."
            yield from _doubts_about_test(evaluation, development)
        elif evaluation.test_set:
            test = evaluation.test_set
            finding = "beats chance" if test.beats_chance else "not shown to beat chance"
            yield f"On the test set of {_who(test)}, the AUC is {test.auc}: {finding}."
            yield from _doubts_about_test(test, development)
        if self.study.recipe.is_fixed:
            sensitivity, specificity = evaluation.metrics["sensitivity"], evaluation.metrics["specificity"]
            yield (
                f"At the fixed cut-off, the held-out sensitivity is {sensitivity} and the specificity "
                f"{specificity}."
            )

    def parts(self) -> Iterator[Part]:
        shown = [
            key for key in METRIC_NAMES if self.study.recipe.preset == "paper" or not key.startswith("sim_")
        ]
        body = []
        for outcome, evaluation in self.study.items():
            summaries = evaluation.summaries
            for name, summary in summaries.items():
                body.append(
                    [f"{outcome}, {name}" if "test" in summaries else outcome, *_cells(summary, shown)]
                )
        genes = all(evaluation.classes.is_gene for evaluation in self.study.values())
        counts = "Patients (mutant)" if genes else "Patients (positive)"
        header = ["Measure (95% interval)", counts, *(METRIC_NAMES[key] for key in shown), "Beats chance"]
        caption = (
            "Held-out patients only. The AUC, or area under the ROC curve, is 0.5 for chance and 1 for a "
            "perfect ranking. The Brier score is the probabilities' mean squared error, so lower is better."
        )
        if "sim_sensitivity" in shown:
            caption += " The two similarity scores reward confidence even when it is misplaced."
        yield Table("performance", "", header, body, caption, sideways=True, in_terminal=True)
        caption = "Sensitivity against false alarms, for every cut-off. The dotted diagonal is chance."
        yield Picture("roc", "ROC curve", caption, self._overview, (6.8, 2.9))

    def _overview(self, figure: Any) -> None:
        axes = roc_axes(figure.add_axes((0.09, 0.16, 0.35, 0.81)))
        for result, colour in zip(self.results[:_MOST_CURVES], cycle((BLUE, ORANGE, GREEN, PURPLE))):
            for one, line in ((result, "-"), (result.test, "--")):
                if one:
                    label = f"{shortened(one.title, 28)}: AUC {one.evaluation.auc}"
                    band = len(self.results) == 1 and one is result
                    draw_roc(axes, one.evaluation.validation.roc, label, colour, line, band=band)
        axes.legend(loc="center left", bbox_to_anchor=(1.04, 0.5), fontsize=8.5)


def _who(evaluation: Evaluation) -> str:
    summary = evaluation.summary
    tumours = f" with {summary.cases} tumours" if summary.cases > summary.patients else ""
    return (
        f"{counted(summary.patients, 'patient')}{tumours}, {summary.positives} of them "
        f"{evaluation.classes.positive}"
    )


def _doubts_about_test(test: Evaluation, development: Summary | None) -> Iterator[str]:
    summary = test.summary
    if min(summary.positives, summary.patients - summary.positives) < FEWEST_PER_CLASS:
        yield f"Nothing can be claimed from fewer than {FEWEST_PER_CLASS} patients in a class."
    elif test.auc.low > CHANCE and not test.validation.beats_chance:
        yield "Its interval lies above 0.5, but the rank test does not confirm that in so few patients."
    if development and not development.beats_chance:
        cause = f", given the {joined(development.confounders)}" if development.confounders else ""
        yield (
            f"The model was not shown to beat chance in development{cause}, so the test result needs "
            "confirming, and its calls stay withheld."
        )
    unlinked = test.finding(Unlinked)
    if unlinked:
        yield (
            f"{counted(unlinked.linked, 'test case')} may be the same patient as a training case. Without "
            f"such cases, the test AUC is {unlinked.others.metrics['auc']}."
        )


def _cells(summary: Summary, shown: list[str]) -> list[Cell | str]:
    patients = Cell(
        f"{summary.patients} ({summary.positives})", {": all": summary.patients, "": summary.positives}
    )
    measures = [interval(summary.metrics[key], ".3f" if key == "brier" else ".2f") for key in shown]
    return [patients, *measures, "yes" if summary.beats_chance else "not shown"]
