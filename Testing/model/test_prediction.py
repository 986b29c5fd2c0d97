import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import mahalanobis
from sklearn.linear_model import LogisticRegression

import mcmo
from mcmo.learning.clinical import fit_clinical
from mcmo.learning.novelty import fit_novelty
from mcmo.model.prediction import explained, predict_rows
from support.studies import FEATURES, quick, simulated_table

USUAL = pd.DataFrame(
    [["mutant", 0, 0, 90, 0, 2.5, 0], ["wild", 0, 0, 90, 0, -0.5, 0]], columns=["case_id", *FEATURES]
)


@pytest.fixture(scope="module")
def model():
    return mcmo.train(simulated_table().assign(phase="arterial"), classifier=quick())


def vhl(model, table):
    return model.predict_table(table).query("gene == 'VHL'")


def test_a_validated_model_calls_usual_cases(model):
    mutant, wild = vhl(model, USUAL).itertuples()
    assert (mutant.call, mutant.reasons, wild.call) == ("positive", "", "negative")
    assert wild.probability < mutant.base_rate == 0.4 < mutant.probability


def test_a_model_with_no_signal_is_indeterminate_and_gives_about_the_prevalence(model):
    rows = model.predict_table(simulated_table(seed=3)).query("gene == 'BAP1'")
    assert set(rows["call"]) == {"indeterminate"}
    assert rows["reasons"].str.contains("not shown to beat chance").all()
    assert rows["probability"].to_numpy() == pytest.approx(0.3, abs=0.12)


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"intensity_mean": 190}, "mean of 190 HU is unlike"),
        ({"geometry_volume": 30}, "taken together, are unlike"),
        ({"mcmo_segment": "Left kidney"}, "named like an organ"),
        ({"phase": "unenhanced"}, "trained on the arterial phase"),
        (dict.fromkeys(FEATURES[1:], np.nan), "features are missing"),
    ],
)
def test_a_doubtful_case_is_indeterminate_with_its_reason(model, change, reason):
    rows = vhl(model, USUAL.assign(**change))
    assert set(rows["call"]) == {"indeterminate"}
    assert rows["reasons"].str.contains(reason).all()


def test_reordered_and_added_columns_change_nothing_and_a_missing_one_is_named(model):
    pd.testing.assert_frame_equal(vhl(model, USUAL.iloc[:, ::-1].assign(extra=5.5)), vhl(model, USUAL))
    with pytest.raises(mcmo.InputError, match="texture_entropy"):
        model.predict_table(USUAL.drop(columns="texture_entropy"))


def test_a_model_from_a_table_of_unknown_settings_names_the_option_that_scans_need(model):
    with pytest.raises(mcmo.InputError, match=r"tables only.*settings"):
        model.predict_case("ct.nii.gz", "mask.nii.gz")


def test_the_signal_feature_drives_the_score_and_a_flip_with_the_contour_is_indeterminate(model):
    gene, (mutant, wild) = model.genes["VHL"], USUAL[FEATURES].to_numpy(float)
    (plain,) = predict_rows(gene, mutant[None], {}, ())
    steady = explained(plain, gene, FEATURES, mutant, {}, {"grown": mutant + 0.01})
    at_median = USUAL[:1].assign(texture_contrast=simulated_table()["texture_contrast"].median())
    assert (steady.call, steady.drivers[0].feature) == ("positive", "texture_contrast")
    assert steady.drivers[0].effect == pytest.approx(plain.score - vhl(model, at_median)["score"].item())
    flipped = explained(plain, gene, FEATURES, mutant, {}, {"grown": mutant, "shrunk": wild})
    assert flipped.call == "indeterminate"
    assert flipped.reasons == ("The call flips when the contour changes by one voxel (shrunk).",)


