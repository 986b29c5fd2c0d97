import shutil

import numpy as np
import pytest
from sklearn.metrics import brier_score_loss, roc_auc_score

import mcmo
from mcmo.learning import fitting
from mcmo.study import provenance
from support.studies import FEATURES, quick, simulated_table


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    table = simulated_table(40).assign(site=list("AB") * 20)
    table.drop(columns="VHL").to_csv(folder / "table.csv", index=False)
    table[["case_id", "VHL"]].to_csv(folder / "labels.csv", index=False)
    model = mcmo.train(
        folder / "table.csv",
        "VHL",
        labels=folder / "labels.csv",
        classifier=quick(),
        record=folder / "model.study.json",
    )
    model.save(folder / "model.json")
    return folder


@pytest.fixture
def moved(trained, tmp_path):
    return shutil.copytree(trained, tmp_path / "a year later")


def test_a_record_rebuilds_every_table_and_figure_exactly_with_no_fit(trained, moved, tmp_path, monkeypatch):
    fresh = mcmo.evaluate(trained / "table.csv", "VHL", labels=trained / "labels.csv", classifier=quick())
    monkeypatch.setattr(fitting, "fit_ensemble", None)
    files = []
    for name, study in (("fresh", fresh), ("reopened", mcmo.evaluate(study=moved / "model.study.json"))):
        mcmo.export_study(study, tmp_path / name)
        mcmo.write_report(study, tmp_path / name / "report.html")
        files.append({path.name: path.read_bytes() for path in (tmp_path / name).iterdir()})
    assert files[0] == files[1]
    assert {"performance.csv", "held-out-predictions.csv", "VHL-roc.svg", "VHL-roc.png", "flow.svg"} <= set(
        files[0]
    )


def test_a_changed_or_missing_input_and_a_new_library_are_named(moved, monkeypatch):
    (moved / "table.csv").unlink()
    (moved / "labels.csv").write_text("case_id,VHL\n")
    versions = provenance.library_versions()
    monkeypatch.setattr(provenance, "library_versions", lambda: versions | {"numpy": "9.0"})
    notes = " ".join(mcmo.evaluate(study=moved / "model.study.json").notes)
    assert "table.csv is no longer where" in notes
    assert "labels.csv has changed" in notes
    assert f"numpy was {np.__version__} in the study, and is 9.0 now" in notes


def test_a_comparison_is_added_on_the_recorded_folds(moved):
    before = mcmo.evaluate(study=moved / "model.study.json")
    after = mcmo.evaluate(study=moved / "model.study.json", compare=True)
    assert after["VHL"].metrics == before["VHL"].metrics
    assert after.notes == before.notes
    lasso, folds = after["VHL"].rivals["lasso"], before["VHL"].validation.folds
    expected = np.mean([roc_auc_score(folds.labels[cases], lasso.scores[r, cases]) for r, cases in folds])
    assert lasso.comparison.metrics["auc"].mean == pytest.approx(expected)
    assert after["VHL"].rivals["volume"].comparison.outcome == "better"
    assert len(after["VHL"].rivals) == 11


def test_a_study_whose_labels_came_from_a_folder_can_be_added_to(tmp_path):
    table, study = simulated_table(30), tmp_path / "portal"
    table.drop(columns="VHL").to_csv(tmp_path / "table.csv", index=False)
    variants = table.assign(
        Hugo_Symbol=np.where(table["VHL"], "VHL", "TTN"), Variant_Classification="Missense_Mutation"
    )
    study.mkdir()
    variants.rename(columns={"case_id": "Tumor_Sample_Barcode"}).iloc[:, [0, -2, -1]].to_csv(
        study / "data_mutations.txt", sep="\t", index=False
    )
    mcmo.train(
        tmp_path / "table.csv", "VHL", labels=study, classifier=quick(), record=tmp_path / "record.json"
    )
    for again in ({}, {"labels": study}):
        assert (
            mcmo.evaluate(study=tmp_path / "record.json", permutations=1, **again)["VHL"].permutation.p_value
            == 0.5
        )


def test_nothing_is_added_once_a_label_has_changed(moved):
    text = (moved / "labels.csv").read_text()
    (moved / "labels.csv").write_text(text.replace(",1\n", ",0\n", 1))
    with pytest.raises(mcmo.InputError, match=r"folds do not apply.*labels\.csv has changed"):
        mcmo.evaluate(study=moved / "model.study.json", compare=True)


def test_external_validation_measures_the_saved_models_own_predictions(trained):
    model, table = mcmo.load_model(trained / "model.json"), simulated_table(50, seed=5, prefix="X")
    evaluation = mcmo.evaluate(table.iloc[:, ::-1], model=model)["VHL"]
    predictions = model.predict_table(table)
    assert evaluation.auc.mean == pytest.approx(roc_auc_score(table["VHL"], predictions["score"]))
    assert evaluation.metrics["brier"].mean == pytest.approx(
        brier_score_loss(table["VHL"], predictions["probability"])
    )


def test_training_patients_are_refused_by_id_with_the_record_and_by_their_features_without(trained):
    with pytest.raises(mcmo.InputError, match="40 of these cases were in the model's training, such as P000"):
        mcmo.evaluate(simulated_table(50, seed=5), model=trained / "model.json")
    renamed = simulated_table(40, prefix="X")
    renamed[FEATURES] = renamed[FEATURES].round(10)
    with pytest.raises(mcmo.InputError, match="40 of these cases"):
        mcmo.evaluate(renamed, model=mcmo.load_model(trained / "model.json"))
