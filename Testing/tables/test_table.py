import csv
import gzip
import zipfile
from datetime import datetime

import pandas as pd
import pytest
import xlwt
from hypothesis import example, given
from hypothesis import strategies as st

from mcmo.base.errors import InputError
from mcmo.cohort.columns import open_case_table
from mcmo.tables import limits, table, text_files, workbooks, write_csv
from support.tables import write, write_workbook

ROWS = [["case_id", "site", "VHL"], ["007", "Zürich", "1"], ["P1", "São Paulo", ""], ["P10", "Bern", "0"]]


def joined(separator=",", end="\n", rows=ROWS):
    return "".join(separator.join(row) + end for row in rows)


def read_sheet(source):
    return open_case_table(source).read()


def cells(frame):
    return [list(frame), *frame.to_numpy().tolist()]


SAVED_AS = {
    "plain": joined().encode(),
    "a byte-order mark": joined().encode("utf-8-sig"),
    "UTF-16 with tabs": joined("\t", "\r\n").encode("utf-16"),
    "the Windows code page": joined(";", "\r\n").encode("cp1252"),
    "old Mac line ends": joined(end="\r").encode(),
    "no last line end": joined().rstrip().encode(),
    "gzip": gzip.compress(joined().encode()),
    "cells padded with NUL": joined().replace("Bern", "Bern\0").encode(),
    "stray spaces": joined(" , ", " \n").encode(),
    "every cell quoted": joined(rows=[[f'"{cell}"' for cell in row] for row in ROWS], separator=";").encode(),
    "title rows": f"Kidney study, 2024\n\nExported by:,Radiology\n{joined()}".encode(),
    "a row of group names": f"Patient,,Genes\n{joined()}".encode(),
    "a separator line": f"sep=;\n{joined(';')}".encode(),
    "comment rows": f"#Case ID\tSite\tVHL\n#STRING\tSTRING\tNUMBER\n{joined(chr(9))}".encode(),
    "a long comment header": ("".join(f"## line {n}, of many\n" for n in range(500)) + joined()).encode(),
    "empty rows": joined(end="\n\n,,\n  \n").encode(),
    "a trailing separator": joined(end=",\n").encode(),
    "an empty first column": joined(rows=[["", *row] for row in ROWS]).encode(),
    "trailing empty cells left off": joined().replace(",\n", "\n").encode(),
    "a header in other letters": joined().replace("case_id", "Case ID").encode(),
    "two files pasted together": joined(rows=[*ROWS[:2], ROWS[0], *ROWS[2:]]).encode(),
}


@pytest.mark.parametrize("content", SAVED_AS.values(), ids=SAVED_AS)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, content):
    path = tmp_path / "données 肾.CSV"
    path.write_bytes(content)
    assert cells(read_sheet(path)) == ROWS


@pytest.mark.parametrize(
    "text", ["≤4 cm", "Leë Lôvô-Soçféné", "Тиби", "北京医院", "10 ℃, 29 µm", "two\nlines", 'a "b"']
)
def test_utf8_text_is_kept(tmp_path, text):
    quoted = text.replace('"', '""')
    assert read_sheet(write(tmp_path / "t.csv", "case_id,site", f'P1,"{quoted}"')).site.tolist() == [text]


def test_rows_are_numbered_as_a_spreadsheet_shows_them(tmp_path):
    path = write(tmp_path / "t.csv", "Title", "", "case_id,note", 'P1,"two', 'lines"', "", "P2,x")
    assert read_sheet(path).index.tolist() == [4, 6]


def test_the_table_is_found_among_a_workbooks_notes_and_titles(tmp_path):
    table = [["Kidney study"], [], *([None, *row] for row in ROWS)]
    path = write_workbook(tmp_path / "t.xlsx", About=[["Read me", "first"], ["a", "b"]], Data=table)
    assert cells(read_sheet(path.rename(tmp_path / "misnamed.csv"))) == ROWS


def test_a_second_table_in_a_workbook_is_noted(tmp_path):
    path = write_workbook(tmp_path / "t.xlsx", First=ROWS, Second=ROWS)
    assert "'First' was read" in open_case_table(path).notes[0]


def test_workbook_cells_read_as_excel_shows_them(tmp_path):
    def pad(sheet):
        sheet["A2"].number_format = "000"

    rows = [["case_id", "a", "b", "c"], [7, 0.125, True, datetime(2020, 1, 13)], [12.0, 1e-7, None, "x"]]
    frame = read_sheet(write_workbook(tmp_path / "t.xlsx", pad, Data=rows))
    assert cells(frame)[1:] == [["007", "0.125", "True", "2020-01-13"], ["12", "1e-07", "", "x"]]


