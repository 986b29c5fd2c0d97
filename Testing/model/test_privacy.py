"""A model that may be shared holds no patient."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import mcmo
from mcmo.base import encode
from mcmo.learning import Plan, fit_predictor
from mcmo.learning.pooling import MOST_POOLS, pool_cases
from mcmo.learning.steps.scaling import apply_steps
from support.studies import FEATURES, quick, simulated_table
from support.tables_for_learning import as_cases, gaussian_cases, quick_recipe

RNG = np.random.default_rng(2)
TABLE = simulated_table(81).assign(
    texture_energy=[7.25, 1.5] + [np.nan] * 79,
    texture_variance=[0] * 60 + [324.0] + [0] * 20,
    age=RNG.normal(60, 10, 81),
    scanner=RNG.choice(["A", "B"], 81),
    split=["train"] * 61 + ["test"] * 20,
)


def lists_in(node):
    """Every number of a JSON value, in the lists that hold them."""
    if isinstance(node, list) and all(isinstance(item, int | float) for item in node):
        yield np.array(node, float)
    elif isinstance(node, dict | list):
        for child in node.values() if isinstance(node, dict) else node:
            yield from lists_in(child)
    elif isinstance(node, float):
        yield np.array([node])


@pytest.fixture(scope="module", params=["robust", "lasso"])
def trained(request, tmp_path_factory):
    record = tmp_path_factory.mktemp("study") / "model.study.json"
    options = {"clinical": "age", "harmonize": "scanner"} if request.param == "robust" else {}
    model = mcmo.train(TABLE, "VHL", classifier=quick(preset=request.param), record=record, **options)
    return model, mcmo.evaluate(study=record)["VHL"]


def test_no_number_is_a_measurement_and_no_list_follows_the_cases(trained):
    model, _ = trained
    lists = list(lists_in(encode(model)))
    measured = [*TABLE[[*FEATURES, "age"]].to_numpy().ravel(), 7.25, 324 / 5, 324 / 61]
    assert not model.private
    assert not np.isin(np.round(measured, 9), np.concatenate(lists).round(9)).any()
    by_case = [
        row for values in lists if len(values) % 61 == 0 for row in values.reshape(-1, 61) if row.std()
    ]
    assert len(by_case) >= 5
    assert max(abs(np.corrcoef(row, TABLE["VHL"][:61])[0, 1]) for row in by_case) < 0.5


def test_a_test_cases_score_cannot_be_looked_up(trained):
    model, study = trained
    assert model.genes["VHL"].test.metrics == study.test.metrics
    assert not np.isin(
        study.test.scores.round(6), np.concatenate(list(lists_in(encode(model.genes["VHL"].test)))).round(6)
    ).any()
    assert model.with_thresholds(0.9, 0.3).genes["VHL"].test is None


def test_new_thresholds_give_the_figures_that_the_scores_in_case_order_do(trained):
    model, study = trained
    moved = model.with_thresholds(0.9, 0.3).genes["VHL"].validation
    assert moved.metrics == study.validation.with_thresholds((0.9, 0.3)).metrics != study.metrics


def test_the_stored_scores_are_the_same_whichever_case_had_which(trained):
    _, study = trained
    validation = replace(study.validation, folds=replace(study.validation.folds, patients=np.arange(61)))
    order = RNG.permutation(61)
    folds = replace(
        validation.folds,
        assignment=validation.folds.assignment[:, order],
        labels=validation.folds.labels[order],
        patients=np.arange(61),
    )
    outcomes = []
    for (_, before), (_, after), outcome in zip(validation.folds, folds, validation.outcomes, strict=True):
        rows = np.searchsorted(before, order[after])
        outcomes.append(replace(outcome, solution_scores=outcome.solution_scores[rows], unlike=rows == 0))
    shuffled = replace(validation, folds=folds, outcomes=tuple(outcomes))
    assert encode(shuffled.untied()) == encode(validation.untied())


def test_no_patient_can_be_told_by_their_number_of_tumours(trained):
    validation = trained[1].validation
    patients = np.repeat(np.arange(51), [4, 3] + [2] * 5 + [1] * 44)
    untied = replace(validation, folds=replace(validation.folds, patients=patients)).untied()
    assert np.bincount(np.bincount(untied.folds.patients)).tolist() == [0, 47, 7]


@pytest.mark.parametrize(("positives", "rows_each"), [(3, 1), (9, 1), (23, 3), (200, 1)])
def test_each_pool_is_the_mean_of_five_patients_of_a_class_or_of_the_whole_class(positives, rows_each):
    people = positives + 17
    patients = np.arange(people).repeat(rows_each)
    y = patients < positives
    pools = pool_cases(np.eye(people)[patients], y, np.ones((1, len(y)), bool), patients)
    members = pools.X > 0
    assert (members.sum(axis=0) == 1).all()
    assert members.sum(axis=1).min() >= min(5, positives)
    assert (members[:, :positives].any(axis=1) == pools.y).all()
    assert (members[:, positives:].any(axis=1) != pools.y).all()
    assert (pools.sizes[0] == rows_each * members.sum(axis=1)).all()
    assert pools.y.sum() == np.clip(positives // 5, 1, MOST_POOLS)


def test_pools_gather_patients_who_are_alike():
    centres = RNG.normal(0, 100, (4, 3))
    X, y = RNG.permutation(centres.repeat(10, axis=0).reshape(-1, 3)), np.zeros(40, bool)
    for centre in centres:
        y[np.flatnonzero((centre == X).all(axis=1))[:5]] = True
    pools = pool_cases(X, y, np.ones((1, 40), bool), np.arange(40))
    np.testing.assert_allclose(np.sort(pools.X[pools.y], axis=0), np.sort(centres, axis=0))


def test_a_leaf_holds_five_patients_and_a_split_lies_on_a_fixed_grid():
    X, y = gaussian_cases(40, 4)
    patients = np.arange(40).repeat(3)
    X = X[patients] + RNG.normal(0, 0.01, (120, 4))
    ensemble = fit_predictor(as_cases(X, y[patients], patients), Plan(quick_recipe())).ensemble
    (trees,) = (member.model for member in ensemble.members if member.model.kind == "trees")
    assert (trees.thresholds * 32 % 1 == 0).all()
    values = trees.decide(apply_steps(ensemble.steps, X), ensemble.cases)[0]
    for tree in values:
        assert pd.Series(patients).groupby(tree).nunique().min() >= 5


def test_the_paper_preset_and_version_1_files_are_private(tmp_path):
    paper = mcmo.train(simulated_table(24), "VHL", classifier=quick(preset="paper", generations=0))
    mcmo.load_model(Path(__file__).parents[1] / "formats/version1/robust.json").save(tmp_path / "again.json")
    assert json.loads((tmp_path / "again.json").read_text())["content"]["genes"]["VHL"]["private"]
    for model in (paper, mcmo.load_model(tmp_path / "again.json").with_thresholds(0.9, 0.4)):
        assert model.private
        assert "private" in model.describe()