def test_the_distance_limit_is_the_largest_of_the_refitted_leave_one_out_distances():
    values = simulated_table(25)[FEATURES].to_numpy()
    standard, distances = (values - values.mean(axis=0)) / values.std(axis=0), []
    for case in range(25):
        others = np.delete(standard, case, axis=0)
        precision = np.linalg.inv(0.8 * np.cov(others.T) + 0.2 * np.eye(6))
        distances.append(mahalanobis(standard[case], others.mean(axis=0), precision) ** 2)
    assert fit_novelty(values, FEATURES, np.ones(6)).largest_distance == pytest.approx(max(distances))


def test_the_clinical_model_is_scikit_learns_on_standardised_and_one_hot_columns():
    rng = np.random.default_rng(0)
    age, stage, labels = rng.normal(60, 9, 80), rng.choice(["I", "II", "III"], 80), rng.random(80) < 0.3
    image = rng.normal(0.5 + 0.1 * labels, 0.1)
    design = np.column_stack([(age - 60) / age.std(), pd.get_dummies(stage), image / image.std()]).astype(
        float
    )
    expected = LogisticRegression(class_weight="balanced", tol=1e-9).fit(design, labels).predict_proba(design)
    columns = {"age": age, "stage": stage}
    assert fit_clinical(columns, labels, image).score(columns, image[:, None]) == pytest.approx(
        expected[:, 1:], abs=1e-3
    )
    assert fit_clinical(columns, labels, -image).image_slope == 0


def test_a_combined_model_asks_for_its_variables_and_checks_them(tmp_path):
    table = simulated_table(40)
    table = table.assign(age=np.random.default_rng(1).normal(55 + 12 * table["VHL"], 6), sex=["F", "M"] * 20)
    mcmo.train(table, "VHL", clinical=["age", "sex"], classifier=quick()).save(tmp_path / "model.json")
    model = mcmo.load_model(tmp_path / "model.json")
    young, unknown, old = (vhl(model, USUAL.assign(Age=age, SEX="f"))["score"] for age in (45, "unknown", 75))
    assert ((young < unknown) & (unknown < old)).all()
    for columns, message in [
        ({"age": 60}, "also needs: sex"),
        ({"age": "sixty", "sex": "F"}, "not a number"),
        ({"age": 60, "sex": "woman"}, "knows only: F, M"),
    ]:
        with pytest.raises(mcmo.InputError, match=message):
            model.predict_table(USUAL.assign(**columns))


def test_a_long_table_shows_progress_and_gives_each_row_its_own_result(model):
    long, steps = pd.concat([USUAL[:1]] * 1000 + [USUAL[1:]]), []
    rows = model.predict_table(long, progress=lambda *step: steps.append(step)).query("gene == 'VHL'")
    assert rows["score"][-2:].tolist() == pytest.approx(vhl(model, USUAL)["score"].tolist())
    assert steps[-2:] == [("Predicting", 1, 2), ("Predicting", 2, 2)]


@pytest.mark.parametrize("phase", ["NP", "ns", "None"])
def test_a_phase_that_looks_like_a_word_for_missing_is_another_phase(model, phase):
    assert set(vhl(model, USUAL.assign(phase=phase))["call"]) == {"indeterminate"}
    assert "indeterminate" not in set(vhl(model, USUAL.assign(phase=["Arterial", "n/a"]))["call"])


def test_a_model_reads_its_own_table_as_training_did(tmp_path):
    table = simulated_table(40).assign(creatinine=np.linspace(0.615, 1.595, 40).round(3))
    table.loc[3, "creatinine"] = np.nan
    table.to_csv(tmp_path / "table.csv", sep=";", decimal=",", na_rep="-", index=False)
    model = mcmo.train(tmp_path / "table.csv", "VHL", clinical="creatinine", classifier=quick())
    expected = model.genes["VHL"].predictor.score(
        table[FEATURES].to_numpy(), {"creatinine": table["creatinine"].to_numpy()}
    )
    assert vhl(model, tmp_path / "table.csv")["score"].tolist() == pytest.approx(expected)
