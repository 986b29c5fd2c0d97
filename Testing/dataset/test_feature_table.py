import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis.extra.numpy import arrays

from mcmo.base.errors import InputError
from mcmo.dataset import read_feature_table
from mcmo.features.settings import FeatureSettings
from mcmo.tables import write_csv
from support.tables import write, write_features, write_workbook

NAN = np.nan


def numbers(tmp_path, *rows, separator=";"):
    lines = [separator.join([f"P{n}", *row]) for n, row in enumerate(rows)]
    header = separator.join(["case_id", *(f"original_glcm_F{n}" for n in range(len(rows[0])))])
    return read_feature_table(write(tmp_path / "t.csv", header, *lines)).values


def with_settings(*settings):
    stated = [json.dumps(each.to_dict()) if each else "" for each in settings]
    ids = [f"P{n}" for n in range(len(settings))]
    return pd.DataFrame({"case_id": ids, "geometry_volume": 1.5, "mcmo_settings": stated})


@given(arrays(np.float64, (4, 3)))
def test_floats_read_back_exactly(tmp_path_factory, values):
    path = tmp_path_factory.mktemp("floats") / "t.csv"
    frame = pd.DataFrame(values, columns=["a", "b", "c"]).assign(d=0.5, case_id=list("wxyz"))
    write_csv(path, frame)
    for source in (path, frame):
        read = read_feature_table(source, features=["a", "b", "c", "d"])  # a row of NaN alone is no case
        np.testing.assert_array_equal(read.values[:, :3], values)


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ([["12,5", "-1,5E-03"], ["1,234", "7"]], [[12.5, -0.0015], [1.234, 7]]),
        ([["12.5", "1.234"]], [[12.5, 1.234]]),
        ([["1,234"], ["2,500"]], [[1.234], [2.5]]),
        ([["1.234,5"], ["2.500"], ["12,5"]], [[1234.5], [2500], [12.5]]),
        ([["1,234.5"], ["2,500"], ["12.5"]], [[1234.5], [2500], [12.5]]),
        ([["12,000", "0.25"], ["950", "0.5"]], [[12000, 0.25], [950, 0.5]]),
        ([["12.000", "0,25"], ["950", "0,5"]], [[12000, 0.25], [950, 0.5]]),
        ([["1\xa0234,5"], ["2 500"]], [[1234.5], [2500]]),
        ([["1'234.5"], ["\u22123.5"], ["\uff11\uff0e\uff15"]], [[1234.5], [-3.5], [1.5]]),
        ([["", "NA", "#DIV/0!", "-", "inf", "0.5"]], [[NAN, NAN, NAN, NAN, np.inf, 0.5]]),
    ],
)
def test_numbers_are_read_in_every_unambiguous_spelling(tmp_path, rows, expected):
    np.testing.assert_array_equal(numbers(tmp_path, *rows), expected)


@pytest.mark.parametrize(
    ("rows", "separator", "cell"),
    [
        ([["0.25"], ["0.5"], ["12,5"]], ";", "row 4.*'12,5'"),
        ([["12.25"], ["12,345"]], ";", "row 3.*'12,345'"),
        ([["12,25"], ["12.345"]], ";", "row 3.*'12.345'"),
        ([["1,234"], ["950"]], "\t", "row 2.*'1,234'"),
        ([["1.234"], ["950"]], ";", "row 2.*'1.234'"),
        # 67.58125780, after a spreadsheet that expects decimal commas has opened and saved it.
        ([["0.774104", "6.758.125.780"]], ";", "row 2.*'6.758.125.780'"),
        ([["0.774104", "6.758.125.780"], ["6,76E+15", "7,12E+15"]], ";", "row 2.*'0.774104'"),
    ],
)
def test_a_mark_that_may_mean_two_things_is_refused(tmp_path, rows, separator, cell):
    with pytest.raises(InputError, match=f"{cell}.*thousands"):
        numbers(tmp_path, *rows, separator=separator)


@pytest.mark.parametrize("word", ["about 12", "12. Mai", "<0.5", "12 mm"])
def test_a_word_among_the_numbers_is_refused_by_its_cell(tmp_path, word):
    with pytest.raises(InputError, match=f"row 3, column original_glcm_F0: '{word}' is not a number"):
        numbers(tmp_path, ["0.5"], [word])


def test_a_file_cut_off_within_a_row_is_refused(tmp_path):
    path = write(tmp_path / "t.csv", "case_id,geometry_volume,intensity_mean", "P1,1.5,80", "P2,2.")
    with pytest.raises(InputError, match=r"row 3.*cut short"):
        read_feature_table(path)


