import random
from dataclasses import fields

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mcmo.base.errors import InputError
from mcmo.dataset import load_dataset
from mcmo.features.settings import FeatureSettings
from support.tables import plain, write, write_features, write_maf


@pytest.fixture
def table(tmp_path):
    return lambda header, *rows: write_features(tmp_path / "t.csv", header, *rows)


@pytest.fixture
def sheet(tmp_path):
    return lambda *lines: write(tmp_path / "l.csv", *lines)


def vhl(dataset):
    return dict(zip(dataset.case_ids, plain(dataset.labels["VHL"]), strict=True))


def noted(dataset, text):
    return any(text in note for note in dataset.notes)


def flow(dataset):
    return tuple((entry.reason, entry.rows) for entry in dataset.left_out)


def volumes(dataset):
    return dataset.values[:, 0].tolist()


def assert_same(first, second):
    for name in {field.name for field in fields(first)} - {"columns", "join"}:
        np.testing.assert_equal(getattr(first, name), getattr(second, name), name)
    pd.testing.assert_frame_equal(first.columns, second.columns)


class TestJoin:
    def test_ids_join_as_exact_text_and_the_unmatched_of_both_sides_are_listed(self, table, sheet):
        labels = sheet("case_id,VHL", "P1,1", "7,1", "P100,0", "=1+1,0", "<script>,NS")
        dataset = load_dataset(table("case_id", "P1", "P10", "007", "'=1+1", "<script>"), labels=labels)
        assert vhl(dataset) == {"007": None, "<script>": None, "=1+1": 0, "P1": 1, "P10": None}
        report = dataset.join["VHL"]
        assert (report.matched, report.mutant, report.wild_type, report.missing) == (3, 1, 1, 3)
        assert (report.unmatched_cases, report.unmatched_labels) == (("007", "P10"), ("7", "P100"))
        assert noted(dataset, "007 and 7")

    def test_labels_that_match_no_case_are_refused_with_both_kinds_of_id(self, table, sheet):
        with pytest.raises(InputError, match=r"No case.*such as P1; the labels have Q1"):
            load_dataset(table("case_id", "P1"), labels=sheet("case_id,VHL", "Q1,1"))

    def test_tcga_barcodes_of_one_patient_join_and_are_one_patient(self, table, tmp_path):
        maf = write_maf(
            tmp_path / "m.maf", "VHL Splice_Site TCGA-AA-0001-01A-11D", "TTN Silent TCGA-AA-0002-01"
        )
        ids = ["TCGA-AA-0001-01A", "TCGA-AA-0001_left", "TCGA-AA-0002", "tcga.aa.0001"]
        dataset = load_dataset(table("case_id", *ids), labels=[maf])
        assert plain(dataset.labels["VHL"]) == [1, 1, 0, 1]
        assert dataset.patient_ids == ("TCGA-AA-0001", "TCGA-AA-0001", "TCGA-AA-0002", "TCGA-AA-0001")

    def test_a_sheet_joins_on_whichever_of_its_ids_the_table_uses(self, table, sheet):
        labels = sheet("Sample ID,Patient ID,VHL", "S1,P1,1", "S2,P2,0", "S8,P9,0", "S9,P9,1")
        assert vhl(load_dataset(table("case_id", "S1", "S2"), labels=labels)) == {"S1": 1, "S2": 0}
        assert vhl(load_dataset(table("case_id,patient_id", "a,P1", "b,P1"), labels=labels)) == {
            "a": 1,
            "b": 1,
        }

    def test_numbered_cases_are_not_confused_with_numbered_patients(self, table, sheet):
        path = table("case_id,patient_id", "1,1", "2,1", "3,2")
        assert vhl(load_dataset(path, labels=sheet("patient_id,VHL", "1,1", "2,0"))) == {
            "1": 1,
            "2": 1,
            "3": 0,
        }
        assert vhl(load_dataset(path, labels=sheet("case_id,VHL", "1,1", "2,0"))) == {
            "1": 1,
            "2": 0,
            "3": None,
        }
        with pytest.raises(InputError, match="one patient's case id and another's patient id"):
            load_dataset(path, labels=sheet("id,VHL", "1,1", "2,0"))

    def test_label_files_override_the_table_only_for_the_patients_they_label(self, table, sheet):
        path = table("case_id,VHL,BAP1", "a,1,0", "b,0,0", "c,,1", "d,1,1")
        dataset = load_dataset(path, labels=sheet("case_id,VHL", "a,1", "b,1", "c,0"))
        assert vhl(dataset) == {"a": 1, "b": 1, "c": 0, "d": 1}
        assert noted(dataset, "1 label changed, 1 gained and 1 kept")
        assert noted(dataset, "No label file names BAP1")

    def test_a_maf_that_names_none_of_the_genes_is_refused_though_the_table_has_them(self, table, tmp_path):
        with pytest.raises(InputError, match=r"VHL is not named in .*m\.maf"):
            load_dataset(table("case_id,VHL", "a,1"), labels=write_maf(tmp_path / "m.maf", "TTN Silent a"))

    def test_the_default_is_the_three_genes_and_else_a_label_column(self, table):
        assert list(load_dataset(table("case_id,label,bap1,VHL", "a,1,0,1")).labels) == ["VHL", "BAP1"]
        assert list(load_dataset(table("case_id,Label", "a,1")).labels) == ["label"]
        assert list(load_dataset(table("case_id,High grade,VHL", "a,yes,0"), "high_grade").labels) == [
            "high_grade"
        ]
        with pytest.raises(InputError, match="Found no labels"):
            load_dataset(table("case_id", "a"))
        with pytest.raises(InputError, match="Did you mean PBRM1"):
            load_dataset(table("case_id,PBRM1", "a,1"), "PBMR1")


