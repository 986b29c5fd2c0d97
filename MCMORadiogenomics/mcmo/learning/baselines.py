"""The usual scikit-learn models that MCMO is compared with. Each weighs the two classes equally."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler

from mcmo.base import Bools, Floats, Ints, finite_or_nan
from mcmo.learning.objectives import auc
from mcmo.learning.splits import inner_splits

Splits = list[tuple[Ints, Ints]]

# scikit-learn 1.10 deprecates C and liblinear, but Python 3.11 has only earlier releases.
_TAKES_ALPHA = "alpha" in LogisticRegression().get_params()

BASELINE_NAMES = {
    "lasso": "Lasso",
    "ridge": "Ridge",
    "forest": "Random forest",
    "boosting": "Gradient boosting",
}


@dataclass(frozen=True)
class Baseline:
    pipeline: Pipeline

    def score(self, X: Floats) -> Floats:
        """The probability of mutation under equal priors."""
        return self.pipeline.predict_proba(finite_or_nan(X))[:, 1]


def fit_baseline(name: str, X: Floats, y: Bools, groups: ArrayLike | None = None, seed: int = 0) -> Baseline:
    """Impute, scale and fit one of `BASELINE_NAMES`. Penalties are tuned by inner five-fold AUC."""
    y = np.asarray(y, dtype=bool)
    rng = np.random.default_rng(seed)
    training, folds = inner_splits(y, groups, 5, rng)
    splits = [(np.flatnonzero(rows), np.flatnonzero(folds == fold)) for fold, rows in enumerate(training)]
    model = _MODELS[name](splits, int(rng.integers(2**31)))
    pipeline = make_pipeline(
        SimpleImputer(strategy="median", keep_empty_features=True), StandardScaler(), model
    )
    return Baseline(pipeline.fit(finite_or_nan(X), y))


def _lasso(splits: Splits, seed: int) -> BaseEstimator:
    solver = "auto" if _TAKES_ALPHA else "liblinear"
    return _tuned_logistic(np.logspace(-1.5, 1, 6), splits, l1_ratio=1, solver=solver, random_state=seed)


def _ridge(splits: Splits, seed: int) -> BaseEstimator:
    return _tuned_logistic(np.logspace(-4, 1, 6), splits)


def _tuned_logistic(costs: Floats, splits: Splits, **options: object) -> BaseEstimator:
    model = LogisticRegression(class_weight="balanced", max_iter=1000, **options)
    grid = {"alpha": 1 / costs} if _TAKES_ALPHA else {"C": costs}
    return GridSearchCV(model, grid, scoring=_fold_auc, cv=splits)


def _forest(splits: Splits, seed: int) -> BaseEstimator:
    return RandomForestClassifier(300, class_weight="balanced", random_state=seed)


def _boosting(splits: Splits, seed: int) -> BaseEstimator:
    return HistGradientBoostingClassifier(class_weight="balanced", random_state=seed)


_MODELS: dict[str, Callable[[Splits, int], BaseEstimator]] = {
    "lasso": _lasso,
    "ridge": _ridge,
    "forest": _forest,
    "boosting": _boosting,
}


def _fold_auc(model: LogisticRegression, X: Floats, y: Bools) -> float:
    """An inner fold that holds one class cannot rank the penalties, so it favours none."""
    return float(auc(model.decision_function(X), y)) if 0 < y.sum() < len(y) else 0.5