def test_radiomic_names_alone_are_features_and_other_numbers_are_listed():
    features = ["wavelet.LLH_glcm_Idm", "CT_original_shape_Flatness", "ORIGINAL_NGTDM_BUSYNESS", "T2_gldm_X"]
    others = ["SETD2", "size", "tumour_shape_score", "diagnostics_Mask-original_VoxelNum", "Unnamed: 0"]
    frame = pd.DataFrame([[0.5] * 10], columns=[*others, *features, "Geometry Volume"]).assign(case_id="P1")
    table = read_feature_table(frame)
    assert table.feature_names == (*features, "geometry_volume")
    assert table.notes == ("Numeric columns that are not used as features: SETD2, size, tumour_shape_score.",)


def test_without_such_names_labels_outcomes_and_row_numbers_are_still_no_features():
    measured = [0.5, 7.25, 3.0, 9.5]
    outcomes = ["OS_months", "tumourGrade", "site", "Age", "VHL_vaf", "KDM5C_depth", "diagnostics_x", "index"]
    frame = pd.DataFrame(dict.fromkeys(["f1", "IDHmt_max", *outcomes], measured)).assign(
        case_id=list("abcd"), SETD2=[0, 1, 1, None], n=[3, 1, 2, 4], remark=["x", "y", "z", "4"]
    )
    table = read_feature_table(frame, not_features=["KDM5C"])
    assert table.feature_names == ("f1", "IDHmt_max")
    assert table.text("SETD2") == ["0", "1", "1", ""]
    assert table.text("remark") == ["x", "y", "z", "4"]


def test_a_measured_column_with_one_word_is_refused_and_not_dropped():
    with pytest.raises(InputError, match="row 4, column f1: 'big'"):
        read_feature_table(pd.DataFrame({"case_id": list("abc"), "f1": [0.5, 7.5, "big"], "f2": 2.5}))


def test_features_come_in_the_order_asked_whatever_the_columns(tmp_path):
    path = write(tmp_path / "t.csv", "extra,WAVELET.LLH_GLCM_IDM,size,case_id", "word,0.5,7,P1")
    table = read_feature_table(path, features=["size", "wavelet-LLH_glcm_Idm"])
    assert table.feature_names == ("size", "wavelet-LLH_glcm_Idm")
    assert table.values.tolist() == [[7, 0.5]]


def test_a_missing_feature_is_named(tmp_path):
    path = write_features(tmp_path / "t.csv", "case_id", "P1")
    with pytest.raises(InputError, match="no column for the feature intensity_mean"):
        read_feature_table(path, features=["geometry_volume", "intensity_mean"])


def test_a_pattern_picks_features_but_never_labels_or_ids(tmp_path):
    path = write(tmp_path / "t.csv", "case_id,VHL,survival,size,original_glcm_Idm", "1,1,20.5,7,0.5")
    assert read_feature_table(path, features=["*"]).feature_names == ("size", "original_glcm_Idm")
    assert read_feature_table(path, features=["*_glcm_*"]).feature_names == ("original_glcm_Idm",)
    for name in ("VHL", "case_id"):
        with pytest.raises(InputError, match=f"{name} cannot be a feature"):
            read_feature_table(path, features=[name])


def test_a_feature_that_is_there_twice_is_refused(tmp_path):
    for twin in ("geometry_volume", "Geometry Volume"):
        with pytest.raises(InputError, match="Keep one"):
            read_feature_table(write_features(tmp_path / "t.csv", f"case_id,{twin}", "P1,2"))


@pytest.mark.parametrize(
    ("header", "rows", "ids"),
    [
        ("case_id", ["007", "7", "=1+1", "<script>"], ("007", "7", "=1+1", "<script>")),
        ("case_id", ["12.0", "1.5"], ("12", "1.5")),
        ("site,Patient", ["A,P1", "B,P2"], ("P1", "P2")),
        ("Study ID,TCGA_ID", ["s,P1", "s,P2"], ("P1", "P2")),
        ("Image,Mask", ["a.nrrd,m.nrrd", "b.nrrd,n.nrrd"], ("a.nrrd", "b.nrrd")),
        ('""', ["101", "105"], ("101", "105")),
        ('""', ["0", "1"], ("row 2", "row 3")),
        ("case_id", ["P1", "Total"], ("P1",)),
    ],
)
def test_case_ids_are_found_and_kept_as_text(tmp_path, header, rows, ids):
    assert read_feature_table(write_features(tmp_path / "t.csv", header, *rows)).case_ids == ids


