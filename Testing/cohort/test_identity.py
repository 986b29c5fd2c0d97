from pathlib import Path

import pytest

from mcmo import InputError, extract_cohort
from mcmo.cohort import Case, Cohort, without_identity
from mcmo.dataset import survey_dataset
from support.cohorts import read_rows, small_cohort, write_rows

SURNAMES = ["Abt", "Bolz", "Cordes", "Dahl", "Eck", "Funk", "Götz", "Haas", "Imhof", "Jung", "Kunz", "Lenz"]


def filtered(keep=(), **columns):
    """A cohort with these columns, as it may be written."""
    rows = [dict(zip(columns, map(str, cells), strict=True)) for cells in zip(*columns.values(), strict=True)]
    cases = [Case(row.pop("case_id", f"C{n:03}"), Path(), Path(), columns=row) for n, row in enumerate(rows)]
    return without_identity(Cohort(tuple(cases)), keep)


def column(cohort, name):
    return [case.columns.get(name) for case in cohort.cases]


def groups(cells):
    return [cells.index(cell) for cell in cells]


IDENTIFYING = {
    "surnames": SURNAMES,
    "surnames of three patients": SURNAMES[:3],
    "the surname of one patient": SURNAMES[:1],
    "surnames in two rows each": SURNAMES[:6] * 2,
    "surnames in three rows each": SURNAMES[:4] * 3,
    "surnames in eight rows each": SURNAMES * 8,
    "two patients in two rows each": SURNAMES[:2] * 2,
    "full names in four rows each": ["Abt, Ida", "Bolz, Udo", "Dahl, Eva"] * 4,
    "DICOM names": ["ABT^IDA", "BOLZ^UDO"] * 6,
    "Chinese names": [family + given for family in "王李张刘" for given in "伟芳娜"],
    "Cyrillic names": [f"Иванов {letter}." for letter in "АБВГДЕЖЗИКЛМ"],
    "initials": [name[0] + "K" for name in SURNAMES],
    "a few names in an empty column": ["Abt", "Bolz"] + [""] * 40,
    "names among noes": SURNAMES[:4] + ["no"] * 100,
    "one remark": ["Mrs Abt moved"] + ["ok"] * 40,
    "one Chinese remark": ["患者王伟在扫描时移动了"] + ["正常"] * 40,
    "one sentence for all": ["Referred by the practice of Dr Abt in Bolzen"] * 12,
    "record numbers": range(7781200, 7781212),
    "record numbers of two patients": [7781200, 7781201] * 6,
    "record numbers from pandas": [f"{7781200 + n}.0" for n in range(12)],
    "record numbers with zeros": [f"{n:06}" for n in range(20, 32)],
    "record numbers with spaces": [f"943 476 59{n:02}" for n in range(12)],
    "record numbers like protein changes": [f"S12345{n:02}D" for n in range(12)],
    "postcodes": [10115, 20095] * 6,
    "dates": ["1947-03-11", "1952-10-02"] * 6,
    "short dates": ["3/1/47", "2/9/52"] * 6,
    "dates in words": ["3 Mar 47", "2 Sep 52"] * 6,
    "Japanese dates": ["1947年3月1日", "1952年9月2日"] * 6,
    "e-mail addresses": ["a@example.org", "b@example.org"] * 6,
    "Windows paths": ["D:\\export\\Abt", "D:\\export\\Bolz"] * 6,
    "other paths": ["/data/export/Abt", "/data/export/Bolz"] * 6,
}
HARMLESS = {
    "ages": range(50, 62),
    "ages with words": [*range(50, 60), ">89", "unbekannt"],
    "one age": [61],
    "days": range(90, 4000, 330),
    "sizes with a unit": [f"{n}.5 cm" for n in range(12)],
    "volumes": ["17587.2", "20411", "153002.75", "980.1"],
    "sexes": ["m", "w", "m"],
    "Chinese sexes": ["男", "女"] * 6,
    "stages": ["I", "II", "IIIa", "Stage IV", "pT1b", "T3aN0M1", "GX"],
    "label words": ["mutant", "wild type", "not profiled"],
    "protein changes": ["H115N", "p.Val155Leu", "X114_splice", "P25Sfs*42", "R167W L89H", "WT"],
    "two hospitals": ["Klinik Nord", "Klinik Süd"] * 6,
    "three subtypes": ["klarzellig", "papillär", "chromophob"] * 4,
    "rare subtypes": ["klarzellig"] * 10 + ["papillär", "chromophob"],
    "Chinese subtypes": ["透明细胞癌", "乳头状癌"] * 6,
    "twelve sites of many patients": SURNAMES * 20,
    "kernels": ["B30f", "STANDARD", "FC08"] * 4,
    "nothing": ["", "NA", "-"],
}


@pytest.mark.parametrize("kind", IDENTIFYING)
def test_values_that_could_identify_are_left_out_under_any_name(kind):
    cohort = filtered(столбец=IDENTIFYING[kind])
    assert set(cohort.cases[0].columns) <= {"столбец_pseudonym"}
    assert "patients: столбец. To carry a column, name it in `keep=`" in cohort.notes[0]


@pytest.mark.parametrize("kind", HARMLESS)
def test_labels_numbers_and_categories_are_carried_under_any_name(kind):
    cohort = filtered(столбец=HARMLESS[kind])
    assert (column(cohort, "столбец"), cohort.notes) == (list(map(str, HARMLESS[kind])), ())


@pytest.mark.parametrize(
    "name",
    ["Name", "last_name", "Year of birth", "D.O.B.", "Accession", "MRN", "NHS no", "Lab ID", "Subject"],
)
def test_a_name_condemns_numbers_that_would_pass(name):
    assert filtered(**{name: range(1947, 1959)}).cases[0].columns == {}


