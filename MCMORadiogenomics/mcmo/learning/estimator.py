"""MCMO as a scikit-learn classifier."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from numbers import Integral
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, check_consistent_length, check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from mcmo.base import Floats, InputError, Ints, Progress
from mcmo.learning.cutoffs import fixed_offset
from mcmo.learning.ensemble import Ensemble
from mcmo.learning.recipe import Recipe, check_seed, make_recipe
from mcmo.learning.search.stages import fit_ensemble
from mcmo.learning.splits import out_of_fold_scores
from mcmo.learning.steps.scaling import Select


class MCMOClassifier(ClassifierMixin, BaseEstimator):
    """The multi-classifier multi-objective model of Chen et al. (2018), for two classes.

    It takes raw features: imputing, screening and scaling are learned inside `fit`.

    Parameters
    ----------
    preset : "robust", "paper" or "lasso"
        "paper" follows the publication. "robust" averages where that picks one winner. "lasso" is one
        penalised logistic regression, on which population, generations, fusion and optimizer have no bearing.
    population, generations : int or None
        The budget of each immune search. None keeps the preset's.
    thresholds : (sensitivity, specificity) or None
        The wanted operating point. Equal values, as by default, balance the two errors.
    fusion : "er" or "weighted"
        Evidential reasoning, or the weighted mean.
    optimizer : "smo" or "imia"
        The search for the fusion weights: on similarity-based objectives, or on plain ones.
    random_state : int, RandomState or None
    n_jobs : int or None
        Processes for feature selection. The model is the same for any number.
    fix_sensitivity, fix_specificity : float or None
        In place of thresholds: put the cut-off where new cases get this sensitivity, or this specificity.

    Attributes
    ----------
    classes_ : the two labels, sorted. The second is the positive class.
    ensemble_ : the fitted `mcmo.learning.ensemble.Ensemble`, with its weights, features and Pareto set.
    """

    classes_: NDArray[Any]
    ensemble_: Ensemble

    def __init__(
        self,
        preset: str = "robust",
        population: int | None = None,
        generations: int | None = None,
        thresholds: Sequence[float] | None = None,
        fusion: str = "er",
        optimizer: str = "smo",
        random_state: int | np.random.RandomState | None = 0,
        n_jobs: int | None = 1,
        *,
        fix_sensitivity: float | None = None,
        fix_specificity: float | None = None,
    ) -> None:
        self.preset = preset
        self.population = population
        self.generations = generations
        self.thresholds = thresholds
        self.fusion = fusion
        self.optimizer = optimizer
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.fix_sensitivity = fix_sensitivity
        self.fix_specificity = fix_specificity

    def recipe(self) -> Recipe:
        """The preset with these parameters' changes."""
        return make_recipe(
            self.preset,
            self.population,
            self.generations,
            self.thresholds,
            self.fusion,
            self.optimizer,
            fix_sensitivity=self.fix_sensitivity,
            fix_specificity=self.fix_specificity,
        )

    def seed(self) -> int:
        """``random_state`` itself if it is a number, and otherwise a draw from it."""
        state: Any = self.random_state
        if state is None or isinstance(state, np.random.RandomState):
            return int(check_random_state(state).randint(2**31 - 1))
        return check_seed(state)

    def fit(
        self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None, progress: Progress | None = None
    ) -> Self:
        """Fit on raw features. Cases of one group stay together in the inner cross-validation."""
        recipe, seed = self.recipe(), self.seed()
        n_jobs = 1 if self.n_jobs is None else self.n_jobs
        if not isinstance(n_jobs, Integral) or n_jobs == 0:
            raise InputError(f"n_jobs must be a number of processes, or -1 for every core, not {n_jobs!r}.")
        values, labels = validate_data(self, X, y, dtype=float, ensure_all_finite=False)
        check_consistent_length(labels, groups)
        check_classification_targets(labels)
        classes, codes = np.unique(labels, return_inverse=True)
        if len(classes) > 2:
            raise InputError(
                f"Only binary classification is supported. The labels hold {len(classes)} classes."
            )
        # Columns that are alike in training can be told apart only by name.
        names = getattr(self, "feature_names_in_", np.arange(self.n_features_in_))
        order = np.argsort(names)
        values, positive = values[:, order], codes == 1
        fit = partial(fit_ensemble, recipe=recipe, seed=seed, n_jobs=n_jobs, progress=progress)
        fitted = fit(values, positive, groups=groups)

        def score_unseen(training: Ints, held_out: Ints) -> Floats:
            together = None if groups is None else np.asarray(groups)[training]
            return fit(values[training], positive[training], groups=together).score(values[held_out])

        scores = out_of_fold_scores(score_unseen, positive, groups, seed) if recipe.is_fixed else None
        if scores is not None:
            fitted = fitted.with_fixed_offset(fixed_offset(scores, positive, recipe))
        usage = fitted.feature_usage[:, np.argsort(order)]
        self.ensemble_ = replace(fitted, steps=(Select(order), *fitted.steps), feature_usage=usage)
        self.classes_ = classes
        return self

    def predict_proba(self, X: ArrayLike) -> Floats:
        """One less the fused score, and the fused score. Both assume equal priors, not the prevalence."""
        check_is_fitted(self, "ensemble_")
        values = validate_data(
            self, self._in_fitted_order(X), dtype=float, ensure_all_finite=False, reset=False
        )
        scores = self.ensemble_.score(values)
        return np.column_stack([1 - scores, scores])

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """The second class where the fused score exceeds one half."""
        positive = self.predict_proba(X)[:, 1] > 0.5
        return self.classes_[positive.astype(int)]

    def _in_fitted_order(self, X: Any) -> Any:
        fitted, given = list(getattr(self, "feature_names_in_", ())), list(getattr(X, "columns", ()))
        return X[fitted] if given != fitted and set(given) == set(fitted) else X

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        tags.input_tags.allow_nan = True
        return tags
