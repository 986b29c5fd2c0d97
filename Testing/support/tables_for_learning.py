"""Seeded feature tables with a known signal."""

import numpy as np

from mcmo.learning import Cases, make_recipe

PRESETS = ("robust", "paper")


def gaussian_cases(cases=80, features=12, shift=1.0, prevalence=0.4, seed=0):
    """Features correlated 0.5^|i-j|. In mutants, the first and the last are higher by ``shift``."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(cases, features))
    for column in range(1, features):
        X[:, column] = 0.5 * X[:, column - 1] + np.sqrt(0.75) * X[:, column]
    y = rng.permutation(cases) < round(prevalence * cases)
    X[:, [0, -1]] += shift * y[:, None]
    return X, y


def as_cases(X, y, patients=None, size_feature=None, **columns):
    rows = np.arange(len(y))
    names = tuple(f"f{index}" for index in range(X.shape[1]))
    return Cases(
        names, rows, X, y, rows if patients is None else patients, columns, None, size_feature=size_feature
    )


def quick_recipe(preset="robust", **changes):
    return make_recipe(preset, **{"population": 6, "generations": 2} | changes)
