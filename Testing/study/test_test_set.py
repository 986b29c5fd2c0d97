"""A test set gets the whole analysis, and each statistic can be had again from the exported predictions."""

import json
import re

import numpy as np
import pandas as pd
import pytest
from scipy import special, stats
from sklearn.metrics import brier_score_loss, confusion_matrix, roc_auc_score
from statsmodels.duration.survfunc import survdiff

import mcmo
from mcmo.report.export import held_out_predictions
from support import oracles
from support.studies import QUICK, quick, report_text, said, simulated_table

OPTIONS = {"outcome": "grade=3,4", "clinical": "age", "survival": "days,died"}


def graded(cases=130, seed=0):
    table, rng = simulated_table(cases, signal=1.5, seed=seed), np.random.default_rng([seed, 2])
    high = table.pop("VHL").to_numpy()
    return table.drop(columns="BAP1").assign(
        geometry_volume=np.exp(9 + 0.4 * high + table["geometry_volume"]),
        grade=2 * high + rng.integers(1, 3, cases),
        age=rng.normal(58 + 5 * high, 9).round(),
        days=np.ceil(rng.exponential(900 / (1 + 2 * high))),
        died=(rng.random(cases) < 0.7).astype(int),
        site=rng.choice(["North", "South"], cases),
        split=["train"] * (cases - 60) + ["test"] * 60,
    )


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("graded")
    graded().to_csv(folder / "table.csv", index=False)
    model = mcmo.train(
        folder / "table.csv", classifier=quick(), record=folder / "model.study.json", **OPTIONS
    )
    model.save(folder / "model.json")
    return folder


@pytest.fixture(scope="module", params=["split", "model"])
def tested(request, folder):
    """The test set's JSON and its exported rows."""
    if request.param == "split":
        study = mcmo.evaluate(study=folder / "model.study.json")
    else:
        study = mcmo.evaluate(folder / "table.csv", model=folder / "model.json", survival="days,died")
    rows = held_out_predictions(study).query("set != 'cross-validation'")
    return json.loads(json.dumps(study["grade"].to_json(), allow_nan=False))["test"], rows


def test_its_measures_are_the_textbook_ones(tested):
    result, rows = tested
    (tn, fp), (fn, tp) = confusion_matrix(rows["label"], rows["score"] > 0.5)
    assert list(result["confusion"].values()) == [tp, fn, fp, tn]
    wilson = stats.binomtest(tp, tp + fn).proportion_ci(method="wilson")
    assert list(result["sensitivity"].values()) == pytest.approx([tp / (tp + fn), *wilson])
    (auc,), variance = oracles.delong(rows["label"], rows["score"])
    assert result["auc"]["low"] == pytest.approx(auc - oracles.Z * np.sqrt(variance.item()))
    assert result["brier"]["mean"] == pytest.approx(brier_score_loss(rows["label"], rows["probability"]))
    slope, intercept = oracles.calibration_slope_and_intercept(
        rows["label"].to_numpy(), rows["probability"].to_numpy()
    )
    assert list(result["calibration"]["slope"].values()) == pytest.approx(slope, abs=1e-4)
    assert list(result["calibration"]["intercept"].values()) == pytest.approx(intercept, abs=1e-4)


def test_each_rival_is_compared_by_delongs_test(tested):
    result, rows = tested
    references = {"clinical": "score", "image": "score", "volume": "score_image"}
    assert set(result["comparisons"]) == set(references)
    for name, reference in references.items():
        aucs, covariance = oracles.delong(rows["label"], rows[reference], rows[f"score_{name}"])
        lead, found = aucs[0] - aucs[1], result["comparisons"][name]
        assert (found["auc"]["mean"], found["mcmo_advantage"]["auc"]["mean"]) == pytest.approx(
            (aucs[1], lead)
        )
        assert found["p_value"] == pytest.approx(
            2 * stats.norm.sf(abs(lead) / np.sqrt([1, -1] @ covariance @ [1, -1]))
        )