class TestPatients:
    def test_rows_of_one_patient_share_a_patient_id(self, table):
        dataset = load_dataset(table("case_id,Patient ID,VHL", "a,P1,1", "b,p1,0", "c,,0", "c,,0", "d,NA,1"))
        assert dataset.patient_ids == ("P1", "P1", "c", "c", "d")
        assert noted(dataset, "several rows for 2 patients")

    def test_a_label_sheet_may_give_the_patient_the_split_and_exclusions(self, table, sheet):
        rows = ["a,P1,train,,1", "b,P1,train,,1", "c,P2,test,,0", "d,P3,,papillary,0"]
        labels = sheet("case_id,patient_id,split,exclude_reason,VHL", *rows)
        dataset = load_dataset(table("case_id", *"abcd"), labels=labels)
        assert (dataset.patient_ids, dataset.is_test.tolist()) == (("P1", "P1", "P2"), [False, False, True])
        assert flow(dataset) == (("excluded: papillary", 1),)

    def test_a_case_of_two_patients_is_refused(self, table):
        with pytest.raises(InputError, match="belongs to patient P1 and to patient P2"):
            load_dataset(table("case_id,patient_id,VHL", "a,P1,1", "a,P2,1"))

    def test_rows_of_one_tumour_that_disagree_are_refused(self, table):
        with pytest.raises(InputError, match="a is mutant for VHL in one row"):
            load_dataset(table("case_id,reader,VHL", "a,R1,1", "a,R2,0"))


class TestPhases:
    ROWS = ("a1,P1,arterial,1", "a2,P1,Venous,", "b1,P2,Arterial,0", "c2,P3,Venous,0", "d,P4,,1")

    def test_several_phases_of_a_patient_are_refused_until_one_is_chosen(self, table):
        with pytest.raises(InputError, match=r"several phases of one patient, such as P1.*Arterial, Venous"):
            load_dataset(table("case_id,patient_id,phase,VHL", *self.ROWS))

    def test_the_chosen_phase_trains_with_the_label_of_any_phase(self, table):
        dataset = load_dataset(table("case_id,patient_id,phase,VHL", *self.ROWS), phase="venous")
        assert (vhl(dataset), dataset.phase) == ({"a2": 1, "c2": 0}, "Venous")
        assert flow(dataset) == (("other phase", 2), ("phase not stated", 1))

    def test_an_unknown_phase_is_refused_with_the_list(self, table):
        with pytest.raises(InputError, match=r"'late'\. Its phases are Arterial, Venous"):
            load_dataset(table("case_id,patient_id,phase,VHL", *self.ROWS), phase="late")

    def test_patients_who_differ_in_phase_train_together_with_a_note(self, table):
        dataset = load_dataset(table("case_id,phase,VHL", "a,arterial,1", "b,venous,0"))
        assert (len(dataset.case_ids), dataset.phase) == (2, None)
        assert noted(dataset, "1 arterial, 1 venous")

    def test_np_is_the_nephrographic_phase(self, table):
        dataset = load_dataset(table("case_id,phase,VHL", "a,CMP,1", "a,NP,1", "b,NP,0"), phase="np")
        assert (dataset.phase, volumes(dataset), list(dataset.columns["phase"])) == (
            "NP",
            [20, 30],
            ["NP"] * 2,
        )

    def test_the_only_phase_is_kept_and_a_table_with_none_may_be_told_its_phase(self, table):
        assert load_dataset(table("case_id,phase,VHL", "a,late,1", "b,Late.,0", "c,late,0")).phase == "late"
        assert load_dataset(table("case_id,VHL", "a,1"), phase="late").phase == "late"


