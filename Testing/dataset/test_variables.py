"""Clinical and grouping variables."""

import pandas as pd
import pytest

from mcmo.base.errors import InputError
from mcmo.dataset import load_dataset
from support.tables import plain


def test_clinical_variables_come_from_the_table_or_a_sheet_in_any_letter_case(table, sheet):
    labels = sheet("case_id;AGE;Stage", "a;61,5;II", "b;unknown;ii", "c;70;II", "d;55;n/a")
    path = table("case_id,Sex,VHL", "a,F,1", "b,f,0", "c,F,1", "d,M,0")
    dataset = load_dataset(path, labels=labels, clinical=["age", "sex", "stage"], columns=["SEX"])
    assert plain(dataset.clinical["age"]) == [61.5, None, 70, 55]
    assert dataset.clinical["stage"] == ("II", "II", "II", "")
    assert dataset.clinical["sex"] == tuple(dataset.columns["SEX"]) == ("F", "F", "F", "M")


def test_a_dash_and_a_decimal_comma_are_read_as_in_a_feature(table):
    path = table("case_id,VHL,creatinine", 'a,1,"0,615"', "b,0,-", 'c,1,"1,234"')
    assert plain(load_dataset(path, columns="creatinine").variable("creatinine")) == [0.615, None, 1.234]
    assert plain(load_dataset(path, clinical="creatinine").clinical["creatinine"]) == [0.615, None, 1.234]


def test_a_comma_parts_two_names_unless_it_is_in_one(table, sheet):
    labels = sheet('case_id,"Weight, kg",sex', "a,80,F", "b,70,M")
    text = "age, years,sex, Weight, kg"
    dataset = load_dataset(
        table('case_id,VHL,"Age, years"', "a,1,61", "b,0,52"), labels=labels, clinical=text
    )
    assert dataset.named == {text: ("age, years", "sex", "Weight, kg")}
    assert [list(values) for values in dataset.clinical.values()] == [[61, 52], ["F", "M"], [80, 70]]


def test_a_value_on_one_phase_holds_for_the_others(table):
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
def test_a_variable_that_is_neither_numbers_nor_categories_is_refused(table, cells, cause):
    path = table("case_id,VHL,age", *(f"P{n},1,{cell}" for n, cell in enumerate(cells)))
    with pytest.raises(InputError, match=cause):
        load_dataset(path, clinical="age")


def test_a_variable_that_is_absent_disputed_or_the_label_is_refused(table, sheet):
    path = table("case_id,VHL,stage", "a,1,2")
    with pytest.raises(InputError, match=r"no column stag .*Did you mean stage"):
        load_dataset(path, group="stag")
    with pytest.raises(InputError, match=r"stage of a is '2' in .* but '3'"):
        load_dataset(path, labels=sheet("case_id,stage", "a,3"), clinical="stage")
    with pytest.raises(InputError, match="vhl is the label to predict"):
        load_dataset(path, clinical="vhl")


def test_a_column_in_use_is_never_a_feature():
    frame = pd.DataFrame(dict.fromkeys(["f1", "psa", "unit", "ward"], (0.5, 7.5))).assign(label=[0, 1])
    assert load_dataset(frame, clinical="PSA", group="unit", columns="ward").feature_names == ("f1",)
