"""What the search chose: features, weights and the operating point."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mcmo.base import Bools, Floats, Ints
from mcmo.learning import Cases, ParetoSet, Predictor
from mcmo.study.crossvalidation import FoldResult
from mcmo.validation import adjusted, selection_stability, welch_p_values

_SELECTED = 0.5
"""A classifier that averages several feature sets has selected those that at least half of them hold."""
_PLOTTED = 6


@dataclass(frozen=True)
class Selection:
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

    @property
    def ranking(self) -> Ints:
        """The features that any classifier selected, the most selected first."""
        return _ranking(self.selected, self.frequency)


def summarise_selection(cases: Cases, final: Predictor, results: Sequence[FoldResult]) -> Selection:
    per_fold = np.array([result.feature_usage >= _SELECTED for result in results])
    selected, frequency = final.feature_usage >= _SELECTED, per_fold.mean(axis=0)
    p_values = welch_p_values(cases.values, cases.labels)
    plotted = _ranking(selected, frequency)[:_PLOTTED]
    return Selection(
        final.ensemble.pareto,
        final.ensemble.chosen,
        bool(final.ensemble.meets_thresholds),
        final.ensemble.weights,
        selected,
        frequency,
        np.array([selection_stability(masks) for masks in per_fold.transpose(1, 0, 2)]),
        p_values,
        adjusted(p_values),
        plotted,
        cases.values[:, plotted],
    )


def _ranking(selected: Bools, frequency: Floats) -> Ints:
    order = np.lexsort((-frequency.sum(axis=0), -selected.sum(axis=0)))
    return order[selected.sum(axis=0)[order] > 0].astype(np.int64)
