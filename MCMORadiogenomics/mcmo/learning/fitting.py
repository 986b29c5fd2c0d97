"""Everything that is learned from labelled cases. Each function sees training cases and nothing else."""

from dataclasses import replace

import numpy as np

from mcmo.base import Floats, Ints
from mcmo.learning.cases import Cases, Scorer
from mcmo.learning.clinical import ClinicalModel, fit_clinical
from mcmo.learning.cutoffs import fixed_offset, lean_offsets
from mcmo.learning.ensemble import Ensemble
from mcmo.learning.novelty import fit_mean_range, fit_novelty
from mcmo.learning.plan import Plan
from mcmo.learning.pooling import mean_at, patient_means, rests_on_few
from mcmo.learning.predictor import Combination, Predictor
from mcmo.learning.recipe import DEFAULT_THRESHOLDS, PRESETS, Recipe
from mcmo.learning.search.stages import fit_arms, fit_ensemble
from mcmo.learning.size import fit_size_model
from mcmo.learning.splits import out_of_fold_scores
from mcmo.learning.steps.preparation import fit_preparation


def fit_predictor(cases: Cases, plan: Plan) -> Predictor:
    fit = _Fit(cases, plan)
    return fit.predictor(fit.ensemble(plan.recipe))


def fit_with_rivals(cases: Cases, plan: Plan) -> tuple[Predictor, dict[str, Scorer]]:
    """The predictor, and the models that the plan asks to compare it with."""
    if not plan.compare:
        predictor = fit_predictor(cases, plan)
        return predictor, predictor.simple_rivals()
    from mcmo.learning.baselines import fit_baseline  # workers start sooner without scikit-learn

    fit = _Fit(cases, plan)
    if plan.recipe.is_lasso:
        predictor = fit.predictor(fit.ensemble(plan.recipe))
        others = {"mcmo": fit.ensemble(PRESETS["robust"])}
    else:
        others = fit.arms()
        predictor = replace(fit.predictor(others.pop("mcmo")), lasso=fit.ensemble(PRESETS["lasso"]))
    rivals = {name: fit.preparation.before(other.score) for name, other in others.items()}
    forest = fit_baseline("forest", fit.prepared, cases.labels, cases.together, plan.seed)
    return predictor, rivals | predictor.rivals() | {"forest": fit.preparation.before(forest.score)}


def fit_final(cases: Cases, plan: Plan) -> tuple[Predictor, dict[str, Scorer]]:
    """`fit_with_rivals` for the model that is saved. It keeps a lasso, for comparison on later cohorts."""
    predictor, rivals = fit_with_rivals(cases, plan)
    if predictor.lasso is None and not plan.recipe.is_lasso:
        predictor = replace(predictor, lasso=_Fit(cases, plan).ensemble(PRESETS["lasso"]))
    return predictor, rivals


class _Fit:
    """The training cases, prepared once for every model that is fitted to them."""

    def __init__(self, cases: Cases, plan: Plan) -> None:
        if plan.recipe.pooled:
            rare = rests_on_few(patient_means(cases.values, cases.patients))
            cases = replace(cases, values=np.where(rare, np.nan, cases.values))
        self.cases, self.plan = cases, plan
        self.preparation = fit_preparation(cases, plan)
        self.prepared = self.preparation(cases.values, cases.columns)

    def ensemble(self, recipe: Recipe) -> Ensemble:
        cases, seed = self.cases, self.plan.seed
        return fit_ensemble(
            self.prepared, cases.labels, recipe, groups=cases.together, patients=cases.patients, seed=seed
        )

    def arms(self) -> dict[str, Ensemble]:
        cases, recipe, seed = self.cases, self.plan.recipe, self.plan.seed
        return fit_arms(
            self.prepared, cases.labels, recipe, groups=cases.together, patients=cases.patients, seed=seed
        )

    def predictor(self, ensemble: Ensemble) -> Predictor:
        cases, plan = self.cases, self.plan
        scores = self._out_of_fold_image_scores() if plan.clinical or plan.recipe.is_fixed else None
        combination = None
        if plan.clinical:
            combination, scores = self._combination(ensemble, scores)
        if scores is not None:
            ensemble = ensemble.with_fixed_offset(fixed_offset(scores, cases.labels, plan.recipe))
        size = None
        if cases.size_feature is not None:
            size = fit_size_model(cases.values[:, cases.size_feature], cases.labels, cases.patients)
        medians = mean_at(patient_means(cases.values, cases.patients), 0.5)
        importance = self.preparation.on_all_features(ensemble.feature_usage).sum(axis=0)
        mean_range = fit_mean_range(cases.values, cases.mean_feature, medians)
        return Predictor(
            preparation=self.preparation,
            ensemble=ensemble,
            combination=combination,
            novelty=fit_novelty(cases.values, importance, mean_range),
            medians=medians,
            size_feature=cases.size_feature,
            size=size,
            clinical=self._clinical_model() if plan.clinical else None,
        )

    def _clinical_model(self, image_scores: Floats | None = None) -> ClinicalModel:
        columns = {name: self.cases.columns[name] for name in self.plan.clinical}
        return fit_clinical(columns, self.cases.labels, image_scores, patients=self.cases.patients)

    def _combination(self, ensemble: Ensemble, image_scores: Floats | None) -> tuple[Combination, Floats]:
        """The combination, and its score of each case."""
        model = self._clinical_model(image_scores)
        scores = model.score(self.cases.columns, 0.0 if image_scores is None else image_scores[:, None])[:, 0]
        offsets = np.zeros_like(ensemble.pareto.offsets)
        offsets[ensemble.pareto.leans != 0] = lean_offsets(scores, self.cases.labels)
        return Combination(model, offsets), scores

    def _out_of_fold_image_scores(self) -> Floats | None:
        """A model's scores for its own training cases are too good to weigh it by, or to set its cut-off."""
        balanced = replace(self.plan.recipe, thresholds=DEFAULT_THRESHOLDS)

        def score_unseen(training: Ints, held_out: Ints) -> Floats:
            fit, unseen = _Fit(self.cases.take(training), self.plan), self.cases.take(held_out)
            return fit.ensemble(balanced).score(fit.preparation(unseen.values, unseen.columns))

        return out_of_fold_scores(score_unseen, self.cases.labels, self.cases.together, self.plan.seed)
