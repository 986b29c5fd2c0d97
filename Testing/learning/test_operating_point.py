"""Thresholds must move the rule on new cases, and not only within the training folds."""

import numpy as np
import pytest

from mcmo import InputError, MCMOClassifier
from mcmo.base.records import encode
from mcmo.learning import Plan, fit_predictor, make_recipe
from mcmo.learning.objectives import sensitivity_specificity
from mcmo.learning.search.stages import fit_ensemble
from support.tables_for_learning import PRESETS, as_cases, gaussian_cases, quick_recipe

NEW, NEW_Y = gaussian_cases(600, prevalence=0.5, seed=99)


@pytest.fixture(scope="module", params=[(p, share) for p in PRESETS for share in (0.15, 0.6)], ids=str)
def ensembles(request):
    preset, prevalence = request.param
    cohorts = [gaussian_cases(100, prevalence=prevalence, seed=seed) for seed in range(8)]
    return [fit_ensemble(X, y, quick_recipe(preset)) for X, y in cohorts]


def operating_points(ensembles, *thresholds):
    scores = np.stack([ensemble.with_thresholds(*thresholds).score(NEW) for ensemble in ensembles])
    return sensitivity_specificity(scores, NEW_Y)


def test_the_default_rule_is_balanced_whatever_the_prevalence(ensembles):
    sensitivity, specificity = operating_points(ensembles, *ensembles[0].thresholds)
    assert sensitivity.mean() == pytest.approx(specificity.mean(), abs=0.12)


def test_asking_for_sensitivity_gives_a_more_sensitive_rule(ensembles):
    asked, default = operating_points(ensembles, 0.9, 0.3)[0], operating_points(ensembles, 0.9, 0.9)[0]
    assert (asked > default).all()
    assert asked.mean() > 0.87


def test_asking_for_specificity_gives_a_more_specific_rule(ensembles):
    asked, default = operating_points(ensembles, 0.3, 0.9)[1], operating_points(ensembles, 0.9, 0.9)[1]
    assert (asked > default).all()
    assert asked.mean() > 0.87


def test_a_stricter_threshold_moves_the_rule_further(ensembles):
    reached = [operating_points(ensembles, wanted, 0.5)[0].mean() for wanted in (0.6, 0.8, 0.95)]
    assert reached[0] < reached[1] < reached[2]


@pytest.mark.parametrize("preset", PRESETS)
def test_new_thresholds_give_the_model_that_a_new_fit_would(preset):
    X, y = gaussian_cases()
    moved = fit_ensemble(X, y, quick_recipe(preset)).with_thresholds(0.9, 0.3)
    assert encode(moved) == encode(fit_ensemble(X, y, quick_recipe(preset, thresholds=(0.9, 0.3))))


def test_the_model_records_whether_its_thresholds_were_met(ensembles):
    assert ensembles[0].with_thresholds(0.5, 0.5).meets_thresholds
    assert not ensembles[0].with_thresholds(0.999, 0.999).meets_thresholds


def test_percentages_are_refused_as_thresholds(ensembles):
    with pytest.raises(InputError, match="between 0 and 1"):
        ensembles[0].with_thresholds(90, 30)


@pytest.mark.parametrize(("name", "side"), [("fix_sensitivity", 0), ("fix_specificity", 1)])
def test_a_fixed_rate_is_what_new_cases_get(name, side):
    reached = []
    for seed in range(8):
        fitted = MCMOClassifier(population=4, generations=0, **{name: 0.85}).fit(
            *gaussian_cases(100, seed=seed)
        )
        reached.append(sensitivity_specificity(fitted.predict_proba(NEW)[:, 1], NEW_Y)[side])
    assert np.mean(reached) == pytest.approx(0.85, abs=0.04)


def test_a_fixed_sensitivity_holds_for_the_model_with_clinical_variables():
    rng, reached = np.random.default_rng(0), []
    for seed in range(6):
        X, y = gaussian_cases(100, seed=seed)
        plan = Plan(quick_recipe(generations=0, fix_sensitivity=0.9), clinical=("age",))
        predictor = fit_predictor(as_cases(X, y, age=rng.normal(60 + 10 * y, 8)), plan)
        scores = predictor.score(NEW, {"age": rng.normal(60 + 10 * NEW_Y, 8)})
        reached.append(sensitivity_specificity(scores, NEW_Y)[0])
    assert np.mean(reached) == pytest.approx(0.9, abs=0.04)


@pytest.mark.parametrize(
    "rule",
    [
        {"fix_sensitivity": 90},
        {"fix_specificity": 1},
        {"fix_sensitivity": 0.9, "fix_specificity": 0.9},
        {"fix_specificity": 0.9, "thresholds": (0.9, 0.5)},
    ],
)
def test_an_impossible_or_second_rule_is_refused_by_name(rule):
    with pytest.raises(InputError, match=next(iter(rule))):
        make_recipe(**rule)
