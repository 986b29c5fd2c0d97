"""The parts of the model that a paper can print: a lasso's formula, and odds ratios."""

import math
from collections.abc import Iterator

from mcmo.learning import Formula, OddsRatio
from mcmo.report.parts import Part, Table, interval, number
from mcmo.report.section import Result, Section
from mcmo.study import Equation
from mcmo.validation import Interval

_DIGITS = ".8g"


class PrintedModel(Section):
    title = "The model"
    place = 55

    def parts(self) -> Iterator[Part]:
        for result, equation in self.found(Equation):
            if equation.formula:
                yield from self._formula(result, equation.formula)
            for name, ratios in equation.odds_ratios.items():
                yield _odds_ratios(result, name, ratios)

    def _formula(self, result: Result, formula: Formula) -> Iterator[Part]:
        terms = [
            f"{'-' if term.coefficient < 0 else '+'} {abs(term.coefficient):{_DIGITS}} * {term.feature}"
            for term in formula.terms
        ]
        yield (
            f"Radiomics score for {result.outcome} = {' '.join([format(formula.intercept, _DIGITS), *terms])}"
        )
        use = (
            "This is the image score that joins the clinical variables."
            if self.options.clinical
            else "Above 0.5 screens positive."
        )
        harmonised = ", after harmonisation" if self.options.harmonize else ""
        body = [["Intercept", number(formula.intercept, _DIGITS), "", "", ""]]
        for term in formula.terms:
            spread = number(term.deviation, ".4g"), number(term.odds_ratio), number(term.if_missing, _DIGITS)
            body.append([term.feature, number(term.coefficient, _DIGITS), *spread])
        header = ["Term", "Coefficient", "Standard deviation", "Odds ratio per deviation", "If missing"]
        caption = (
            f"Features are in their own units{harmonised}. The model's score is 1 / (1 + exp(-radiomics "
            f"score)). {use} The lasso selects and shrinks these odds ratios, so they have no honest "
            "interval."
        )
        yield Table(result.key("formula"), f"Formula: {result.outcome}", header, body, caption)


def _odds_ratios(result: Result, model: str, ratios: tuple[OddsRatio, ...]) -> Table:
    body = []
    for ratio in ratios:
        plain = Interval(ratio.unpenalised, ratio.low, ratio.high)
        spec = ".3f" if abs(math.log(ratio.value)) < 0.1 else ".2f"
        body.append((ratio.variable, ratio.contrast, number(ratio.value, spec), interval(plain, spec)))
    header = ["Variable", "Contrast", "Odds ratio in the model", "Unpenalised odds ratio"]
    caption = (
        "The model's own ratios are shrunk toward 1. The unpenalised ones are a plain logistic "
        "regression's, where each patient has one row and there are five events a term."
    )
    return Table(
        result.key(f"{model}-odds-ratios"), f"The {model} model: {result.outcome}", header, body, caption
    )
