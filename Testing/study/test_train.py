import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score
from threadpoolctl import threadpool_limits

import mcmo
from mcmo.report import verdicts
from support.studies import FEATURES, quick, simulated_table, with_second_reader


@pytest.fixture(scope="module")
def model():
    return mcmo.train(simulated_table(), classifier=quick())


def test_a_signal_beats_chance_and_noise_does_not(model):
    assert list(model.genes) == ["VHL", "BAP1"]
    assert model.genes["VHL"].validation.metrics["auc"].mean > 0.8
    assert model.genes["VHL"].validation.beats_chance
    assert not model.genes["BAP1"].validation.beats_chance


def test_the_saved_fit_is_the_estimators(model):
    table = simulated_table()
    expected = quick().fit(table[FEATURES], table["VHL"]).predict_proba(table[FEATURES])[:, 1]
    assert model.predict_table(table).query("gene == 'VHL'")["score"].to_numpy() == pytest.approx(expected)


def test_row_order_column_order_the_other_genes_and_the_number_of_jobs_change_nothing(model):
    table = simulated_table().sample(frac=1, random_state=0).iloc[:, ::-1]
    again = mcmo.train(table, "VHL", classifier=quick(n_jobs=2))
    assert np.array_equal(again.genes["VHL"].validation.scores, model.genes["VHL"].validation.scores)
    assert again.genes["VHL"].validation.metrics == model.genes["VHL"].validation.metrics


def test_the_number_of_threads_changes_no_digit_of_a_model():
    table, checksums = simulated_table(176), set()
    noise = pd.DataFrame(np.random.default_rng(0).normal(size=(100, 176)).T)
    table = table.join(noise.add_prefix("original_glcm_Noise"))
    for threads in (1, 2):
        with threadpool_limits(threads):
            checksums.add(mcmo.train(table, "VHL", classifier=quick()).checksum)
    assert len(checksums) == 1


@pytest.mark.parametrize(("preset", "rounds", "folds"), [("robust", 4, 20), ("paper", 10, 20)])
def test_the_rounds_keep_each_patients_rows_together(preset, rounds, folds):
    table = simulated_table().sort_values("VHL").assign(patient_id=[f"N{i // 2}" for i in range(60)])
    evaluation = mcmo.evaluate(table, "VHL", classifier=quick(preset=preset))["VHL"]
    design = evaluation.validation.folds
    assert (design.rounds, len(design)) == (rounds, folds)
    assert (
        (pd.DataFrame(design.assignment.T).groupby(list(evaluation.patient_ids)).nunique() == 1).all().all()
    )


def test_a_site_column_as_the_group_leaves_one_site_out():
    table = simulated_table().assign(site=list("ABC") * 20)
    folds = mcmo.evaluate(table, "VHL", group="Site", classifier=quick())["VHL"].validation.folds
    assert [set(table["site"].iloc[held_out]) for _, held_out in folds] == [{"A"}, {"B"}, {"C"}]


def test_groups_that_hold_one_class_each_are_refused():
    table = simulated_table()
    with pytest.raises(mcmo.InputError, match="cannot be validated with each site kept together"):
        mcmo.evaluate(table.assign(site=table["VHL"].map({0: "A", 1: "B"})), "VHL", group="site")


def test_too_few_mutants_refuse_a_named_gene_and_skip_a_default_one():
    table = simulated_table().assign(BAP1=[1] * 3 + [0] * 57)
    with pytest.raises(mcmo.InputError, match=r"BAP1 .* 3 mutant and 57 wild type, where the minimum is 6"):
        mcmo.train(table, ["VHL", "BAP1"])
    study = mcmo.evaluate(table, classifier=quick())
    assert list(study) == ["VHL"]
    assert any("BAP1 has too few" in note for note in study.notes)


def test_empty_infinite_and_constant_features_are_handled_with_a_note():
    table = simulated_table().assign(geometry_roundness=1.0, texture_entropy=np.nan)
    table.loc[:3, "intensity_variance"] = [np.inf, -np.inf, np.nan, np.nan]
    study = mcmo.evaluate(table, "VHL", classifier=quick())
    assert study["VHL"].auc.mean > 0.8
    assert all(name in " ".join(study.notes) for name in ("geometry_roundness", "intensity_variance"))


