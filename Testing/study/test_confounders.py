"""With no signal in the image, nothing may be claimed, whatever the columns are called."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import mcmo
from mcmo.validation import check_column, repeated_folds
from support.studies import FEATURES, quick, said, simulated_table

CASES = 100


def confounded(cases=CASES, seed=0):
    """The features and the label both follow a hidden level, and not each other."""
    table, rng = simulated_table(cases, signal=0, seed=seed), np.random.default_rng([seed, 1])
    level = np.where(rng.random(cases) < 0.9, table["VHL"], 1 - table["VHL"])
    table[["texture_contrast", "texture_entropy", "geometry_roundness"]] += 2.0 * level[:, None]
    return table, level


def evaluate(table, **options):
    return mcmo.evaluate(table, "VHL", classifier=quick(), **options)


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("Klinik", lambda level, rng: np.array(["Nord", "Süd"])[level]),
        ("phase", lambda level, rng: np.array(["arterial", "venous"])[level]),
        ("层厚", lambda level, rng: np.array([1.25, 5.0])[level]),
        ("dose", lambda level, rng: (200 + 150 * level + rng.normal(0, 20, CASES)).round(1)),
        (
            "fecha",
            lambda level, rng: [
                f"{2010 + 8 * high}-{rng.integers(1, 13):02}-{rng.integers(1, 29):02}" for high in level
            ],
        ),
        ("flag", lambda level, rng: np.array(["", "x"])[level]),
    ],
)
def test_a_column_that_explains_the_model_is_named_and_nothing_is_claimed(name, values):
    table, level = confounded()
    study = evaluate(table.assign(**{name: values(level, np.random.default_rng(2))}))
    assert study["VHL"].auc.low > 0.5
    assert study["VHL"].confounders == (name,)
    assert study["VHL"].to_json()["beats_chance"] is False
    assert f"the label may depend on the {name} alone" in said(study)
    assert "beats chance" not in said(study)


def test_a_column_of_the_label_sheet_counts_and_calls_are_withheld():
    table, level = confounded()
    sheet = table[["case_id", "VHL"]].assign(Ort=np.array(["A", "B"])[level])
    model = mcmo.train(table[["case_id", *FEATURES]], "VHL", labels=sheet, classifier=quick())
    predictions = model.predict_table(table)
    assert set(predictions["call"]) == {"indeterminate"}
    assert predictions["reasons"].str.contains("Ort").all()


def test_two_columns_that_only_explain_it_together_are_found():
    table, rng = simulated_table(300, signal=0), np.random.default_rng(3)
    for name, feature in (("site", "texture_contrast"), ("kernel", "texture_entropy")):
        level = np.where(rng.random(300) < 0.78, table["VHL"], 1 - table["VHL"])
        table[feature] += 4.0 * level
        table[name] = np.array(["A", "B"])[level]
    found = evaluate(table)["VHL"]
    assert min(found.sites[name].within.low for name in ("site", "kernel")) > 0.5
    assert not found.beats_chance


def test_gaps_that_follow_the_label_are_found_though_each_class_has_as_many():
    table, rng = simulated_table(CASES, signal=0), np.random.default_rng(1)
    table[FEATURES] = np.exp(table[FEATURES] / table[FEATURES].std())
    table.loc[(table["VHL"] == 1) & (rng.random(CASES) < 0.85), FEATURES[:3]] = np.nan
    table.loc[(table["VHL"] == 0) & (rng.random(CASES) < 0.85), FEATURES[3:]] = np.nan
    study = evaluate(table)
    assert study["VHL"].auc.low > 0.5
    assert study["VHL"].confounders == ("pattern of missing features",)


def test_what_describes_the_patient_withholds_nothing_and_the_user_can_declare_a_column_such():
    table, level = confounded()
    words = np.array(["I", "III"])[level]
    assert evaluate(table.assign(stage=words))["VHL"].beats_chance
    assert "naming it in `by=` or `clinical=` declares it such" in said(evaluate(table.assign(Qx=words)))
    assert evaluate(table.assign(Qx=words), by="Qx")["VHL"].beats_chance
    declared = evaluate(table.assign(scanner=words), by="scanner")
    assert not declared["VHL"].beats_chance
    assert "declares" not in said(declared)


def test_a_true_signal_outlasts_irrelevant_columns_and_one_that_follows_the_label():
    table, rng = simulated_table(CASES), np.random.default_rng(1)
    others = {f"note{n}": rng.choice(list("abc"), CASES) for n in range(6)}
    study = evaluate(table.assign(marker=rng.normal(1.5 * table["VHL"]).round(2), **others))
    assert study["VHL"].sites["marker"].predicts_label
    assert study["VHL"].beats_chance


def test_only_training_rows_withhold_calls():
    training = simulated_table(60, seed=4, prefix="T").assign(split="train", site=list("AB") * 30)
    test, level = confounded(80)
    table = pd.concat(
        [training, test.assign(split="test", site=np.array(["A", "B"])[level])], ignore_index=True
    )
    found = evaluate(table)["VHL"]
    assert (found.beats_chance, found.test.beats_chance, found.test_set.beats_chance) == (True, True, False)
    assert "positive" in set(mcmo.train(table, "VHL", classifier=quick()).predict_table(training)["call"])


def test_near_copies_share_a_fold_and_one_across_the_split_is_reported_with_the_result_without_it():
    rng = np.random.default_rng(0)
    table = simulated_table(70).assign(**{f"original_glcm_F{n}": rng.normal(size=70) for n in range(24)})
    measured = [name for name in table if name not in ("case_id", "VHL", "BAP1")]
    copies = table[:10].assign(case_id=[f"Q{n}" for n in range(10)])
    copies[measured] += rng.normal(0, 0.02, (10, len(measured)))
    table["split"], copies["split"] = ["train"] * 50 + ["test"] * 20, ["train"] * 7 + ["test"] * 3
    study = evaluate(pd.concat([table, copies], ignore_index=True))
    found = study["VHL"]
    folds = dict(zip(found.case_ids, found.validation.folds.assignment.T.tolist(), strict=True))
    assert all(folds[f"Q{n}"] == folds[f"P00{n}"] for n in range(7))
    assert (found.to_json()["patients"], found.to_json()["test"]["linked_to_training"]) == (57, 3)
    apart = ~np.char.startswith(found.test_set.case_ids, "Q")
    expected = roc_auc_score(found.test.folds.labels[apart], found.test.scores[0, apart])
    assert f"Without such cases, the test AUC is {expected:.2f}" in said(study)


def test_the_interval_within_a_column_has_delongs_plain_variance():
    rng = np.random.default_rng(0)
    labels = np.arange(400) % 2 == 0
    folds = repeated_folds(labels, np.arange(400), None, rounds=1, n_folds=5, seed=0)
    scores = rng.normal(labels * 0.5)[None]
    within = check_column(np.full(400, "one site"), SimpleNamespace(folds=folds, scores=scores), folds).within

    wins = scores[0, labels, None] > scores[0, ~labels]
    error = np.sqrt((wins.mean(0).var(ddof=1) + wins.mean(1).var(ddof=1)) / 200)
    assert within.mean == pytest.approx(wins.mean())
    assert within.high - within.low == pytest.approx(2 * 1.96 * error, rel=0.02)
