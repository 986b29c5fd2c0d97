import json
import subprocess
import sys

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from mcmo import InputError
from mcmo.base.records import decode, encode
from mcmo.learning.baselines import BASELINE_NAMES, fit_baseline
from mcmo.learning.ensemble import Ensemble
from mcmo.learning.fusion import fuse
from mcmo.learning.recipe import make_recipe
from mcmo.learning.search.stages import fit_arms, fit_ensemble
from support.tables_for_learning import PRESETS, gaussian_cases, quick_recipe

X, Y = gaussian_cases()
NEW, NEW_Y = gaussian_cases(500, seed=99)

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture(scope="module", params=PRESETS)
def recipe(request):
    return quick_recipe(request.param)


@pytest.fixture(scope="module")
def ensemble(recipe):
    return fit_ensemble(X, Y, recipe)


def test_a_real_signal_is_learned_nearly_as_well_as_it_can_be(ensemble):
    best_possible = roc_auc_score(NEW_Y, NEW[:, 0] + NEW[:, -1])
    assert roc_auc_score(NEW_Y, ensemble.score(NEW)) > best_possible - 0.08


@pytest.mark.parametrize("preset", PRESETS)
def test_every_classifier_selects_the_features_that_carry_the_signal(preset):
    X, y = gaussian_cases(400, shift=1.5)  # a tree on fewer cases does as well with one of the two
    usage = fit_ensemble(X, y, quick_recipe(preset, population=10, generations=8)).feature_usage
    assert (usage[:, [0, -1]] >= 0.8).all()
    assert usage[:, 1:-1].mean() < 0.7
    assert len(np.unique(usage, axis=0)) > 1


def test_the_papers_score_is_the_fusion_of_its_votes_with_its_weights():
    ensemble = fit_ensemble(X, Y, quick_recipe("paper"))
    assert ensemble.chosen.sum() == 1
    np.testing.assert_allclose(ensemble.score(NEW), fuse(ensemble.votes(NEW), ensemble.weights))


def test_the_score_is_the_mean_over_the_chosen_solutions(ensemble):
    for thresholds in [(0.9, 0.9), (0.5, 0.5), (0.9, 0.3)]:
        expected = ensemble.solution_scores(NEW)[:, ensemble.pareto.choose(thresholds)].mean(axis=1)
        np.testing.assert_array_equal(ensemble.with_thresholds(*thresholds).score(NEW), expected)


def test_a_cases_score_does_not_depend_on_the_other_rows(ensemble):
    alone = [ensemble.score(row[None]).item() for row in NEW[:10]]
    np.testing.assert_allclose(alone, ensemble.score(NEW)[:10], atol=1e-12)
    assert ensemble.score(NEW[:0]).shape == (0,)


def test_a_stored_model_predicts_exactly_as_before(ensemble):
    stored = decode(Ensemble, json.loads(json.dumps(encode(ensemble), allow_nan=False)))
    np.testing.assert_array_equal(stored.solution_scores(NEW), ensemble.solution_scores(NEW))
    np.testing.assert_array_equal(stored.score(NEW[:1]), ensemble.score(NEW[:1]))


def test_predicting_imports_no_training_library():
    check = "import sys, mcmo.learning.ensemble; assert not {'sklearn', 'scipy', 'joblib'} & set(sys.modules)"
    assert subprocess.run([sys.executable, "-c", check]).returncode == 0


def test_the_seed_fixes_the_model_for_any_number_of_jobs(ensemble, recipe):
    assert encode(fit_ensemble(X, Y, recipe, n_jobs=2)) == encode(ensemble)
    assert encode(fit_ensemble(X, Y, recipe, seed=1)) != encode(ensemble)


def test_the_order_of_columns_changes_nothing(ensemble, recipe):
    order = np.random.default_rng(0).permutation(X.shape[1])
    shuffled = fit_ensemble(X[:, order], Y, recipe)
    np.testing.assert_array_equal(shuffled.score(NEW[:, order]), ensemble.score(NEW))
    np.testing.assert_array_equal(shuffled.feature_usage, ensemble.feature_usage[:, order])


def test_the_units_of_a_feature_change_nothing(ensemble, recipe):
    units = 2.0 ** np.linspace(-40, 40, X.shape[1]).round()
    np.testing.assert_allclose(fit_ensemble(X * units, Y, recipe).score(NEW * units), ensemble.score(NEW))


def test_empty_infinite_and_constant_features_are_dropped(ensemble, recipe):
    def padded(X):
        return np.column_stack([np.tile([np.nan, np.inf, 3.0], (len(X), 1)), X])

    fitted = fit_ensemble(padded(X), Y, recipe)
    np.testing.assert_array_equal(fitted.score(padded(NEW)), ensemble.score(NEW))
    assert not fitted.feature_usage[:, :3].any()


