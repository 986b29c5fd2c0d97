"""What the search maximises. Scores hold cases on the last axis, so a population is judged at once."""

import numpy as np

from mcmo.base import Bools, Floats, Ints


def similarity(scores: Floats, y: Bools) -> Floats:
    """Each case's Dice similarity between its two class probabilities and its label (equation 7)."""
    return np.where(y, scores, 1 - scores) / (scores * scores - scores + 1)


def sensitivity_specificity(scores: Floats, y: Bools) -> tuple[Floats, Floats]:
    """Equation 8. A score above one half calls the case mutant."""
    return _share_called_rightly(scores, y, np.ones_like(scores))


def sim_sensitivity_specificity(scores: Floats, y: Bools) -> tuple[Floats, Floats]:
    """Equation 14: sensitivity and specificity with each case counted by its similarity."""
    return _share_called_rightly(scores, y, similarity(scores, y))


def auc(scores: Floats, y: Bools) -> Floats:
    """The area under the ROC curve, with ties counted as one half."""
    mutants, wild_types = int(y.sum()), int((~y).sum())
    rank_sum = midranks(scores) @ y
    return (rank_sum - mutants * (mutants + 1) / 2) / (mutants * wild_types)


def midranks(values: Floats) -> Floats:
    """Ranks from 1 along the last axis, with ties sharing their mean rank.

    scipy's rankdata gives the same, but importing scipy.stats would slow the start of every prediction.
    """
    order = np.argsort(values, axis=-1)
    ordered = np.take_along_axis(values, order, axis=-1)
    count = values.shape[-1]
    places = np.arange(1, count + 1)
    edges = np.ones((*values.shape[:-1], count + 1), dtype=bool)
    edges[..., 1:-1] = ordered[..., 1:] != ordered[..., :-1]
    first = np.maximum.accumulate(edges[..., :-1] * places, axis=-1)
    last = np.minimum.accumulate(np.where(edges[..., 1:], places, count)[..., ::-1], axis=-1)[..., ::-1]
    ranks = np.empty(values.shape)
    np.put_along_axis(ranks, order, (first + last) / 2, axis=-1)
    return ranks


def equal_prior_weights(y: Bools, training: Bools | Ints) -> Floats:
    """Weights under which both classes count alike. ``training`` is how many cases each row stands for."""
    mutants = (training * y).sum(axis=-1, keepdims=True)
    cases = training.sum(axis=-1, keepdims=True)
    return training * cases / (2 * np.maximum(np.where(y, mutants, cases - mutants), 1))


def _share_called_rightly(scores: Floats, y: Bools, counts: Floats) -> tuple[Floats, Floats]:
    y = np.asarray(y, dtype=bool)
    right = counts * ((scores > 0.5) == y)

    def share(members: Bools) -> Floats:
        total = counts @ members
        return (right @ members) / np.where(total > 0, total, 1)

    return share(y), share(~y)
