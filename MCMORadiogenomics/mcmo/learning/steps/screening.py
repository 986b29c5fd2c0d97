"""Choosing, within the training cases, the features that the search may use."""

from statistics import NormalDist

import numpy as np

from mcmo.base import Bools, Floats, Ints
from mcmo.learning.objectives import midranks
from mcmo.learning.pooling import FEWEST_PATIENTS, patient_means
from mcmo.learning.recipe import Recipe
from mcmo.learning.steps.scaling import Impute, Ranks, Select, Step, ZScore

ROUNDING = 1e-12
"""A feature that varies by less than this share of its size is constant but for rounding."""
RIDGE = 5.0
"""Directions among the cases with more than this many times the mean variance are damped in screening."""


def fit_steps(X: Floats, y: Bools, recipe: Recipe, patients: Ints) -> tuple[Select, Impute, Step]:
    """Screen, impute and scale."""
    people, width = (patient_means(X, patients), FEWEST_PATIENTS) if recipe.pooled else (X, 1)
    impute = Impute.fit(people, width)
    filled = impute.apply(X)
    columns = varying_columns(filled) if recipe.is_lasso else screen(filled, y, recipe)
    impute = Impute(impute.medians[columns])
    people = impute.apply(people[:, columns])
    return (
        Select(columns),
        impute,
        Ranks.fit(people, width) if recipe.scaling == "rank" else ZScore.fit(people),
    )


def varying_columns(X: Floats) -> Ints:
    """The columns that are not constant, or any one if all are.

    Their order follows from their contents alone, which is why their order in a table changes no model.
    """
    features = np.ascontiguousarray(X.T)
    by_content = np.argsort(features.view(f"V{features.strides[0]}")[:, 0], kind="stable")
    varies = np.ptp(features, axis=1) > ROUNDING * np.abs(features).max(axis=1)
    return by_content[varies[by_content]] if varies.any() else by_content[:1]


def screen(X: Floats, y: Bools, recipe: Recipe) -> Ints:
    """The varying columns most related to the label by their normal scores, best first."""
    columns = varying_columns(X)
    if len(columns) == 1:
        return columns

    half_ranks = np.array([NormalDist().inv_cdf(k / (2 * len(y) + 2)) for k in range(2, 2 * len(y) + 1)])
    ranks = midranks(X.T[columns])
    scores = _unit_rows(half_ranks[(2 * ranks - 2).astype(np.int64)])
    level = (_decorrelated(scores) if recipe.decorrelate else scores) @ (y - y.mean())
    spread = _extremeness(ranks, scores) @ (y - y.mean())
    relevance = np.sqrt(level**2 + recipe.spread_weight * spread**2)

    kept: list[int] = []
    while len(kept) < recipe.max_features and relevance.max() >= 0:
        best = int(relevance.argmax())
        kept.append(best)
        relevance[best] = -1
        if recipe.max_correlation < 1:
            relevance[np.abs(scores @ scores[best]) > recipe.max_correlation] = -1
    return columns[kept]


def _unit_rows(values: Floats) -> Floats:
    centred = values - values.mean(axis=1, keepdims=True)
    lengths = np.linalg.norm(centred, axis=1, keepdims=True)
    return centred / np.where(lengths > 0, lengths, 1)


def _extremeness(ranks: Floats, scores: Floats) -> Floats:
    """Rows whose products with the label are Mood's test of scale, less what ties share with the level.

    Four of the classifiers can use a feature on which one class lies at both ends.
    """
    rows = _unit_rows((ranks - (ranks.shape[1] + 1) / 2) ** 2)
    return rows - (rows * scores).sum(axis=1, keepdims=True) * scores


def _decorrelated(scores: Floats) -> Floats:
    """Unit rows whose products with the label are the t statistics of a ridge regression on all features.

    Most radiomic features follow a few things such as size. This lets what else a feature holds count too.
    """
    features, cases = scores.shape
    short = scores if features < cases else scores.T  # the two sides give the same matrix
    solved = np.linalg.solve(short @ short.T + RIDGE * features / cases * np.eye(len(short)), short)
    rows = solved if features < cases else solved.T
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)
