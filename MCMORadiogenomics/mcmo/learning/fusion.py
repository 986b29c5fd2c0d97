"""Turning several classifiers' probabilities into one score."""

from collections.abc import Callable
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from mcmo.base import Floats, InputError

Fusion = Literal["er", "weighted"]


def evidential_reasoning(probabilities: Floats, weights: Floats) -> Floats:
    """Equations 4 and 5 of Chen et al. (2018), for weights that sum to one."""
    support, doubt = weights * probabilities, 1 - weights
    undecided = doubt.prod(axis=-1)
    mutant = (support + doubt).prod(axis=-1) - undecided
    wild_type = (weights - support + doubt).prod(axis=-1) - undecided
    return mutant / (mutant + wild_type)


def weighted_mean(probabilities: Floats, weights: Floats) -> Floats:
    """Equation 18, for weights that sum to one."""
    # Summing around one half leaves undecided votes at exactly one half, whatever the weights' rounding.
    return np.clip(0.5 + (weights * (probabilities - 0.5)).sum(axis=-1), 0, 1)


FUSIONS: dict[Fusion, Callable[[Floats, Floats], Floats]] = {
    "er": evidential_reasoning,
    "weighted": weighted_mean,
}


def shift(scores: Floats, offsets: Floats | float) -> Floats:
    """Add offsets to the scores' log odds."""
    raised = scores * np.exp(offsets)
    return raised / (raised + (1 - scores))


def log_odds(scores: Floats) -> Floats:
    inside = scores.clip(1e-9, 1 - 1e-9)
    return np.log(inside / (1 - inside))


def fuse(probabilities: ArrayLike, weights: ArrayLike) -> Floats:
    """Fuse mutation probabilities by evidential reasoning.

    Classifiers lie on the last axis of both arguments, and the other axes broadcast.
    Weights are relative: they are scaled to sum to one.
    """
    votes, shares = np.asarray(probabilities, dtype=float), np.asarray(weights, dtype=float)
    if votes.ndim == 0 or votes.shape[-1:] != shares.shape[-1:]:
        raise InputError(
            f"Probabilities of shape {votes.shape} do not match weights of shape {shares.shape}. "
            "Give one weight for each classifier, with classifiers on the last axis."
        )
    if not ((votes >= 0) & (votes <= 1)).all():
        raise InputError("Probabilities must lie between 0 and 1, with none missing.")
    total = shares.sum(axis=-1, keepdims=True)
    if not (np.isfinite(shares).all() and (shares >= 0).all() and (total > 0).all()):
        raise InputError("Weights must be finite and not negative, and at least one must be above zero.")
    return evidential_reasoning(votes, shares / total)
