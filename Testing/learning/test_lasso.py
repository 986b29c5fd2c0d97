import numpy as np
import pytest
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from mcmo import MCMOClassifier
from mcmo.learning import Plan, fit_predictor, fit_with_rivals, formula_of, make_recipe
from mcmo.learning.lasso_path import lasso_path
from mcmo.learning.objectives import equal_prior_weights
from support.tables_for_learning import as_cases, gaussian_cases

X, Y = gaussian_cases(120, 30)
NEW, NEW_Y = gaussian_cases(500, 30, seed=99)
UNITS = np.geomspace(1e-3, 1e5, 30)


@pytest.mark.parametrize("rule", [{}, {"thresholds": (0.9, 0.4)}, {"fix_specificity": 0.9}])
def test_the_formula_on_raw_features_gives_the_score(rule):
    cases, new = as_cases((X + 5) * UNITS, Y), (NEW + 5) * UNITS
    new[::3, 0] = np.nan
    predictor = fit_predictor(cases, Plan(make_recipe("lasso", **rule)))
    formula = formula_of(predictor, cases.feature_names)
    total = formula.intercept
    for term in formula.terms:
        column = new[:, cases.feature_names.index(term.feature)]
        total = total + term.coefficient * np.where(np.isnan(column), term.if_missing, column)
    np.testing.assert_allclose(predictor.score(new, {}), expit(total), atol=1e-9)
    assert {term.feature for term in formula.terms[:2]} == {"f0", "f29"}
    assert len(formula.terms) < 20


def test_the_coefficients_meet_the_lassos_conditions_of_optimality():
    predictor = fit_predictor(as_cases(X, Y), Plan(make_recipe("lasso")))
    errors = (Y - predictor.score(X, {})) / np.where(Y, Y.mean(), 1 - Y.mean())
    pulls = np.abs(errors @ ((X - X.mean(axis=0)) / X.std(axis=0)))
    used = predictor.feature_usage[0] > 0
    assert pulls[used] == pytest.approx(pulls.max(), rel=0.02)
    assert pulls[~used].max() < pulls.max()


def test_each_set_of_the_path_is_scikit_learns_lasso():
    training = np.arange(120) % 3 != np.arange(3)[:, None]
    weights = equal_prior_weights(Y, training)
    penalties = np.array([0.1, 0.05, 0.01])
    for penalty, fits in zip(penalties, lasso_path(X, Y, weights / 80, penalties), strict=True):
        for rows, ours in zip(training, fits, strict=True):
            oracle = LogisticRegression(
                C=1 / (80 * penalty), l1_ratio=1, solver="saga", class_weight="balanced"
            )
            oracle.set_params(tol=1e-8, max_iter=5000, random_state=0).fit(X[rows], Y[rows])
            np.testing.assert_allclose(ours, np.append(oracle.coef_, oracle.intercept_), atol=5e-3)


def test_the_estimator_takes_the_preset():
    scores = MCMOClassifier("lasso").fit(X, Y).predict_proba(NEW)[:, 1]
    assert roc_auc_score(NEW_Y, scores) > roc_auc_score(NEW_Y, NEW[:, 0] + NEW[:, -1]) - 0.05


def test_with_no_usable_feature_every_case_is_undecided():
    fitted = MCMOClassifier("lasso").fit(np.ones((20, 3)), np.arange(20) < 7)
    assert fitted.predict_proba(NEW[:5, :3]) == pytest.approx(0.5)


def test_a_lasso_is_compared_with_the_fused_model_which_has_no_formula():
    cases = as_cases(X[:50, :4], Y[:50])
    _, rivals = fit_with_rivals(cases, Plan(make_recipe("lasso"), compare=True))
    fused = fit_predictor(cases, Plan(make_recipe()))
    np.testing.assert_array_equal(rivals["mcmo"](NEW[:, :4], {}), fused.score(NEW[:, :4], {}))
    assert formula_of(fused, cases.feature_names) is None
