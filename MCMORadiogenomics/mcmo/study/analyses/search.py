"""What the search chose: features, weights and the operating point."""

from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np

from mcmo.base import Bools, Floats, Ints, Stored
from mcmo.learning import ParetoSet
from mcmo.study.held_out import HeldOut
from mcmo.validation import adjusted, selection_stability, welch_p_values

_SELECTED = 0.5
"""A classifier that averages several feature sets has selected those that at least half of them hold."""
_PLOTTED = 6


@dataclass(frozen=True)
class Search(Stored):
    kind: ClassVar[str] = "search"
    classifiers: tuple[str, ...]
    pareto: ParetoSet
    chosen: Bools
    meets_thresholds: bool
    weights: Floats
    selected: Bools
    """Classifiers by features, in the fit on every training case."""
    frequency: Floats
    """Classifiers by features: the share of the folds that selected each."""
    stability: Floats
    p_values: Floats
    q_values: Floats
    plotted: Ints
    """The most selected features."""
    plotted_values: Floats

    @classmethod
    def of(cls, held_out: HeldOut) -> Self | None:
        cases, final = held_out.cases, held_out.predictor
        if final is None or held_out.is_test:
            return None
        per_fold = np.array([result.feature_usage >= _SELECTED for result in held_out.fold_results])
        selected, frequency = final.feature_usage >= _SELECTED, per_fold.mean(axis=0)
        p_values = welch_p_values(cases.values, cases.labels)
        plotted = _ranking(selected, frequency)[:_PLOTTED]
        return cls(
            classifiers=final.ensemble.classifiers,
            pareto=final.ensemble.pareto,
            chosen=final.ensemble.chosen,
            meets_thresholds=bool(final.ensemble.meets_thresholds),
            weights=final.ensemble.weights,
            selected=selected,
            frequency=frequency,
            stability=np.array([selection_stability(masks) for masks in per_fold.transpose(1, 0, 2)]),
            p_values=p_values,
            q_values=adjusted(p_values),
            plotted=plotted,
            plotted_values=cases.values[:, plotted],
        )

    def to_json(self) -> dict[str, Any]:
        return {}

    @property
    def ranking(self) -> Ints:
        """The features that any classifier selected, the most selected first."""
        return _ranking(self.selected, self.frequency)


def _ranking(selected: Bools, frequency: Floats) -> Ints:
    order = np.lexsort((-frequency.sum(axis=0), -selected.sum(axis=0)))
    return order[selected.sum(axis=0)[order] > 0].astype(np.int64)
