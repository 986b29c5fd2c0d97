import numpy as np
import pandas as pd
import pytest
from sklearn.utils.estimator_checks import parametrize_with_checks

from mcmo import InputError, MCMOClassifier
from mcmo.base.records import decode, encode
from mcmo.learning.recipe import Recipe
from mcmo.learning.search.stages import fit_ensemble
from support.tables_for_learning import PRESETS, gaussian_cases, quick_recipe

X, Y = gaussian_cases()


def quick(**changes):
    return MCMOClassifier(**{"population": 6, "generations": 2} | changes)


@parametrize_with_checks([MCMOClassifier(preset, population=4, generations=1) for preset in PRESETS])
def test_the_estimator_keeps_scikit_learns_contract(estimator, check):
    check(estimator)


def test_the_estimator_gives_the_fused_score_of_the_fit_that_its_parameters_describe():
    changes = {"thresholds": (0.9, 0.3), "fusion": "weighted", "optimizer": "imia"}
    groups = np.arange(len(Y)) // 4
    labels = np.where(Y, "positive", "negative")
    estimator = quick(preset="paper", random_state=3, **changes).fit(X, labels, groups)
    expected = fit_ensemble(X, Y, quick_recipe("paper", **changes), groups=groups, seed=3).score(X)
    np.testing.assert_array_equal(estimator.predict_proba(X)[:, 1], expected)
    np.testing.assert_array_equal(estimator.predict(X) == "positive", expected > 0.5)


def test_named_columns_may_come_in_any_order_even_when_two_were_alike_in_training():
    names = [f"feature {index}" for index in range(X.shape[1])]
    training = pd.DataFrame(X, columns=names).assign(twin=X[:, 0])
    new = training.assign(twin=-X[:, 0])
    expected = quick().fit(training, Y).predict_proba(new)
    backwards = quick().fit(training.iloc[:, ::-1], Y)
    np.testing.assert_array_equal(backwards.predict_proba(new), expected)
    np.testing.assert_array_equal(backwards.predict_proba(new.iloc[:, ::-1]), expected)
    with pytest.raises(ValueError, match="twin"):
        backwards.predict(new.drop(columns="twin"))


def test_the_paper_preset_has_the_papers_budget_and_thresholds():
    recipe = MCMOClassifier("paper").recipe()
    assert (recipe.population, recipe.generations, recipe.clones) == (100, 100, 200)
    assert recipe.thresholds == (0.9, 0.9)


def test_a_recipe_made_from_numpy_values_can_be_stored():
    recipe = MCMOClassifier(population=np.int64(8), thresholds=np.array([0.8, 0.5])).recipe()
    assert decode(Recipe, encode(recipe)) == recipe


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("preset", "fast"),
        ("population", 1),
        ("population", 2.5),
        ("population", 10**9),
        ("generations", -1),
        ("generations", True),
        ("thresholds", 0.9),
        ("thresholds", (0.9, 1.1)),
        ("thresholds", (0.9, np.nan)),
        ("thresholds", ("0.9", "0.9")),
        ("fusion", "mean"),
        ("optimizer", None),
        ("random_state", -1),
        ("n_jobs", 0),
    ],
)
def test_a_bad_parameter_is_refused_by_name(name, value):
    with pytest.raises(InputError, match=name):
        quick(**{name: value}).fit(X, Y)
