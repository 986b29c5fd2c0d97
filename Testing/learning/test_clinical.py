import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from mcmo.learning import Plan, fit_final
from mcmo.learning.clinical import fit_clinical
from support.tables_for_learning import as_cases, gaussian_cases, quick_recipe

RNG = np.random.default_rng(0)
AGE, STAGE = RNG.normal(60, 9, 120), RNG.choice(["I", "II", "III"], 120, p=[0.25, 0.5, 0.25])
LABELS = RNG.random(120) < expit((AGE - 65) / 10 + (STAGE == "III"))
IMAGE = RNG.normal(0.5 + 0.1 * LABELS, 0.1)
COLUMNS = {"age": AGE, "stage": STAGE}


def test_the_model_is_scikit_learns_on_standardised_and_one_hot_columns():
    design = np.column_stack([(AGE - 60) / AGE.std(), pd.get_dummies(STAGE), IMAGE / IMAGE.std()]).astype(
        float
    )
    oracle = LogisticRegression(class_weight="balanced", tol=1e-9).fit(design, LABELS)
    model = fit_clinical(COLUMNS, LABELS, IMAGE)
    assert model.score(COLUMNS, IMAGE[:, None]) == pytest.approx(
        oracle.predict_proba(design)[:, 1:], abs=1e-4
    )
    age, first, second, third, image = oracle.coef_[0]
    expected = np.exp([age / AGE.std(), first - second, third - second, image])
    assert [ratio.value for ratio in model.odds_ratios] == pytest.approx(expected, rel=1e-3)
    assert fit_clinical(COLUMNS, LABELS, -IMAGE).image_slope == 0


def test_the_intervals_are_walds_of_a_plain_logistic_regression():
    design = np.column_stack([AGE - 60, STAGE == "I", STAGE == "III", np.ones(120)])
    fitted = minimize(lambda b: np.logaddexp(0, np.where(LABELS, -1, 1) * (design @ b)).sum(), np.zeros(4)).x
    chances = expit(design @ fitted)
    errors = np.sqrt(np.linalg.inv(design.T @ np.diag(chances * (1 - chances)) @ design).diagonal())
    expected = np.exp(fitted[:3, None] + np.outer(errors[:3], [0, -1.96, 1.96]))
    ratios = fit_clinical(COLUMNS, LABELS).odds_ratios
    assert [ratio.contrast for ratio in ratios] == ["per unit", "I against II", "III against II"]
    np.testing.assert_allclose([(r.unpenalised, r.low, r.high) for r in ratios], expected, rtol=1e-3)


@pytest.mark.parametrize(
    ("labels", "patients"),
    [(LABELS, np.arange(120) // 2), (AGE > 60, None), (STAGE == "I", None), (np.arange(120) < 9, None)],
    ids=["repeated patients", "separated by a number", "separated by a category", "few events"],
)
def test_no_interval_is_given_where_it_would_not_be_honest(labels, patients):
    for ratio in fit_clinical(COLUMNS, labels, patients=patients).odds_ratios:
        assert np.isfinite(ratio.value)
        assert np.isnan([ratio.unpenalised, ratio.low, ratio.high]).all()


def test_a_final_model_keeps_the_rivals_that_a_comparison_would_fit():
    X, y = gaussian_cases(50, 4)
    cases = as_cases(X, y, age=AGE[:50], size_feature=0)
    kept = fit_final(cases, Plan(quick_recipe(), clinical=("age",)))[0].rivals()
    compared = fit_final(cases, Plan(quick_recipe(), clinical=("age",), compare=True))[1]
    assert compared.keys() - kept.keys() == {"imia", "weighted", "forest"}
    assert {"volume", "clinical", "image", "lasso", "svm"} < kept.keys()
    for name, score in kept.items():
        np.testing.assert_allclose(score(X, cases.columns), compared[name](X, cases.columns))
    assert (np.argsort(kept["volume"](X, {})) == np.argsort(X[:, 0])).all()