class TestSplitAndExclusions:
    @pytest.mark.parametrize(
        ("words", "is_test"),
        [
            (["Train", "TEST", ""], [False, True, False]),
            (["training", "validation", "val"], [False, True, True]),
            (["train", "validation", "hold-out"], [False, False, True]),
        ],
    )
    def test_the_split_holds_out_the_test_set(self, table, words, is_test):
        rows = [f"{case},{word},1" for case, word in zip("abc", words, strict=True)]
        assert load_dataset(table("case_id,split,VHL", *rows)).is_test.tolist() == is_test

    @pytest.mark.parametrize(
        "rows", [("a,P1,train", "b,P1,test"), ("TCGA-AA-0001,,train", "TCGA-AA-0001-01,,test")]
    )
    def test_a_patient_on_both_sides_is_refused(self, table, rows):
        with pytest.raises(InputError, match="in both the training and the test set"):
            load_dataset(table("VHL,case_id,patient_id,split", *(f"1,{row}" for row in rows)))

    def test_one_row_gives_the_side_of_all_a_patients_rows(self, table):
        assert load_dataset(table("case_id,patient_id,split,VHL", "a,P1,test,1", "b,P1,,1")).is_test.all()

    def test_a_split_in_other_words_is_refused(self, table):
        with pytest.raises(InputError, match="row 2: the split is '1'"):
            load_dataset(table("case_id,split,VHL", "a,1,1"))

    def test_excluded_rows_are_counted_by_reason_and_their_labels_are_not_read(self, table):
        rows = ["a,,1", "b,motion,0", "c,Motion,1", "d,motion,", "e,not sequenced,papillary", "f,no,0"]
        dataset = load_dataset(table("case_id,exclude_reason,VHL", *rows))
        assert (dataset.case_ids, dataset.rows_read) == (("a", "f"), 6)
        assert flow(dataset) == (("excluded: motion", 3), ("excluded: not sequenced", 1))

    def test_a_table_with_no_row_left_is_refused(self, table):
        with pytest.raises(InputError, match=r"No row.*excluded: motion"):
            load_dataset(table("case_id,exclude_reason,VHL", "a,motion,1"))


class TestReadings:
    def test_the_reader_of_most_patients_trains_and_the_others_are_repeats(self, table):
        rows = [
            "a,junior,0.9,",
            "a,senior,,1",
            "b,Senior,,0",
            "b,mcmo:grown,0.8,1",
            "c,senior,,0",
            "d,junior,,1",
        ]
        dataset = load_dataset(table("case_id,reader,mcmo_dice,VHL", *rows))
        assert (volumes(dataset), vhl(dataset)) == ([20, 30, 50, 60], {"a": 1, "b": 0, "c": 0, "d": 1})
        assert dataset.repeat_names == ("junior", "mcmo:grown")
        none = np.nan
        np.testing.assert_equal(dataset.repeats[..., 0], [[10, none], [none, 40], [none, none], [none, none]])
        np.testing.assert_equal(dataset.dice[:2], [[0.9, none], [none, 0.8]])
        assert flow(dataset) == (("changed contour", 1), ("second reading", 1))

    def test_readers_of_equally_many_go_by_name_with_numbers_in_order(self, table):
        dataset = load_dataset(table("case_id,patient_id,reader,VHL", "x,P1,R10,1", "y,P1,R2,1"))
        assert (dataset.case_ids, dataset.repeat_names, dataset.dice) == (("y",), ("R10",), None)

    def test_readings_pair_by_case_id_where_a_patient_has_two_tumours(self, table):
        rows = ["left,P1,A,1", "right,P1,A,0", "right,P1,B,", "left,P1,B,"]
        dataset = load_dataset(table("case_id,patient_id,reader,VHL", *rows))
        assert (volumes(dataset), dataset.repeats.ravel().tolist()) == ([10, 20], [40, 30])

    def test_a_second_reading_does_not_bring_back_an_excluded_case(self, table):
        rows = ["a,A,papillary,1", "a,B,,1", "b,A,,0"]
        dataset = load_dataset(table("case_id,reader,exclude_reason,VHL", *rows))
        assert (dataset.case_ids, dataset.repeats) == (("b",), None)


