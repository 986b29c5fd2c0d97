"""The reasons to withhold a call that a model's validation and a case's own values give."""

from collections.abc import Sequence

import numpy as np

from mcmo.base import Floats
from mcmo.features import PhasedName
from mcmo.learning import Columns, Predictor
from mcmo.model.gene import GeneModel

_MOST_MISSING = 0.25


def model_doubts(gene: GeneModel) -> list[str]:
    if not gene.validation.beats_chance:
        return [f"The model was not shown to beat chance: AUC {gene.validation.metrics['auc']}."]
    if gene.confounders:
        return [f"The model may only have learned to recognise {' or '.join(gene.confounders)}."]
    return []


def case_doubts(
    predictor: Predictor, names: Sequence[str], values: Floats, columns: Columns
) -> list[list[str]]:
    doubts: list[list[str]] = [[] for _ in values]
    usual = predictor.novelty.mean_range
    if usual:
        phase = "".join(f"{phase} " for phase in PhasedName.parse(names[usual.feature]).phases)
        for row in np.flatnonzero(usual.excludes(values)):
            doubts[row].append(
                f"The tumour's {phase}mean of {values[row, usual.feature]:.0f} HU is unlike the training "
                f"cases ({usual.low:.0f} to {usual.high:.0f} HU). Check the contrast phase and outline."
            )
    for row in np.flatnonzero(predictor.novelty.is_distant(values)):
        doubts[row].append("The tumour's features, taken together, are unlike the training cases.")
    missing = ~np.isfinite(values[:, predictor.feature_usage.any(axis=0)])
    for row in np.flatnonzero(missing.sum(axis=1) > _MOST_MISSING * missing.shape[1]):
        doubts[row].append(f"{missing[row].sum()} of the model's {missing.shape[1]} features are missing.")
    for encoding in predictor.encodings:
        if encoding.usual:
            low, high = map(_rounded, encoding.usual)
            for row in np.flatnonzero(encoding.is_far(columns[encoding.name])):
                doubts[row].append(
                    f"{encoding.name} is {columns[encoding.name][row]:g}, far outside its range in training "
                    f"(about {low} to {high}). Check the value and its unit."
                )
    return doubts


def _rounded(value: float) -> str:
    return f"{float(f'{value:.2g}'):g}"
