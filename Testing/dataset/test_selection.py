"""Which rows train, test or are left out."""

import numpy as np
import pytest

from mcmo.base.errors import InputError
from mcmo.dataset import load_dataset
from support.datasets import flow, noted, vhl, volumes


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
