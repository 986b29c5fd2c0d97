"""Which label and which patient each row has."""

import pytest

from mcmo.base.errors import InputError
from mcmo.dataset import load_dataset
from support.datasets import flow, noted, vhl
from support.tables import plain, write_maf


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
