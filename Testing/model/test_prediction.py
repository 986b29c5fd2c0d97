from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import mcmo
from mcmo import report
from mcmo.dataset import Classes
from mcmo.model.scoring import explained, predict_rows, with_nudged_outlines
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
    (plain,) = predict_rows(model, "VHL", mutant[None], {})
    driver = explained(plain, gene.predictor, FEATURES, mutant, {}).drivers[0]
    middle_six = np.sort(simulated_table()["texture_contrast"])[27:33]
    assert (driver.feature, driver.training_median) == (
        "texture_contrast",
        pytest.approx(middle_six.mean(), abs=0.02),
    )
    at_median = USUAL[:1].assign(texture_contrast=driver.training_median)
    assert driver.effect == pytest.approx(plain.score - vhl(model, at_median)["score"].item())
    assert with_nudged_outlines(plain, gene.predictor, {"grown": mutant + 0.01}, {}).call == "positive"
    flipped = with_nudged_outlines(plain, gene.predictor, {"grown": mutant, "shrunk": wild}, {})
    assert flipped.call == "indeterminate"
    assert flipped.reasons == ("The call flips when the outline is nudged by one voxel (shrunk).",)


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


@pytest.fixture(scope="module")
def combined():
    rng, table = np.random.default_rng(1), simulated_table()
    stage = ["IV"] * 2 + ["I", "II"] * 29
    table = table.assign(age=rng.integers(40, 85, 60), stage=stage, scanner=["Aquilion", "Somatom"] * 30)
    model = mcmo.train(table, "VHL", clinical=["age", "stage"], classifier=quick())
    return replace(model, scanners={"scanner": ("Aquilion", "Somatom")})


@pytest.mark.parametrize(("age", "doubted"), [(744, True), (6.2, True), (-1, True), (33, False), (92, False)])
def test_only_a_value_far_outside_its_training_range_withholds_the_call(combined, age, doubted):
    rows = vhl(combined, USUAL.assign(age=age, stage="I"))
    assert (rows["call"] == "indeterminate").tolist() == [doubted] * 2
    assert rows["reasons"].str.contains(f"age is {age}, far outside").tolist() == [doubted] * 2


def test_a_scanner_that_training_never_saw_is_said_of_its_own_rows(combined):
    rows = vhl(combined, USUAL.assign(age=60, stage="I", Scanner=["SOMATOM", "Revolution"]))
    assert rows["notes"].tolist() == [
        "",
        "Training never saw scanner 'Revolution'. The model may do worse on its scans.",
    ]


def test_a_category_of_under_five_patients_counts_as_unknown_and_says_so(combined):
    rare, unknown = (vhl(combined, USUAL.assign(age=60, stage=stage)) for stage in ("IV", "unknown"))
    assert rare["score"].tolist() == unknown["score"].tolist()
    assert rare["notes"].str.contains("too few patients with stage 'IV'").all()


def test_a_confounded_model_withholds_its_calls_and_never_says_that_it_beats_chance(model):
    gene = replace(model.genes["VHL"], confounders=("Site ID",))
    confounded = replace(model, genes={"VHL": gene})
    assert (
        vhl(confounded, USUAL)["reasons"].tolist()
        == ["The model may only have learned to recognise Site ID."] * 2
    )
    assert "beats chance" in report.validation_sentence(model.genes["VHL"])
    assert "beats chance" not in report.validation_sentence(gene)
    assert report.metric_rows(confounded)[-1] == ["Beats chance", "not shown"]


def test_another_outcome_is_never_called_mutant(model):
    classes = Classes("grade 3 or 4", "grade 1 or 2", is_gene=False)
    gene = replace(model.genes["VHL"], classes=classes)
    high, low = predict_rows(
        replace(model, genes={"grade": gene}), "grade", USUAL[FEATURES].to_numpy(float), {}
    )
    assert report.headline(low) == "grade: screens negative (grade 1 or 2)"
    for sentence in (
        report.probability_sentence(low),
        report.predictive_value_sentence(high, gene.validation),
        report.validation_sentence(gene),
        report.metric_rows(replace(model, genes={"grade": gene}))[1][0],
    ):
        assert "grade 3 or 4" in sentence
        assert "muta" not in sentence


def test_a_notebook_shows_short_text_and_tables_in_which_names_stay_text(model):
    gene = model.genes["VHL"]
    prediction, _ = predict_rows(
        replace(model, genes={"<b>VHL": gene}), "<b>VHL", USUAL[FEATURES].to_numpy(float), {}
    )
    for shown in (model, gene, gene.predictor, gene.validation, prediction):
        assert len(repr(shown)) < 200
    for page in (prediction._repr_html_(), replace(model, name="<b>mine")._repr_html_()):
        assert "<table" in page
        assert "&lt;b&gt;" in page
    assert prediction.to_frame()["probability"].item() == prediction.probability
    assert model.to_frame().set_index("gene").loc["VHL", "auc_low"] == gene.validation.metrics["auc"].low