def test_a_merged_cell_holds_for_each_of_its_rows(tmp_path):
    rows = [["case_id", "patient_id"], ["a", "P1"], ["b"], ["c"], ["d"]]
    path = write_workbook(tmp_path / "t.xlsx", lambda sheet: sheet.merge_cells("B2:B4"), Data=rows)
    assert read_sheet(path).patient_id.tolist() == ["P1", "P1", "P1", ""]


def test_a_workbook_that_states_too_small_a_size_is_read_whole(tmp_path):
    honest = write_workbook(tmp_path / "honest.xlsx", Data=ROWS)
    with zipfile.ZipFile(honest) as old, zipfile.ZipFile(tmp_path / "t.xlsx", "w") as new:
        assert b"A1:C4" in old.read("xl/worksheets/sheet1.xml")
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(b"A1:C4", b"A1:B2"))
    assert cells(read_sheet(tmp_path / "t.xlsx")) == ROWS


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is empty"),
        (b"case_id,a\nP1,1,5\n", "row 2 has 3 cells"),
        (b'case_id,a\nP1,"5 cm\nP2,1\n', "row 2: a quotation mark"),
        (b'case_id,a\nP1,"5 cm\nP2,"6 cm\n', "row 2: a quotation mark"),
        (b"case_id,a,a\nP1,1,2\n", "several columns named a"),
        (gzip.compress(joined().encode())[:-12], "damaged or cut short"),
        (b"PK\3\4 not a workbook", "is not a workbook"),
        (b"\xd0\xcf\x11\xe0 a damaged .xls", "is not a workbook"),
        (b"\x89PNG\0\0\0 a picture", "neither text nor a workbook"),
    ],
)
def test_an_unreadable_table_is_refused_with_its_name_and_the_cause(tmp_path, content, cause):
    (tmp_path / "t.csv").write_bytes(content)
    with pytest.raises(InputError, match=f"t.csv.*{cause}"):
        read_sheet(tmp_path / "t.csv")


@pytest.mark.parametrize(("name", "cause"), [("absent.csv", "no such file"), ("", "not a file")])
def test_a_path_that_is_no_file_is_refused(tmp_path, name, cause):
    with pytest.raises(InputError, match=cause):
        read_sheet(tmp_path / name)


@pytest.mark.parametrize(
    ("module", "limit", "value"),
    [
        (table, "MAX_ROWS", 2),
        (table, "MAX_CELLS", 8),
        (table, "MAX_COLUMNS", 2),
        (text_files, "MAX_LINES", 3),
        (table, "MAX_TABLE_BYTES", 40),
        (text_files, "MAX_FILE_BYTES", 40),
        (workbooks, "MAX_CELLS", 3),
        (workbooks, "MAX_TABLE_BYTES", 1000),
        (workbooks, "MAX_WORKBOOK_TEXT_BYTES", 1000),
    ],
)
def test_each_limit_is_enforced(tmp_path, monkeypatch, module, limit, value):
    path = (
        write_workbook(tmp_path / "t.xlsx", A=ROWS)
        if module is workbooks
        else write(tmp_path / "t", joined())
    )
    monkeypatch.setattr(module, limit, value)
    with pytest.raises(InputError, match="past the limit"):
        read_sheet(path)


def test_an_endless_line_is_refused(tmp_path):
    (tmp_path / "t.gz").write_bytes(gzip.compress(b"x" * 2 * limits.MAX_LINE_LENGTH))
    with pytest.raises(InputError, match="characters in a line"):
        read_sheet(tmp_path / "t.gz")


def test_rows_of_bare_separators_do_not_count_against_the_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(table, "MAX_ROWS", 3)
    assert cells(read_sheet(write(tmp_path / "t.csv", joined(), *[",,"] * 100))) == ROWS


@pytest.mark.parametrize("text", ["=1+1", "+cmd", "-2+3", "@SUM(A1)", "'=1+1", "''-x"])
def test_text_that_looks_like_a_formula_stays_text_and_reads_back(tmp_path, text):
    frame = pd.DataFrame({"case_id": [text], text: ["-1.5"]})
    write_csv(tmp_path / "t.csv", frame)
    assert (tmp_path / "t.csv").read_text() == f"case_id,'{text}\n'{text},-1.5\n"
    assert cells(read_sheet(tmp_path / "t.csv")) == cells(frame)