def test_it_is_measured_by_site(tested):
    result, rows = tested
    for site, part in rows.merge(graded()[["case_id", "site"]]).groupby("site"):
        assert result["subgroups"]["site"][site]["auc"]["mean"] == pytest.approx(
            roc_auc_score(part["label"], part["score"])
        )


def test_survival_follows_each_patients_mean_held_out_score(folder):
    study = mcmo.evaluate(study=folder / "model.study.json")
    scores = held_out_predictions(study).query("set == 'cross-validation'").groupby("case_id")["score"].mean()
    patients = graded().set_index("case_id").loc[scores.index]
    times, events, scores = patients["days"].to_numpy(), patients["died"].to_numpy() == 1, scores.to_numpy()
    found = study["grade"].to_json()["survival"]
    assert list(found["hazard_ratio"].values()) == pytest.approx(
        oracles.hazard_ratio(times, events, scores), rel=1e-4
    )
    adjusted = oracles.hazard_ratio(times, events, scores, np.cbrt(patients["geometry_volume"]))
    assert list(found["adjusted_hazard_ratio"].values()) == pytest.approx(adjusted, rel=1e-4)
    assert found["log_rank_p"] == pytest.approx(survdiff(times, events.astype(int), scores > 0.5)[1])
    assert found["c_index"]["mean"] == pytest.approx(oracles.c_index(times, events, scores))
    at_risk = [
        text.get_text()
        for text in mcmo.figures(study)["grade-survival"].axes[0].texts
        if text.get_position()[0] == 0
    ]
    assert at_risk == [str((scores <= 0.5).sum()), str((scores > 0.5).sum())]


@pytest.mark.parametrize(
    ("survival", "changes", "cause"),
    [
        ("days", {}, "takes two columns"),
        ("site,died", {}, "site must hold the time"),
        ("days,died", {"days": -5}, "0 or more"),
    ],
)
def test_survival_columns_that_cannot_be_used_are_refused(survival, changes, cause):
    with pytest.raises(mcmo.InputError, match=cause):
        mcmo.evaluate(graded().assign(**changes), outcome="grade=3,4", survival=survival)


def test_the_test_set_is_described_against_the_training_set(folder, tmp_path):
    table = graded()
    study = mcmo.evaluate(folder / "table.csv", model=folder / "model.json")
    mcmo.export_study(study, tmp_path)
    exported = pd.read_csv(tmp_path / "grade-test-characteristics.csv").set_index(["Variable", "Level"])
    training, test = (table.loc[table["split"] == side, "age"] for side in ("train", "test"))
    age = exported.loc["age", "median (quartiles)"]
    assert (age["Training (n = 70) median"], age["Test (n = 60) median"]) == (
        training.median(),
        test.median(),
    )
    assert age["p"] == pytest.approx(stats.ttest_ind(training, test, equal_var=False).pvalue)
    assert exported.loc[("site", "North"), "p"] == pytest.approx(
        stats.fisher_exact(pd.crosstab(table["site"], table["split"])).pvalue
    )
    text = report_text(study, tmp_path)
    assert "grade, development grade, test" in text
    assert not re.search("mutant|wild type", text, re.IGNORECASE)


def test_a_comparison_added_later_reaches_the_test_set(tmp_path):
    table = simulated_table(50).assign(split=["train"] * 30 + ["test"] * 20)
    table.to_csv(tmp_path / "table.csv", index=False)
    mcmo.train(tmp_path / "table.csv", preset="lasso", record=tmp_path / "record.json")
    study = mcmo.evaluate(study=tmp_path / "record.json", genes="vhl", compare=True)
    assert list(study) == ["VHL"]
    assert set(study["VHL"].test_set.rivals) == set(study["VHL"].rivals) == {"mcmo", "forest", "volume"}
    with pytest.raises(mcmo.InputError, match="predicts VHL, BAP1, and not TP53"):
        mcmo.evaluate(study=tmp_path / "record.json", genes="VHL,TP53")