@pytest.mark.parametrize(("text", "cause"), [("1.23457E+11", "has rounded"), ("", "has no case_id")])
def test_a_lost_id_is_refused(tmp_path, text, cause):
    with pytest.raises(InputError, match=f"row 3.*{cause}"):
        read_feature_table(write_features(tmp_path / "t.csv", "case_id", "P1", text))


def test_excluded_empty_and_changed_contour_rows_are_not_cases(tmp_path):
    rows = ["P2,,no,1.5", "P2,mcmo:grown,,2", "P3,,motion,3", "P4,,,", "* a footnote", "P1,B,,4"]
    table = read_feature_table(
        write(tmp_path / "t.csv", "case_id,reader,exclude_reason,geometry_volume", *rows)
    )
    assert (table.case_ids, table.values.tolist()) == (("P2", "P1"), [[1.5], [4]])
    assert "3 rows, excluded or empty: P3, P4" in table.notes[0]


def test_a_dataframe_equals_its_files(tmp_path):
    frame = pd.DataFrame({"case_id": [7, 12], "VHL": [1, None], "f1": [0.125, None], "f2": [5, 90]})
    write_csv(tmp_path / "t.csv", frame)
    workbook = write_workbook(tmp_path / "t.xlsx", Data=[list(frame), [7, 1, 0.125, 5], [12, None, None, 90]])
    for source in (frame, frame.set_index("case_id"), frame.convert_dtypes(), tmp_path / "t.csv", workbook):
        table = read_feature_table(source)
        assert (table.case_ids, table.text("VHL")) == (("7", "12"), ["1", ""])
        np.testing.assert_array_equal(table.values, [[0.125, 5], [NAN, 90]])


def test_a_table_carries_its_settings_or_takes_those_declared():
    coarse = FeatureSettings(bin_width=50)
    assert read_feature_table(with_settings(coarse, coarse)).settings == coarse
    assert read_feature_table(with_settings(coarse, None), settings=coarse).settings == coarse
    assert read_feature_table(with_settings(None), settings=coarse).settings == coarse
    assert read_feature_table(with_settings(None)).settings is None


@pytest.mark.parametrize(
    ("table", "declared", "cause"),
    [
        (with_settings(FeatureSettings(), FeatureSettings(bin_width=50)), None, "mixes.*25 HU.*Row 3.*50 HU"),
        (with_settings(FeatureSettings()), FeatureSettings(bin_width=50), "other settings.*25 HU.*50 HU"),
        (with_settings(FeatureSettings(), None), None, "row 3 has no mcmo_settings"),
        (with_settings(None).assign(mcmo_settings="{"), None, "row 2: mcmo_settings is damaged"),
        (with_settings(None).assign(mcmo_settings='{"version": 99}'), None, "row 2.*newer release"),
    ],
)
def test_settings_that_differ_or_are_damaged_are_refused(table, declared, cause):
    with pytest.raises(InputError, match=cause):
        read_feature_table(table, settings=declared)


def test_the_settings_in_pyradiomics_batch_output_are_checked():
    def batch(*settings):
        recorded = {"diagnostics_Configuration_Settings": list(map(str, settings))}
        return pd.DataFrame({"ID": ["a", "b"], **recorded, "original_glcm_Idm": 0.5})

    alike = batch({"binWidth": 10.0, "label": 1}, {"binWidth": 10, "label": 2})
    assert read_feature_table(alike).feature_names == ("original_glcm_Idm",)
    with pytest.raises(InputError, match="binWidth is 25 in row 3 but 10 in row 2"):
        read_feature_table(batch({"binWidth": 10}, {"label": 1}))
    with pytest.raises(InputError, match=r"binWidth is 10\.0 in row 2 but 25 in the expected"):
        read_feature_table(alike, settings=FeatureSettings(pyradiomics_params={"setting": {"binWidth": 25}}))


def test_a_large_file_reports_progress_to_its_end(tmp_path):
    path = write_features(tmp_path / "t.csv", "case_id,note", *(f"P{n},{'x' * 5000}" for n in range(1000)))
    steps = []
    read_feature_table(path, progress=lambda stage, done, total: steps.append(done / total))
    assert len(steps) > 5
    assert steps == sorted(steps)
    assert steps[-1] == 1