@given(st.lists(st.text("ab é肾,;\t|\"'=-+#\n<>", max_size=8).map(str.strip), min_size=1, max_size=5))
@example(["a \nb"])
def test_any_text_reads_back_as_written(tmp_path_factory, texts):
    path = tmp_path_factory.mktemp("round") / "t.csv"
    frame = pd.DataFrame({"case_id": [f"P{n}" for n in range(len(texts))], "note": texts})
    write_csv(path, frame)
    assert cells(read_sheet(path)) == cells(frame)


def test_a_table_that_pandas_saved_twice_with_its_index_is_read(tmp_path):
    assert read_sheet(write(tmp_path / "t.csv", ",Unnamed: 0,case_id", "0,0,P1")).case_id.tolist() == ["P1"]


def test_every_kind_of_missing_value_is_an_empty_cell(tmp_path):
    frame = pd.DataFrame(
        {"case_id": ["a", "b"], "n": pd.array([1, None]), "x": [0.5, None], "s": ["t", None]}
    )
    frame["day"] = pd.to_datetime(["2020-01-13", None])
    before = frame.copy()
    write_csv(tmp_path / "t.csv", frame)
    assert (tmp_path / "t.csv").read_text() == "case_id,n,x,s,day\na,1,0.5,t,2020-01-13\nb,,,,\n"
    assert cells(read_sheet(frame))[1:] == [["a", "1", "0.5", "t", "2020-01-13"], ["b", "", "", "", ""]]
    write_csv(tmp_path / "t.csv", frame[["day", "day"]])
    assert (tmp_path / "t.csv").read_text().endswith("2020-01-13,2020-01-13\n,\n")
    pd.testing.assert_frame_equal(frame, before)


@pytest.mark.parametrize(("encoding", "text"), [("utf-8", "≤4 cm"), ("cp1252", "Zürich €"), ("utf-16", "肾")])
def test_the_encoding_is_that_of_the_whole_file(tmp_path, encoding, text):
    rows = [f"P{n},{'x' * 5000}" for n in range(1000)]
    opened = open_case_table(write(tmp_path / "t.csv", "case_id,site", *rows, f"Q,{text}", encoding=encoding))
    assert opened.read().site.iloc[-1] == text
    assert [text in note for note in opened.notes] == ([True] if encoding == "cp1252" else [])


def test_old_and_open_workbooks_are_read(tmp_path):
    pd.DataFrame(ROWS[1:], columns=ROWS[0]).to_excel(tmp_path / "t.ods", index=False)
    old = xlwt.Workbook()
    sheet = old.add_sheet("Data")
    for number, row in enumerate(ROWS):
        for position, cell in enumerate(row):
            sheet.write(number, position, cell)
    old.save(tmp_path / "t.xls")
    assert cells(read_sheet(tmp_path / "t.ods")) == cells(read_sheet(tmp_path / "t.xls")) == ROWS


def test_chunks_hold_the_chosen_columns_of_every_row(tmp_path, monkeypatch):
    monkeypatch.setattr(table, "_CELLS_AT_ONCE", 30)
    path = write(tmp_path / "t.tsv", "#v2", "case_id\ta\tb", *(f"P{n}\tx\t {n:03}" for n in range(100)))
    parts = list(open_case_table(path).chunks(["b", "case_id"]))
    assert len(parts) > 5
    assert cells(pd.concat(parts)) == [["b", "case_id"], *([f"{n:03}", f"P{n}"] for n in range(100))]
    assert pd.concat(parts).index.tolist() == list(range(3, 103))


CELLS = st.sampled_from(
    ["x", "1.5", "é", "", " y", '5" long', 'a "b', '"q\nr"', '"s,t"', '"a ""b"""', ' "u" v']
)


@given(
    st.lists(st.lists(CELLS, min_size=1, max_size=3), max_size=12), st.sampled_from(["a", "b", "ab", "abc"])
)
def test_rows_split_as_the_csv_module_splits_them_wherever_a_block_ends(tmp_path_factory, rows, names):
    lines = [",".join(row) for row in rows]
    path = write(tmp_path_factory.mktemp("blocks") / "t.csv", "a,b,c", *lines)
    expected = {}
    for number, row in enumerate(csv.reader(lines, skipinitialspace=True), start=2):
        if any(row):
            expected[number] = {name: [*row, "", ""]["abc".index(name)].strip() for name in names}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(text_files, "_BLOCK", 1)
        assert table.open_table(path, "abc").read(list(names)).to_dict("index") == expected
