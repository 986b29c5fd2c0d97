import json

import pytest

from mcmo.validation import expected_width, patients_needed
from support.tables import write, write_features


@pytest.fixture
def table(tmp_path):
    rows = [
        f"P{n:02},{phase},A,{'test' if n >= 14 else 'train'},{['Bern', 'Graz'][n % 2]},"
        for n in range(16)
        for phase in ("arterial", "venous")
    ]
    more = ["P00,arterial,B,,,", "P00,arterial,mcmo:grown,,,", "P99,arterial,A,,,motion"]
    return write_features(
        tmp_path / "t.csv", "case_id,phase,reader,split,scanner,exclude_reason", *rows, *more
    )


@pytest.fixture
def labels(tmp_path):
    rows = [
        f"P{n:02},{n % 2},{int(n == 3)},{['yes', 'no'][n % 3 > 0]},{50 + n},{'FM'[n % 2]}"
        for n in range(1, 18)
    ]
    return write(tmp_path / "l.csv", 'case_id,VHL,BAP1,necrosis,"age (years, at CT)",sex', *rows)


@pytest.fixture
def check(run_mcmo):
    def answer(*words):
        status, out, _ = run_mcmo("check", *words, "--json")
        assert status == 0
        return json.loads(out)

    return answer


def test_it_counts_what_training_would_use(check, table, labels):
    answer = check(table, "--labels", labels, "--phase", "arterial")
    assert answer["problem"] is None
    assert [answer[key] for key in ("rows", "cases", "patients", "test_cases", "features")] == [
        35,
        16,
        16,
        2,
        1,
    ]
    assert answer["left_out"] == {
        "changed contour": 1,
        "excluded: motion": 1,
        "other phase": 16,
        "second reading": 1,
    }
    vhl = answer["genes"]["VHL"]
    assert vhl.pop("classes")["positive"] == "mutant"
    assert vhl.pop("interval_width") == expected_width(7, 6)
    assert vhl.pop("patients_needed") == patients_needed(7 / 13)
    assert vhl == {
        "sources": [str(labels)],
        "matched": 15,
        "mutant": 8,
        "wild_type": 7,
        "missing": 1,
        "unmatched_cases": ["P00"],
        "unmatched_labels": ["P16", "P17"],
        "too_few": None,
    }
    assert "1 mutant and 12 wild type" in answer["genes"]["BAP1"]["too_few"]


def test_it_lists_the_choices_before_a_phase_is_chosen(check, table, labels):
    answer = check(table, "--labels", labels)
    assert (answer["needs_phase"], answer["phase"]) == (True, None)
    assert "--phase" in answer["problem"]
    assert answer["phases"] == {"arterial": 16, "venous": 16}
    assert answer["genes"]["VHL"]["mutant"] == 8
    assert (answer["second_readers"], answer["stability"]) == (["B"], True)
    assert list(answer["other_labels"]) == ["necrosis"]
    assert answer["clinical_columns"] == {
        "age (years, at CT)": "numeric",
        "necrosis": "categorical",
        "sex": "categorical",
    }
    assert answer["group_columns"] == {"necrosis": 2, "scanner": 2, "sex": 2}


def test_it_answers_before_there_are_labels(check, table):
    answer = check(table, "--phase", "venous")
    assert (answer["cases"], answer["genes"]) == (16, {})
    assert "--labels" in answer["problem"]


def test_names_may_be_repeated_or_separated_by_commas(check, table, labels):
    words = ["--gene", "necrosis, bap1", "--gene", "VHL", "--clinical", "age (years, at CT),sex"]
    assert list(check(table, "--labels", labels, *words)["genes"]) == ["necrosis", "bap1", "VHL"]


def test_it_prints_the_counts_and_the_unmatched_ids(run_mcmo, table, labels):
    status, out, _ = run_mcmo("check", table, "--labels", labels)
    assert status == 0
    assert ["VHL", "15", "8", "7", "1"] in [line.split()[:5] for line in out.splitlines()]
    assert "Not in the label files (VHL, BAP1): P00" in out
    assert "Not in the table (VHL, BAP1): P16, P17" in out
    assert "Not ready to train" in out
    assert "Patient or tumour: age (years, at CT), necrosis, sex" in " ".join(out.split())


def test_it_offers_outcomes_survival_and_phases_only_where_the_data_has_them(check, table, labels, tmp_path):
    rows = [f"P{n:02},G{'123X'[n % 4]},{100 * n},{['Alive', 'Dead'][n % 2]}" for n in range(16)]
    sheet = write(tmp_path / "s.csv", "case_id,grade,os_days,vital status", *rows)
    answer = check(table, "--labels", sheet)
    assert answer["outcome_columns"]["grade"] == {"G1": 4, "G2": 4, "G3": 4}
    assert answer["survival"] == {"times": ["os_days"], "events": ["vital status"]}
    assert answer["combinable_phases"] == ["arterial", "venous"]
    assert (answer["roles"]["geometry_volume"], answer["roles"]["scanner"]) == ("feature", "site or scanner")
    plain = check(write_features(tmp_path / "p.csv", "case_id,VHL", "a,1", "b,0"))
    assert not any([plain["outcome_columns"], plain["survival"]["times"], plain["combinable_phases"]])


def test_a_misspelt_gene_is_refused_in_one_line(run_mcmo, table, labels):
    status, out, err = run_mcmo("check", table, "--labels", labels, "--gene", "BPA1")
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert "Did you mean BAP1?" in err