@pytest.mark.parametrize(
    "name", ["site", "scanner name", "Hospital", "Histology", "VHL status", "mask_source"]
)
def test_a_known_name_excuses_a_few_rare_categories_and_nothing_else(name):
    assert column(filtered(**{name: SURNAMES[:3]}), name) == SURNAMES[:3]
    for cells in (SURNAMES, SURNAMES[:6] * 2, IDENTIFYING["record numbers of two patients"]):
        assert name not in filtered(**{name: cells}).cases[0].columns


@pytest.mark.parametrize("name", ["Clinic patient", "Hospital code", "study participant", "Name (stage)"])
def test_a_known_word_in_a_name_excuses_no_person(name):
    assert filtered(**{name: SURNAMES[:3]}).cases[0].columns == {}


@pytest.mark.parametrize(
    "told_by", [{"patient_id": ["P1", "P2"] * 6}, {"phase": "aabbcc" * 2, "reader": "x" * 6 + "y" * 6}]
)
def test_a_patients_many_rows_make_no_category_of_their_name(told_by):
    assert "who" not in filtered(who=SURNAMES[:2] * 6, **told_by).cases[0].columns


def test_pseudonyms_link_the_same_rows_and_say_nothing_of_the_values():
    numbers = [7781200, 7781201, "7781200.0", "", 7781202, 7781201, ""]
    found = column(filtered(Akte=numbers), "Akte_pseudonym")
    assert (groups(found), found[3]) == ([0, 1, 0, 3, 4, 1, 3], "")
    others = [9000009, 5500000, 9000009, "", 1234567, 5500000, ""]
    assert column(filtered(Akte=others), "Akte_pseudonym") == found


def test_pseudonyms_do_not_depend_on_the_order_of_rows_and_are_carried_in_their_turn():
    ids, names = list("ABCDEFGH"), SURNAMES[:4] * 2
    found = column(filtered(case_id=ids, who=names), "who_pseudonym")
    assert column(filtered(case_id=ids[::-1], who=names[::-1]), "who_pseudonym") == found[::-1]
    assert column(filtered(who_pseudonym=found), "who_pseudonym") == found


def test_no_pseudonyms_stand_for_chance_or_for_what_the_ids_say():
    dates = [f"2020-01-{day:02}" for day in range(1, 13)]
    assert filtered(seen=[*dates, dates[0]]).cases[0].columns == {}
    assert list(filtered(seen=dates * 2).cases[0].columns) == ["seen_pseudonym"]
    assert list(filtered(patient_id=[*range(12)] * 2, who=SURNAMES * 2).cases[0].columns) == ["patient_id"]


def test_names_as_patient_ids_become_pseudonyms_and_as_case_ids_are_pointed_out():
    names = ["Abt, Ida", "Udo Bolz", "Abt, Ida"]
    found = column(filtered(patient_id=names), "patient_id")
    assert (groups(found), set(found) & set(names)) == ([0, 1, 0], set())
    assert "people's names" in filtered(case_id=names[:2]).notes[0]


def test_columns_are_kept_by_name():
    columns = {"Name, first": SURNAMES, "MRN": range(12), "Seen": SURNAMES, "Other": SURNAMES}
    assert list(filtered(["Name, first", "mrn,seen"], **columns).cases[0].columns) == list(columns)[:3]
    with pytest.raises(InputError, match=r"names Sen, .* Those are: Name, first, MRN"):
        filtered("Sen", **columns)


def test_a_table_keeps_what_it_holds_and_gains_no_new_identity(tmp_path):
    cohort, table = small_cohort(tmp_path, Akte=["7781200", "7781201", "7781202"]), tmp_path / "features.csv"
    rows = read_rows(cohort)
    before = extract_cohort(write_rows(cohort, rows[:2]), table, keep="Akte").path.read_bytes()
    assert (extract_cohort(cohort, table).notes, table.read_bytes()) == ((), before)
    extraction = extract_cohort(write_rows(cohort, rows), table)
    assert list(extraction.table.Akte) == ["7781200", "7781201", ""]
    assert "patients: Akte." in extraction.notes[0]


@pytest.mark.parametrize("values", [range(7781200, 7781204), SURNAMES[:4]])
def test_training_sees_the_patients_that_a_dropped_column_linked(tmp_path, values):
    cohort = small_cohort(tmp_path, 8, 患者=[*values] * 2, VHL="1100" * 2)
    table = extract_cohort(cohort, tmp_path / "features.csv").path
    assert groups(list(survey_dataset(table).dataset.patient_ids)) == [0, 1, 2, 3] * 2


def test_no_output_of_the_command_holds_a_name(tmp_path, run_mcmo):
    cohort = small_cohort(tmp_path, 4, 患者=["Secretname", "Secretother"] * 2, age=range(50, 54))
    table, sheet, saved = (tmp_path / name for name in ("features.csv", "sheet.html", "saved.csv"))
    finished = run_mcmo("extract", "--cohort", cohort, "-o", table, "--report", sheet, "--save-list", saved)
    assert "患者. To carry a column, name it in --keep." in finished.err
    assert not any("Secret" in path.read_text(encoding="utf-8") for path in (table, sheet, saved))
    assert groups([row["患者_pseudonym"] for row in read_rows(table)]) == [0, 1, 0, 1]
    assert extract_cohort(saved, tmp_path / "again.csv").path.read_bytes() == table.read_bytes()
    run_mcmo("extract", "--cohort", cohort, "-o", table, "--keep", "患者")
    assert read_rows(table)[0]["患者"] == "Secretname"