def test_a_test_set_is_scored_by_a_model_that_never_saw_it():
    table = simulated_table(80).assign(split=["train"] * 60 + ["test"] * 20)
    with_test = mcmo.evaluate(table, "VHL", classifier=quick())
    scores = mcmo.train(table[:60], "VHL", classifier=quick()).predict_table(table[60:])["score"]
    assert with_test["VHL"].test.scores[0] == pytest.approx(scores.to_numpy(), abs=1e-7)
    assert with_test["VHL"].test.metrics["auc"].mean == pytest.approx(
        roc_auc_score(table["VHL"][60:], scores)
    )


def test_new_thresholds_give_the_model_and_figures_of_a_new_search(model):
    moved = model.with_thresholds(0.99, 0.3).genes["VHL"]
    searched = mcmo.train(simulated_table(), "VHL", classifier=quick(thresholds=(0.99, 0.3))).genes["VHL"]
    assert moved.validation.metrics == searched.validation.metrics
    assert moved.validation.calibration == searched.validation.calibration
    assert np.array_equal(moved.ensemble.chosen, searched.ensemble.chosen)
    balanced = model.genes["VHL"].validation.metrics
    assert moved.validation.metrics["sensitivity"].mean > balanced["sensitivity"].mean
    assert moved.validation.metrics["specificity"].mean < balanced["specificity"].mean


def test_thresholds_move_a_combined_model_even_when_the_image_adds_nothing():
    table = simulated_table(signal=0)
    table["age"] = np.random.default_rng(2).normal(55 + 10 * table["VHL"], 8)
    model = mcmo.train(table, "VHL", clinical="age", classifier=quick())
    for thresholds, lean in (((0.9, 0.3), 0.6), ((0.3, 0.9), -0.6)):
        metrics = model.with_thresholds(*thresholds).genes["VHL"].validation.metrics
        assert metrics["sensitivity"].mean - metrics["specificity"].mean == pytest.approx(lean, abs=0.15)


def test_the_icc_filter_drops_the_feature_that_readers_disagree_on():
    gene = mcmo.train(with_second_reader(simulated_table()), "VHL", min_icc=0.8, classifier=quick()).genes[
        "VHL"
    ]
    assert gene.validation.cases == 60
    assert gene.predictor.preparation.kept.tolist() == [name != "texture_entropy" for name in FEATURES]
    with pytest.raises(mcmo.InputError, match="stability"):
        mcmo.train(simulated_table(), "VHL", min_icc=0.8)


def test_harmonising_recovers_a_signal_that_the_scanners_hide():
    table = simulated_table(90, signal=1.5).assign(scanner=list("ABC") * 30)
    table[FEATURES] += np.tile([[-6], [0], [6]], (30, 1))
    plain = mcmo.evaluate(table, "VHL", classifier=quick())["VHL"]
    harmonised = mcmo.train(table, "VHL", harmonize="scanner", classifier=quick())
    assert harmonised.genes["VHL"].validation.metrics["auc"].mean > max(plain.auc.mean + 0.03, 0.78)
    assert "scanner 'D'" in " ".join(harmonised.predict_table(table.assign(scanner="D")).attrs["notes"])
    with pytest.raises(mcmo.InputError, match="also needs: scanner"):
        harmonised.predict_table(table.drop(columns="scanner"))


def test_the_permutation_test_finds_a_signal_and_stops_early_on_noise():
    study = mcmo.evaluate(simulated_table(), permutations=19, classifier=quick())
    assert study["VHL"].permutation.p_value == 0.05
    assert study["BAP1"].permutation.p_value == 5 / len(study["BAP1"].permutation.shuffled_aucs)
    assert "Of 19 shuffles of the labels, 0 did as well: p = 0.05." in " ".join(verdicts(study)["VHL"])


def test_progress_counts_every_fit_and_can_stop_the_work():
    steps = []

    def stop_at_three(stage, done, total):
        if stage.startswith("Validating"):
            steps.append((done, total))
            if done == 3:
                raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        mcmo.train(simulated_table(), classifier=quick(), progress=stop_at_three)
    assert steps == [(done, 42) for done in range(4)]
