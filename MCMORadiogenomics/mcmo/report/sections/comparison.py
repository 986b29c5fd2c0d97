"""The model against the tumour's size, clinical variables and other models, on the same cases."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from mcmo.learning import classifier_title
from mcmo.report.curves import draw_roc, main_models, roc_axes
from mcmo.report.parts import Cell, Part, Table, interval, number, p_value
from mcmo.report.section import Result, Section
from mcmo.study import CLINICAL_RIVALS, SIZE, Evaluation, Rivals
from mcmo.validation import METRIC_NAMES, Interval, roc_curve

_TITLES = {
    "clinical": "Clinical variables alone",
    "imia": "Search on plain objectives (IMIA)",
    "weighted": "Fusion by a weighted mean",
    SIZE: "Tumour size alone",
    "forest": "Random forest",
    "mcmo": "MCMO",
}
_ADDS = {"better": "adds to", "worse": "does worse than", "unclear": "is not shown to add to"}


class Comparisons(Section):
    title = "Comparison with size and other models"
    place = 20

    def verdict(self, result: Result) -> Iterator[str]:
        yield from _against_size(result)
        yield from _against_clinical(result)
        others = {
            name: rival
            for name, rival in result.evaluation.rivals.items()
            if name not in (*CLINICAL_RIVALS, SIZE)
        }
        by_outcome: dict[str, list[str]] = {"better": [], "worse": [], "unclear": []}
        for name, rival in others.items():
            by_outcome[rival.comparison.outcome].append(self._title(name))
        unclear = by_outcome.pop("unclear")
        for outcome, names in by_outcome.items():
            if names:
                yield f"The image model is {outcome} than: {'; '.join(names)}."
        if unclear:
            yield (
                f"The data cannot tell the image model from {len(unclear)} of the {len(others)} other models."
            )

    def parts(self) -> Iterator[Part]:
        caption = (
            "Over cross-validation, the mean of the folds' curves. The band is a pointwise 95% interval."
        )
        for result in self.with_tests:
            yield result.panel("roc", "ROC curves", caption, partial(_rocs, result.evaluation))
        for result, rivals in self.found(Rivals):
            yield self._leads(result, rivals)
        for result, rivals in self.found(Rivals):
            if rivals.training:
                yield self._training(result, rivals)

    def methods(self) -> str:
        names = {name for _, rivals in self.found(Rivals) for name in rivals.models}
        passages = []
        if SIZE in names:
            passages.append("The baseline was logistic regression on the cube root of the tumour's size.")
        if names:
            passages.append(
                "Models were scored on the same patients and compared by their paired difference in AUC, "
                "with DeLong's variance and no correction for the number of comparisons."
            )
        return " ".join(passages)

    def _title(self, name: str) -> str:
        learner = "lasso" if self.study.recipe.is_lasso else "MCMO"
        own = {
            "image": f"Image alone ({learner})",
            "": "Clinical and image combined" if self.options.clinical else f"This model ({learner})",
        }
        return own.get(name) or _TITLES.get(name) or classifier_title(name)

    def _leads(self, result: Result, rivals: Rivals) -> Table:
        papers_test = self.study.recipe.preset == "paper" and not result.is_test
        header = ["Model", "AUC", "Lead over it", "Paired p", "Finding", "Unpaired t-test p"]
        body: list[list[Any]] = [[self._title(""), interval(result.evaluation.auc), "", "", "", ""]]
        for name, rival in rivals.models.items():
            found = rival.comparison
            finding = {"better": "ahead of it", "worse": "behind it", "unclear": "cannot tell"}[found.outcome]
            figures = (
                interval(found.metrics["auc"]),
                interval(found.advantage["auc"], "+.3f"),
                p_value(found.p_value),
            )
            body.append([self._title(name), *figures, finding, p_value(found.unpaired_p)])
        caption = "The lead is the paired difference in AUC."
        if self.options.clinical:
            caption += (
                " Over the first two rivals it is the combined model's, and over the rest the image model's."
            )
        if papers_test:
            caption += (
                " The t-test is that of Chen et al. It takes the rounds as independent, so it is optimistic."
            )
        else:
            header, body = header[:-1], [row[:-1] for row in body]
        return Table(result.key("comparison"), result.title, header, body, caption, in_terminal=len(body) > 2)

    def _training(self, result: Result, rivals: Rivals) -> Table:
        shown = ["auc", "accuracy", "sensitivity", "specificity"]
        if self.study.recipe.preset == "paper":
            shown += ["sim_sensitivity", "sim_specificity"]
        body = [[self._title(""), *_pairs(shown, rivals.training, result.evaluation.metrics)]]
        for name, rival in rivals.models.items():
            if rival.training:
                body.append([self._title(name), *_pairs(shown, rival.training, rival.comparison.metrics)])
        header = ["Model", *(METRIC_NAMES[metric] for metric in (*shown, "brier"))]
        caption = (
            "On training / held-out cases. A wide gap means overfitting, and training figures are no "
            "evidence."
        )
        return Table(
            result.key("training"), f"Training and validation: {result.title}", header, body, caption
        )


def _against_size(result: Result) -> Iterator[str]:
    for one in filter(None, (result, result.test)):
        size = one.evaluation.rivals.get(SIZE)
        if size is None:
            continue
        outcome, alone = size.comparison.outcome, size.comparison.metrics["auc"]
        finding = _ADDS["unclear" if outcome == "better" and not one.evaluation.adds_to_size else outcome]
        if one is result:
            yield f"The image {finding} tumour size, which alone gives {alone}."
        else:
            yield f"On the test set it {finding} size, which gives {alone}."


def _against_clinical(result: Result) -> Iterator[str]:
    for one in filter(None, (result, result.test)):
        rival = one.evaluation.rivals.get("clinical")
        if rival is None:
            continue
        found = rival.comparison
        finding = _ADDS[
            "unclear" if found.outcome == "better" and one.evaluation.confounders else found.outcome
        ]
        change = f"{found.advantage['auc']:+.3f}"
        if one is result:
            yield (
                f"Imaging {finding} the clinical variables: it changes their AUC of "
                f"{found.metrics['auc'].mean:.2f} by {change}."
            )
        else:
            yield f"On the test set it {finding} them, with a change of {change}."


def _pairs(shown: list[str], training: dict[str, float], held_out: dict[str, Interval]) -> Iterator[Any]:
    for metric in shown:
        own, held = training[metric], held_out[metric].mean
        yield Cell(f"{number(own)} / {number(held)}", {" training": own, " held out": held})
    yield number(held_out["brier"].mean, ".3f")


def _rocs(evaluation: Evaluation, axes: Any) -> None:
    roc_axes(axes)
    for place, (name, colour, line, predictions, auc) in enumerate(main_models(evaluation)):
        roc = roc_curve(evaluation.validation.folds, predictions.scores)
        draw_roc(axes, roc, f"{name} {auc.mean:.2f}", colour, line, band=place == 0)
    axes.legend(loc="lower right", title="AUC", title_fontsize=7.5)