def test_gaps_and_extreme_values_still_give_scores(recipe):
    def damaged(X):
        faults = np.resize([np.nan, np.inf, -np.inf, 1e308], X.shape)
        return np.where(np.random.default_rng(0).random(X.shape) < 0.02, faults, X)

    scores = fit_ensemble(damaged(X), Y, recipe).score(damaged(NEW))
    assert ((scores >= 0) & (scores <= 1)).all()


def test_with_no_usable_feature_every_case_is_undecided(recipe):
    ensemble = fit_ensemble(np.ones((20, 3)), np.arange(20) < 7, recipe)
    np.testing.assert_array_equal(ensemble.score(NEW[:5, :3]), 0.5)


@pytest.mark.parametrize(
    ("mutants", "wild_types", "features"), [(1, 1, 1), (2, 30, 5), (3, 3, 1), (3, 3, 60)]
)
def test_the_smallest_cohorts_can_be_fitted(recipe, mutants, wild_types, features):
    X, y = gaussian_cases(mutants + wild_types, features, 20, mutants / (mutants + wild_types))
    assert roc_auc_score(y, fit_ensemble(X, y, recipe).score(X)) == 1


def test_one_class_or_the_wrong_number_of_features_is_refused(ensemble, recipe):
    with pytest.raises(InputError, match="only one class"):
        fit_ensemble(X, np.ones_like(Y), recipe)
    with pytest.raises(InputError, match="12 features"):
        ensemble.score(NEW[:, 1:])


@pytest.mark.parametrize("preset", PRESETS)
def test_shuffled_labels_give_a_held_out_auc_near_one_half(preset):
    aucs = []
    for seed in range(20):
        X, y = gaussian_cases(260, 60, seed=seed)
        y = np.random.default_rng(seed).permutation(y[::-1])
        aucs.append(roc_auc_score(y[60:], fit_ensemble(X[:60], y[:60], quick_recipe(preset)).score(X[60:])))
    assert np.mean(aucs) == pytest.approx(0.5, abs=0.03)


def test_on_shuffled_labels_no_classifier_takes_over_the_default_preset():
    X, y = gaussian_cases(57, 43, shift=0)
    for seed in range(3):
        weights = fit_ensemble(X, np.random.default_rng(seed).permutation(y), make_recipe()).weights
        assert weights.sum() == pytest.approx(1)
        assert weights.max() < 0.5


def test_groups_are_held_out_together_inside_the_fit():
    X, y = gaussian_cases(40, shift=0)
    thrice = np.arange(40).repeat(3)
    leaky, grouped = (fit_ensemble(X[thrice], y[thrice], quick_recipe(), groups=g) for g in (None, thrice))
    assert leaky.pareto.auc.mean() > grouped.pareto.auc.mean() + 0.15


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_progress_counts_up_to_its_total(n_jobs):
    reports = []
    fit_ensemble(X, Y, quick_recipe(), n_jobs=n_jobs, progress=lambda *report: reports.append(report))
    assert reports == [("Fitting", done, 21) for done in range(22)]


def test_raising_from_progress_stops_a_long_fit():
    def stop(stage, done, total):
        if done == 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        fit_ensemble(X, Y, make_recipe("paper", generations=10_000), progress=stop)


def test_each_arm_is_the_fit_with_that_one_thing_swapped(ensemble, recipe):
    arms = fit_arms(X, Y, recipe)
    assert encode(arms["mcmo"]) == encode(ensemble)
    for name, change in [("imia", {"optimizer": "imia"}), ("weighted", {"fusion": "weighted"})]:
        swapped = fit_ensemble(X, Y, quick_recipe(recipe.preset, **change))
        np.testing.assert_allclose(arms[name].score(NEW), swapped.score(NEW), atol=1e-3)
        assert not np.array_equal(arms[name].pareto.sensitivity, ensemble.pareto.sensitivity)
    singles = np.column_stack([score(NEW) for score in ensemble.single_scorers().values()])
    np.testing.assert_array_equal(singles, ensemble.votes(NEW))


@pytest.mark.parametrize("name", BASELINE_NAMES)
def test_baselines_learn_from_raw_features_with_gaps(name):
    gaps = np.column_stack([X, np.resize([1, np.inf, np.nan], len(X))])
    scores = fit_baseline(name, gaps, Y, np.arange(len(Y)) // 2).score(
        np.column_stack([NEW, NEW[:, 0] * np.nan])
    )
    assert roc_auc_score(NEW_Y, scores) > 0.7


def test_the_lasso_baseline_fits_fewer_mutants_than_it_has_inner_folds():
    X, y = gaussian_cases(30, 4, shift=5, prevalence=0.1)
    assert roc_auc_score(y, fit_baseline("lasso", X, y).score(X)) == 1