def test_four_mutants_claim_nothing_and_a_failed_development_is_said_beside_the_test(tmp_path, run_mcmo):
    model = mcmo.train(simulated_table(60, signal=0.0, seed=3), "VHL", classifier=quick())
    assert not model.genes["VHL"].beats_chance
    model.save(tmp_path / "model.json")
    new = simulated_table(30, seed=9, prefix="X")
    ranks = model.predict_table(new)["score"].rank(ascending=False).to_numpy()
    for mutants, claimed in ((4, False), (12, True)):
        new.assign(VHL=(ranks <= mutants).astype(int)).to_csv(tmp_path / "new.csv", index=False)
        result = json.loads(
            run_mcmo("evaluate", tmp_path / "new.csv", "--model", tmp_path / "model.json", "--json").out
        )["VHL"]
        verdict = " ".join(result["verdict"])
        assert (result["auc"]["mean"], result["beats_chance"], result["development"]["beats_chance"]) == (
            1,
            claimed,
            False,
        )
        assert ("fewer than 6 patients" in verdict) is not claimed
        assert "not shown to beat chance in development" in verdict


@pytest.mark.parametrize("only", [(), ("texture_*", "geometry_roundness")])
def test_a_model_that_only_knows_the_size_beats_chance_but_does_not_add_to_it(only):
    table = simulated_table(80, signal=0)
    table["geometry_volume"] += 2.0 * table["VHL"]
    table["texture_entropy"] = table["geometry_volume"] + 0.3 * table["texture_entropy"]
    study = mcmo.evaluate(table, "VHL", features=only, classifier=quick())
    result, folds = study["VHL"].to_json(), study["VHL"].validation.folds
    assert (result["beats_chance"], result["adds_to_size"]) == (True, False)
    by_size = np.mean(
        [roc_auc_score(table["VHL"][cases], table["geometry_volume"][cases]) for _, cases in folds]
    )
    assert f"tumour size, which alone gives {by_size:.2f}" in said(study)


def test_a_model_adds_to_a_useless_size_and_a_table_with_no_size_says_nothing_of_it():
    assert (
        mcmo.evaluate(simulated_table(80), "VHL", classifier=quick())["VHL"].to_json()["adds_to_size"] is True
    )
    study = mcmo.evaluate(simulated_table(30).drop(columns="geometry_volume"), "VHL", classifier=quick())
    assert "adds_to_size" not in study["VHL"].to_json()
    assert "size" not in said(study)


def test_the_printed_formula_gives_the_saved_models_scores(tmp_path, run_mcmo):
    table = graded()
    table.to_csv(tmp_path / "table.csv", index=False)
    outputs = ("-o", tmp_path / "model.json", "--report", tmp_path / "study.html")
    assert (
        run_mcmo(
            "train", tmp_path / "table.csv", "--outcome", "grade=3,4", "--preset", "lasso", *outputs, *QUICK
        ).status
        == 0
    )
    formula = re.search(
        r"Radiomics score for grade = ([^<]+)<", (tmp_path / "study.html").read_text(encoding="utf-8")
    )[1]
    assert "texture_contrast" in formula
    scores = mcmo.load_model(tmp_path / "model.json").predict_table(table)["score"]
    assert special.expit(table.eval(formula)).to_numpy() == pytest.approx(scores.to_numpy(), abs=1e-6)


def test_a_study_suits_a_notebook(folder):
    study = mcmo.evaluate(study=folder / "model.study.json")
    evaluation = study["grade"]
    assert (
        max(
            len(repr(part))
            for part in (study, evaluation, evaluation.validation, evaluation.rivals["volume"])
        )
        < 200
    )
    assert study.to_frame().loc[("grade", "test"), "auc_low"] == evaluation.test.metrics["auc"].low
    assert f"<td>{evaluation.auc.mean:.2f}</td>" in study._repr_html_()
    legend = mcmo.figures(study)["grade-test-roc"].axes[0].get_legend()
    assert [text.get_text().split()[0] for text in legend.get_texts()] == [
        "Combined",
        "Image",
        "Clinical",
        "Size",
    ]
