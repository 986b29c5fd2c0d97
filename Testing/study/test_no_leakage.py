"""Nothing about a held-out case may reach the model that scores it."""

from dataclasses import replace

import numpy as np
import pytest

import mcmo
from mcmo.base.records import encode
from mcmo.learning import fitting
from mcmo.study import crossvalidation
from mcmo.study.cases import labelled_cases, read_dataset
from mcmo.study.options import StudyOptions
from support.studies import quick, simulated_table, with_second_reader


def full_study(preset):
    """Cases and options that use every learned step: the ICC filter, ComBat, stacking and the rivals."""
    rng = np.random.default_rng(1)
    table = simulated_table(50).assign(age=rng.normal(60, 10, 50), scanner=rng.choice(["A", "B"], 50))
    table.loc[::7, "intensity_variance"] = np.nan
    search = {"preset": preset, "population": 4, "generations": 1}
    options = StudyOptions(
        genes="VHL", clinical="age", harmonize="scanner", min_icc=0.7, compare=True, **search
    )
    dataset, options = read_dataset(with_second_reader(table), options, None)
    return labelled_cases(dataset, "VHL", options.plan(), ~dataset.is_test), options.plan()


@pytest.mark.parametrize("preset", ["robust", "paper"])
def test_held_out_scores_ignore_held_out_labels_and_the_other_held_out_cases(preset):
    cases, options = full_study(preset)
    held_out = np.arange(0, 50, 5)
    others = np.isin(np.arange(50), held_out[1:])
    spoiled = replace(
        cases,
        labels=cases.labels ^ np.isin(np.arange(50), held_out),
        values=np.where(others[:, None], cases.values * -50, cases.values),
        repeats=np.where(others[:, None, None], 1e6, cases.repeats),
        columns=cases.columns | {"age": np.where(others, 500.0, cases.columns["age"])},
    )
    clean, dirty = (crossvalidation.run_fold(version, held_out, options) for version in (cases, spoiled))

    assert encode(dirty.outcome.pareto) == encode(clean.outcome.pareto)
    assert np.array_equal(dirty.feature_usage, clean.feature_usage)
    assert np.array_equal(dirty.outcome.solution_scores[0], clean.outcome.solution_scores[0])
    assert {"clinical", "image", "lasso", "forest", "volume", "imia", "svm"} <= set(clean.rival_scores)
    for name, scores in clean.rival_scores.items():
        assert dirty.rival_scores[name][0] == scores[0], name
    assert not np.array_equal(dirty.outcome.solution_scores[1:], clean.outcome.solution_scores[1:])


def test_each_fit_of_a_whole_study_gets_one_training_fold_or_all_training_cases(monkeypatch):
    table = simulated_table(50).assign(split=["train"] * 40 + ["test"] * 10)
    fitted, fit = [], fitting.fit_ensemble

    def watched(values, *arguments, **options):
        fitted.append(frozenset(np.flatnonzero(np.isin(table["geometry_volume"], values[:, 0]))))
        return fit(values, *arguments, **options)

    monkeypatch.setattr(fitting, "fit_ensemble", watched)
    folds = mcmo.evaluate(table, "VHL", classifier=quick())["VHL"].validation.folds
    assert fitted == [frozenset(range(40)), *(frozenset(folds.others(held_out)) for _, held_out in folds)]


def test_the_combination_learns_from_scores_of_cases_that_their_model_never_saw(monkeypatch):
    cases, options = full_study("robust")

    class Memory:
        """Scores 1 for the cases that it trained on, and 0 for any other."""

        def __init__(self, values, *_, **__):
            self.seen = values[:, 0]

        def score(self, values):
            return np.isin(values[:, 0], self.seen).astype(float)

    monkeypatch.setattr(fitting, "fit_ensemble", Memory)
    assert fitting._Fit(cases, options)._out_of_fold_image_scores().tolist() == [0.0] * 50


def test_shuffled_labels_give_an_auc_near_one_half_even_with_many_features_to_choose_from():
    aucs = []
    for seed in range(8):
        table = simulated_table(57, signal=0, seed=seed)
        noise = np.random.default_rng([seed, 1]).normal(size=(80, 57))
        table = table.assign(**{f"original_glcm_Noise{i}": column for i, column in enumerate(noise)})
        aucs.append(mcmo.evaluate(table, "VHL", classifier=quick(random_state=seed))["VHL"].auc.mean)
    assert np.mean(aucs) == pytest.approx(0.5, abs=0.06)