class TestVariables:
    def test_clinical_variables_come_from_the_table_or_a_sheet_in_any_letter_case(self, table, sheet):
        labels = sheet("case_id;AGE;Stage", "a;61,5;II", "b;unknown;ii", "c;70;II", "d;55;n/a")
        path = table("case_id,Sex,VHL", "a,F,1", "b,f,0", "c,F,1", "d,M,0")
        dataset = load_dataset(path, labels=labels, clinical=["age", "sex", "stage"], columns=["SEX"])
        assert plain(dataset.clinical["age"]) == [61.5, None, 70, 55]
        assert dataset.clinical["stage"] == ("II", "II", "II", "")
        assert dataset.clinical["sex"] == tuple(dataset.columns["SEX"]) == ("F", "F", "F", "M")

    def test_a_dash_and_a_decimal_comma_are_read_as_in_a_feature(self, table):
        path = table("case_id,VHL,creatinine", 'a,1,"0,615"', "b,0,-", 'c,1,"1,234"')
        assert plain(load_dataset(path, columns="creatinine").variable("creatinine")) == [0.615, None, 1.234]
        assert plain(load_dataset(path, clinical="creatinine").clinical["creatinine"]) == [0.615, None, 1.234]

    def test_a_comma_parts_two_names_unless_it_is_in_one(self, table, sheet):
        labels = sheet('case_id,"Weight, kg",sex', "a,80,F", "b,70,M")
        text = "age, years,sex, Weight, kg"
        dataset = load_dataset(
            table('case_id,VHL,"Age, years"', "a,1,61", "b,0,52"), labels=labels, clinical=text
        )
        assert dataset.named == {text: ("age, years", "sex", "Weight, kg")}
        assert [list(values) for values in dataset.clinical.values()] == [[61, 52], ["F", "M"], [80, 70]]

    def test_a_value_on_one_phase_holds_for_the_others(self, table):
        path = table("case_id,phase,age,VHL", "a,early,61,1", "a,late,,")
        assert load_dataset(path, phase="late", clinical="age").clinical["age"].tolist() == [61]

    @pytest.mark.parametrize(
        ("cells", "cause"),
        [
            (["61", "70", "sixty"], "holds numbers, but for P2, 'sixty' is not a number"),
            (["61.5", '"1,234"'], "decimal mark or a thousands"),
            ([f"{age} y" for age in range(30)], "30 different words"),
            (["", "NA"], "has no values"),
        ],
    )
    def test_a_variable_that_is_neither_numbers_nor_categories_is_refused(self, table, cells, cause):
        path = table("case_id,VHL,age", *(f"P{n},1,{cell}" for n, cell in enumerate(cells)))
        with pytest.raises(InputError, match=cause):
            load_dataset(path, clinical="age")

    def test_a_variable_that_is_absent_disputed_or_the_label_is_refused(self, table, sheet):
        path = table("case_id,VHL,stage", "a,1,2")
        with pytest.raises(InputError, match=r"no column stag .*Did you mean stage"):
            load_dataset(path, group="stag")
        with pytest.raises(InputError, match=r"stage of a is '2' in .* but '3'"):
            load_dataset(path, labels=sheet("case_id,stage", "a,3"), clinical="stage")
        with pytest.raises(InputError, match="vhl is the label to predict"):
            load_dataset(path, clinical="vhl")

    def test_a_column_in_use_is_never_a_feature(self):
        frame = pd.DataFrame(dict.fromkeys(["f1", "psa", "unit", "ward"], (0.5, 7.5))).assign(label=[0, 1])
        assert load_dataset(frame, clinical="PSA", group="unit", columns="ward").feature_names == ("f1",)


