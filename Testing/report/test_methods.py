"""The methods, the flow and the checklist must describe the study that was run."""

import numpy as np
import pandas as pd
import pytest

import mcmo
from mcmo.report import parts_of
from mcmo.report.parts import Table
from mcmo.report.sections.methods import Methods
from support.studies import FEATURES, quick, report_text, simulated_table


def described(study):
    tables = {part.key: part for part in parts_of(study) if isinstance(part, Table)}
    flow = {step: count for step, count, _ in tables["flow"].body}
    return (
        " ".join(Methods(study).parts()),
        flow,
        {item.topic: item.answer for item in tables["checklists"].body},
    )


def test_cross_validation_with_second_tumours_unlabelled_patients_and_mixed_phases():
    table = simulated_table(50).sort_values("VHL", ignore_index=True)
    table["patient_id"] = [f"N{max(row, 4 + row % 2) if row < 4 else row}" for row in range(50)]
    table["phase"] = ["arterial"] * 20 + ["venous"] * 30
    table.loc[[10, 11, 12], "VHL"] = np.nan
    methods, flow, checklist = described(mcmo.evaluate(table, "VHL", classifier=quick(random_state=7)))
    assert "used 43 patients with 47 tumours (20 mutant) for development" in methods
    assert "Contrast phases were mixed: 30 venous and 13 arterial." in methods
    assert "4 rounds of stratified 5-fold cross-validation (seed 7)" in methods
    assert "4 solutions and 1 generation." in methods
    assert not any(word in methods for word in ("test set", "ComBat", "Survival", "shuffles"))
    assert (flow["Rows in the table"], flow["Patients in the study"]) == (50, 46)
    assert (flow["VHL: no label"], flow["VHL: trained and cross-validated"]) == (3, 43)
    assert (
        checklist["A test set from the same source"] == checklist["A test set from elsewhere"] == "Not done."
    )


def test_a_held_out_site_is_from_elsewhere_and_is_not_harmonised():
    table = simulated_table(60).assign(
        site=list("AB") * 20 + ["C"] * 20, split=["train"] * 40 + ["test"] * 20
    )
    study = mcmo.evaluate(table, "VHL", harmonize="site", preset="lasso", fix_sensitivity=0.9)
    methods, flow, checklist = described(study)
    mutants = table.groupby("split")["VHL"].sum()
    assert (
        f"40 patients ({mutants['train']} mutant) for development and 20 patients ({mutants['test']} mutant) "
        "for testing" in methods
    )
    assert "Every test patient came from a site that training did not have." in methods
    assert "No test case was harmonised" in methods
    assert "The model was a lasso" in methods
    assert "set for a sensitivity of 0.9" in methods
    assert "support vector" not in methods
    assert (flow["VHL: trained and cross-validated"], flow["VHL: tested"]) == (40, 20)
    assert checklist["A test set from the same source"] == "Not done."
    assert checklist["A test set from elsewhere"] == "See 'Performance'."


def test_a_saved_model_on_later_patients_of_its_own_sites():
    model = mcmo.train(
        simulated_table(40).assign(site=list("AB") * 20), "VHL", harmonize="site", classifier=quick()
    )
    later = simulated_table(30, seed=5, prefix="X").assign(site=list("AB") * 15)
    methods, flow, checklist = described(mcmo.evaluate(later, model=model))
    assert "used 30 patients (12 mutant) for testing." in methods
    assert "None of the 30 test patients came from a site that training did not have." in methods
    assert "30 of the 30 test patients were harmonised" in methods
    assert "Wilson's for proportions and DeLong's for the AUC" in methods
    assert "cross-validation" not in methods
    assert flow == {
        "Rows in the table": 30,
        "Tumours in the study": 30,
        "Patients in the study": 30,
        "VHL: tested": 30,
    }
    assert checklist["A test set from the same source"] == "See 'Performance'."
    assert checklist["A test set from elsewhere"] == "Not done."


def test_a_page_holds_counts_and_shared_reasons_but_no_id_and_no_remark(tmp_path):
    table = simulated_table(44, prefix="Zqid").assign(sex=["F", "M"] * 21 + ["F", "ask Zqnurse"])
    table["exclude_reason"] = ["Zqname moved", "motion", "motion"] + [""] * 41
    twice = table[:1].assign(reader="second", **{FEATURES[0]: 9.0})
    table = pd.concat([table.assign(reader="first"), twice])
    sheet = pd.concat(
        [table[:44][["case_id", "VHL"]], pd.DataFrame({"case_id": ["Zqother 778"], "VHL": [1]})]
    )
    study = mcmo.evaluate(table.drop(columns="VHL"), "VHL", labels=sheet, by="sex", classifier=quick())
    text = report_text(study, tmp_path)
    flow = mcmo.figures(study)["flow"].axes[0].texts
    assert "Zq" not in text + " ".join(box.get_text() for box in flow)
    assert "excluded: motion 2" in text
    assert "Zqother" in " ".join(study.notes)


@pytest.mark.parametrize(("preset", "shown"), [("robust", False), ("paper", True)])
def test_the_similarity_scores_and_the_papers_t_test_appear_under_its_preset_alone(preset, shown):
    study = mcmo.evaluate(simulated_table(30), "VHL", classifier=quick(preset=preset))
    headers = {part.key: part.header for part in parts_of(study) if isinstance(part, Table)}
    assert ("Sim-sensitivity" in headers["performance"]) is shown
    assert ("Unpaired t-test p" in headers["VHL-comparison"]) is shown
    assert "Paired p" in headers["VHL-comparison"]
