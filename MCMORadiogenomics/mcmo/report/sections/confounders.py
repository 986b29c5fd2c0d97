"""Whether something other than the tumour could explain the result."""

from collections.abc import Iterator

from mcmo.base import listed, option
from mcmo.report.parts import Part, Table, interval, p_phrase, p_value
from mcmo.report.section import Result, Section
from mcmo.study import Confounders
from mcmo.validation import CHANCE, ColumnCheck


class Confounding(Section):
    title = "Confounding"
    place = 15

    def verdict(self, result: Result) -> Iterator[str]:
        for one in filter(None, (result, result.test)):
            found = one.evaluation.finding(Confounders)
            if found:
                yield from _findings(one, found, "The" if one is result else "In the test set, the")

    def parts(self) -> Iterator[Part]:
        body = []
        for result, found in self.found(Confounders):
            for name, check in found.checks.items():
                figures = interval(check.alone), p_value(check.p_value), interval(check.within)
                body.append(
                    (result.title, name, *figures, "yes" if name in result.evaluation.confounders else "no")
                )
        body.sort(key=lambda row: row[-1] == "no")
        header = [
            "Outcome",
            "Column",
            "AUC alone",
            "p",
            "Model within it",
            "Confounds",
        ]
        caption = (
            "The p-value is for the column's link with the outcome. It confounds if it predicts the outcome "
            "and, among like cases, the model is not shown to."
        )
        yield Table("sites", "Could another column explain the result?", header, body, caption, most_shown=12)
        yield self._site_effects()

    def _site_effects(self) -> Table:
        header = [
            "Column",
            "Levels",
            "Features that differ",
            "Features tested",
            "Non-shape features that differ",
            "Non-shape features tested",
        ]
        body = [
            (name, one.levels, one.differing, one.tested, one.non_shape_differing, one.non_shape_tested)
            for name, one in self.cohort.site_effects.items()
        ]
        caption = "Kruskal-Wallis tests before any harmonisation, at a false discovery rate of 5%."
        return Table("site-effects", "Features by site and scanner", header, body, caption)

    def methods(self) -> str:
        names = list(dict.fromkeys(name for _, found in self.found(Confounders) for name in found.checks))
        if not names:
            return ""
        return (
            f"Possible confounders ({listed(names, 12)}) were each tested against the outcome, and the AUC "
            "was taken again within their levels."
        )


def _findings(result: Result, found: Confounders, opening: str) -> Iterator[str]:
    confounders = result.evaluation.confounders
    for name, check in found.checks.items():
        if name in confounders:
            yield f"{opening} {name} {_link(check)}. {_doubt(name, check)}"
        elif check.alone.low > CHANCE and check.within.low > CHANCE:
            yield (
                f"{opening} {name} {_link(check)}, but within it the model still holds, with an AUC of "
                f"{check.within}."
            )
    if confounders and result.evaluation.validation.beats_chance:
        withheld = "" if result.is_test else " The model's calls are withheld."
        yield f"Do not report this as a finding about the tumour.{withheld}"
    declarable = [name for name in found.declarable if any(name in text for text in confounders)]
    if declarable and not result.is_test:
        yield (
            f"If {' or '.join(declarable)} describes the patient or the tumour, and not the scan, naming it "
            f"in {option('by')} or {option('clinical')} declares it such."
        )
    if found.telltale_features:
        yield (
            f"Alone, {listed(found.telltale_features)} nearly gives the label. Check that it was measured on "
            "the image, and does not come from the outcome."
        )


def _link(check: ColumnCheck) -> str:
    if check.alone.low > CHANCE:
        return f"alone predicts the label, with an AUC of {check.alone}"
    return (
        f"goes with the label ({p_phrase(check.p_value)})"
        if check.p_value < 0.05
        else "predicted the label in training"
    )


def _doubt(name: str, check: ColumnCheck) -> str:
    cause = f"Within it the model is not shown to beat chance (AUC {check.within})"
    if not check.within.known:
        cause = "None of its values has enough of both classes"
    return f"{cause}, so the label may depend on the {name} alone."