class TestLeaks:
    @pytest.fixture
    def frame(self):
        values = np.random.default_rng(0).normal(size=(24, 12))
        return pd.DataFrame(values).add_prefix("f").assign(label=[0, 1] * 12, case_id=np.arange(100, 124))

    def test_an_ordinary_table_has_no_notes(self, frame):
        assert load_dataset(frame).notes == ()

    def test_the_label_under_another_name_is_refused(self, frame):
        with pytest.raises(InputError, match="z repeats label in other numbers"):
            load_dataset(frame.assign(z=frame.label * 2.5 - 1.25))

    def test_a_column_that_separates_the_classes_is_noted(self, frame):
        assert noted(load_dataset(frame.assign(z=frame.label * 100 + frame.f0)), "z alone nearly gives")

    def test_one_scan_under_two_ids_is_one_patient(self, frame):
        dataset = load_dataset(pd.concat([frame, frame[:1].assign(case_id=200)]))
        assert noted(dataset, "one patient: 100 and 200")
        assert dataset.patient_ids == (*dataset.case_ids[:-1], "100")

    def test_a_copy_brings_the_rest_of_its_patient_along(self, frame):
        patients = frame.assign(patient_id=frame.case_id // 2)
        copies = patients.iloc[[0, 2]].assign(case_id=[200, 201], patient_id=99)
        dataset = load_dataset(pd.concat([patients, copies]))
        joined = [
            case for case, who in zip(dataset.case_ids, dataset.patient_ids, strict=True) if who == "50"
        ]
        assert joined == ["100", "101", "102", "103", "200", "201"]

    def test_a_copy_of_a_training_case_cannot_test(self, frame):
        table = pd.concat([frame.assign(split="train"), frame[:1].assign(case_id=200, split="test")])
        with pytest.raises(InputError, match="100 and 200 have identical features"):
            load_dataset(table)


def test_declared_settings_that_cannot_give_the_features_are_refused():
    frame = pd.DataFrame({"case_id": ["a"], "VHL": 1, "original_glcm_Idm": 0.5})
    with pytest.raises(InputError, match="do not give the feature original_glcm_Idm"):
        load_dataset(frame, settings=FeatureSettings(bin_width=25))


def test_one_synthetic_row_marks_the_dataset(table):
    assert load_dataset(table("case_id,VHL,mcmo_synthetic", "a,1,", "b,0,yes")).synthetic
    assert not load_dataset(table("case_id,VHL,mcmo_synthetic", "a,1,")).synthetic


@given(st.integers(0, 2**32))
def test_the_order_of_rows_and_columns_changes_nothing(seed):
    rng = random.Random(seed)
    rows = [
        {
            "case_id": f"P{n}",
            "phase": rng.choice([phase, phase.title()]),
            "reader": reader,
            "split": ["train", "test"][n % 2],
            "exclude_reason": "motion" * (n and rng.random() < 0.2),
            "site": rng.choice(["Bern", "bern", "Graz"]),
            "size": rng.random(),
            "VHL": n % 2,
            **{name: rng.random() for name in ("texture_energy", "geometry_volume", "original_glcm_Idm")},
        }
        for n in range(6)
        for phase in ("early", "late")
        for reader in rng.choice([["A"], ["A", "A"], ["B"], ["A", "B", "mcmo:grown"]])
    ]
    table = pd.DataFrame(rows)
    labels = pd.DataFrame({"patient_id": [f"P{n}" for n in range(7)], "BAP1": rng.choices([0, 1, None], k=7)})
    labels["age"] = rng.sample(range(40, 90), 7)

    def shuffled(frame):
        return frame.sample(frac=1, random_state=seed % 99).sample(frac=1, axis=1, random_state=seed % 98)

    options = {"phase": "late", "clinical": "age", "group": "site"}
    first = load_dataset(table, labels=labels, **options)
    second = load_dataset(shuffled(table), labels=shuffled(labels), **options)
    assert_same(first, second)
    assert first.join == second.join
    assert len(first.case_ids) + sum(count for _, count in flow(first)) == first.rows_read == len(table)


def test_the_real_kidney_table_equals_what_pandas_reads(data):
    path = data / "tables" / "ccrcc.csv.gz"
    frame = pd.read_csv(path, dtype=str)
    dataset = load_dataset(path)
    expected = frame.set_index("case_id").loc[list(dataset.case_ids)]
    assert dataset.values.shape == (203, 100)
    np.testing.assert_array_equal(dataset.values, expected[list(dataset.feature_names)].map(float))
    np.testing.assert_array_equal(dataset.labels["VHL"], expected.VHL.map(float))
    assert [report.mutant for report in dataset.join.values()] == [105, 53, 21]
    assert_same(load_dataset(frame), dataset)


@pytest.mark.parametrize("name", ["Arita2018", "Wang2024", "Zhang2024B", "Head-Neck-Radiomics-HN1"])
def test_a_real_benchmark_table_keeps_every_feature_and_its_label(data, name):
    path = data / "tables" / "benchmark" / f"{name}.csv.gz"
    frame, dataset = pd.read_csv(path), load_dataset(path)
    assert set(dataset.feature_names) == set(map(str.strip, frame)) - {"case_id", "label"}
    assert dataset.labels["label"].sum() == frame.label.sum()


def test_notes_name_files_without_their_folders(tmp_path):
    folder = tmp_path / "named after a patient"
    folder.mkdir()
    (folder / "table.csv").write_text("case_id,VHL,f\na,1,0.5\nb,0,0.7\nTotal,1,1.2\n")
    notes = load_dataset(folder / "table.csv").notes
    assert notes == ("Row 4 of table.csv is a summary (Total), and was left out.",)
