"""Those parts of the saved model that can be printed."""

from dataclasses import dataclass
from typing import Any, ClassVar, Self

from mcmo.base import Stored, json_numbers
from mcmo.learning import Formula, OddsRatio, formula_of
from mcmo.study.held_out import HeldOut


@dataclass(frozen=True)
class Equation(Stored):
    kind: ClassVar[str] = "equation"
    formula: Formula | None
    """The lasso preset's."""
    odds_ratios: dict[str, tuple[OddsRatio, ...]]
    """Of the clinical and of the combined model."""

    @classmethod
    def of(cls, held_out: HeldOut) -> Self | None:
        predictor = held_out.predictor
        if held_out.is_test or predictor is None:
            return None
        odds_ratios = {}
        if predictor.clinical and predictor.combination:
            odds_ratios["clinical"] = predictor.clinical.odds_ratios
            odds_ratios["combined"] = predictor.combination.model.odds_ratios
        formula = formula_of(predictor, held_out.cases.feature_names)
        return cls(formula, odds_ratios) if formula or odds_ratios else None

    def to_json(self) -> dict[str, Any]:
        result: dict[str, Any] = {}
        if self.formula:
            terms = [
                json_numbers(vars(term) | {"odds_ratio": term.odds_ratio}) for term in self.formula.terms
            ]
            result["formula"] = {"intercept": self.formula.intercept, "terms": terms}
        for name, ratios in self.odds_ratios.items():
            result.setdefault("odds_ratios", {})[name] = [json_numbers(vars(ratio)) for ratio in ratios]
        return result
