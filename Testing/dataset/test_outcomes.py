import pandas as pd
import pytest

from mcmo.base import InputError
from mcmo.dataset import Classes, load_dataset, survey_dataset
from support.tables import noise, plain, write_maf


def labels_of(values, outcome):
    dataset = load_dataset(noise(len(values)).assign(x=values), outcome=outcome)
    return plain(dataset.labels["x"])


@pytest.mark.parametrize(
    ("values", "outcome", "labels"),
    [
        (["3.0", "4", "1", "GX", "", "[Not Available]"], "x=3,4", [1, 1, 0, None, None, None]),
        (["G3", "Grade 4", "G2", "13"], "x= 3, 4", [1, 1, 0, 0]),
        (["pT3a", "T3", "pT1b", "pTX", "N3"], "x=T3", [1, 1, 0, None, 0]),
        (["T3a", "T3b", "T3"], "x=T3a", [1, 0, 0]),
        (["Stage III", "STAGE IIIA", "Stage II", "Stage IV"], "x=III", [1, 1, 0, 0]),
        (["RCC, clear cell", "RCC, papillary", "other"], "x=rcc, clear cell,other", [1, 0, 1]),
        (["A", "X", "unknown"], "x=X", [0, 1, None]),
    ],
)
def test_the_named_values_are_positive_and_unknown_ones_stay_missing(values, outcome, labels):
    assert labels_of(values, outcome) == labels


def test_an_outcome_from_a_sheet_has_its_own_words_and_lists_the_negatives():
    sheet = pd.DataFrame({"case_id": ["C000", "C001", "C002", "C003"], "Grade": [1, 2, 3, "GX"]})
    dataset = load_dataset(noise(5), outcome="grade=3,4", labels=sheet)
    classes = Classes("Grade 3 or 4", "Grade 1 or 2", False, "Grade", ("3", "4"), ("1", "2"))
    assert dataset.classes == {"grade": classes}
    assert "positive: 3; negative: 1, 2; unknown: GX" in dataset.notes[0]
    assert "No case has Grade 4" in dataset.notes[1]
    assert (dataset.join["grade"].unmatched_cases, dataset.roles["Grade"]) == (("C004",), "outcome")
    again = load_dataset(noise(5), outcome={"high": classes.definition}, labels=sheet)
    assert plain(again.labels["high"]) == [0, 0, 1, None, None]


def test_values_that_no_case_has_are_refused_with_those_that_there_are():
    with pytest.raises(InputError, match=r"No case has x high\. Its values are 2, 10, low"):
        labels_of(["10", "low", "2"], "x=high")


def test_an_outcomes_column_is_no_input():
    table = noise(names=["f1", "f2", "Wert"])
    table["Wert"] = [1.5, 2.5, 3.25] * 40
    assert load_dataset(table[:9], outcome="wert=1.5").feature_names == ("f1", "f2")
    with pytest.raises(InputError, match="is the label to predict"):
        load_dataset(table, outcome="wert=1.5", clinical="Wert")


def test_only_a_genes_classes_are_mutant_and_wild_type():
    table = noise(2).assign(high_grade=[0, 1], label=[0, 1], LVI=[0, 1], NF2=[0, 1], abc=["WT", "mutant"])
    classes = load_dataset(table, "VHL,high_grade,label,LVI,NF2,abc").classes
    assert [name for name in classes if classes[name].is_gene] == ["VHL", "NF2", "abc"]


def test_a_cut_down_maf_asks_who_was_sequenced_unless_the_table_says(tmp_path):
    maf = write_maf(tmp_path / "m.maf", "VHL Nonsense_Mutation C000", "BAP1 Nonsense_Mutation C001")
    table = noise(3).drop(columns="VHL")
    survey = survey_dataset(table, "VHL", labels=maf)
    assert survey.needs_sequenced
    assert "who was sequenced" in survey.problem
    assert plain(load_dataset(table, "VHL", labels=maf, sequenced="all").labels["VHL"]) == [1, 0, 0]
    assert plain(load_dataset(table.assign(VHL=[0, 0, 1]), "VHL", labels=maf).labels["VHL"]) == [1, 0, 1]
