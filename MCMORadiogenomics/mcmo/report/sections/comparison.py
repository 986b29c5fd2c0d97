"""The model against others on the same cases."""

from collections.abc import Iterator
from typing import Any

from mcmo.learning import classifier_title
from mcmo.report.parts import Cell, Part, Table, interval, number, p_value
from mcmo.report.section import Result, Section
from mcmo.study import CLINICAL_RIVALS, Rivals
from mcmo.validation import METRIC_NAMES, Interval

_TITLES = {
    "clinical": "Clinical variables alone",
    "image": "Image alone (MCMO)",
    "imia": "IMIA in place of SMO",
    "weighted": "Weighted fusion in place of ER",
    "volume": "Tumour volume alone",
    "forest": "Random forest",
}
_PAPER_METRICS = ("auc", "accuracy", "sensitivity", "specificity", "sim_sensitivity", "sim_specificity")


class Comparison(Section):
    title = "Comparison with other models"
    place = 20

    def verdict(self, result: Result) -> Iterator[str]:
        rivals = dict(result.evaluation.rivals)
        if "clinical" in rivals:
            clinical, image = (rivals.pop(name).comparison for name in CLINICAL_RIVALS)
            finding = {"better": "adds to", "worse": "does worse than", "unclear": "is not shown to add to"}
            yield (
                f"The clinical variables alone give an AUC of {clinical.metrics['auc']}, and the image alone "
                f"{image.metrics['auc']}. Imaging {finding[clinical.outcome]} the clinical variables: it "
                f"changes their AUC by {clinical.advantage['auc']:+.3f}."
            )
        by_outcome: dict[str, list[str]] = {"better": [], "worse": [], "unclear": []}
        for name, rival in rivals.items():
            by_outcome[rival.comparison.outcome].append(rival_title(name))
        unclear = by_outcome.pop("unclear")
        for outcome, names in by_outcome.items():
            if names:
                yield f"MCMO is {outcome} than: {'; '.join(names)}."
        if unclear:
            yield f"The data cannot tell MCMO from {len(unclear)} of the {len(rivals)} other models."

    def parts(self) -> Iterator[Part]:
        for result in self.results:
            rivals = result.evaluation.finding(Rivals)
            if rivals:
                yield self._leads(result, rivals)
                yield self._training(result, rivals)

    def methods(self) -> str:
        if not any(result.evaluation.rivals for result in self.results):
            return ""
        return "Other models were fitted on the same folds and compared by paired per-case differences."

    @property
    def _own(self) -> str:
        return "Clinical and image combined" if self.options.clinical else "MCMO"

    def _leads(self, result: Result, rivals: Rivals) -> Table:
        body: list[list[Any]] = [[self._own, interval(result.evaluation.auc), "", "", ""]]
        for name, rival in rivals.models.items():
            found = rival.comparison
            ours = "combined" if name in CLINICAL_RIVALS else "MCMO"
            finding = "cannot tell" if found.outcome == "unclear" else f"{ours} is {found.outcome}"
            figures = interval(found.metrics["auc"]), interval(found.advantage["auc"], "+.3f")
            body.append([rival_title(name), *figures, finding, p_value(found.unpaired_p)])
        header = ["Model", "AUC", "Lead over it", "Finding", "Unpaired t-test p (optimistic)"]
        caption = (
            "All on the same folds. The lead is the paired difference in AUC, with no correction for the "
            "number of comparisons. The t-test of Chen et al. takes the rounds to be independent, so it "
            "finds differences too readily."
        )
        if self.options.clinical:
            caption += " The first two rivals stand against the combined model; the rest, the image."
        return Table(result.key("comparison"), result.outcome, header, body, caption, in_terminal=True)

    def _training(self, result: Result, rivals: Rivals) -> Table:
        body = [[self._own, *_pairs(rivals.training, result.evaluation.metrics)]]
        for name, rival in rivals.models.items():
            body.append([rival_title(name), *_pairs(rival.training, rival.comparison.metrics)])
        header = ["Model", *(METRIC_NAMES[metric] for metric in (*_PAPER_METRICS, "brier"))]
        caption = "Training / held out; the Brier score is held out. Training figures are no evidence."
        return Table(
            result.key("training"), f"Training and validation: {result.outcome}", header, body, caption
        )


def rival_title(name: str) -> str:
    return _TITLES.get(name) or classifier_title(name)


def _pairs(training: dict[str, float], held_out: dict[str, Interval]) -> Iterator[Any]:
    for metric in _PAPER_METRICS:
        own, held = training[metric], held_out[metric].mean
        yield Cell(f"{number(own)} / {number(held)}", {" training": own, " held out": held})
    yield number(held_out["brier"].mean, ".3f")
