from functools import partial

import pandas as pd
import pytest
import SimpleITK as sitk
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from mcmo.base.errors import InputError
from mcmo.cohort.extraction import extract_cohort
from mcmo.dataset import read_feature_table
from mcmo.features.extract import extract_features
from mcmo.samples.synthetic import synthetic_case, write_cohort, write_multicentre_cohort


def validated_auc(table, label, columns):
    values = pd.get_dummies(table[columns]).astype(float)
    model = make_pipeline(StandardScaler(), LogisticRegression())
    return cross_val_score(model, values, table[label], scoring="roc_auc").mean()


def test_a_seed_gives_one_case_whose_tumour_is_found_by_name():
    (image, mask), (again, _), (other, _) = (synthetic_case(seed) for seed in (0, 0, 1))
    assert sitk.Hash(image) == sitk.Hash(again) != sitk.Hash(other)
    features = extract_features(image, mask)
    assert features == extract_features(image, mask, 2)
    assert 20 < features["geometry_size_p1"] < 110
    assert 40 < features["intensity_mean"] < 220


def test_the_cohorts_labels_follow_the_tumours_with_noise(tmp_path):
    path = extract_cohort(write_cohort(tmp_path), tmp_path / "features.csv").path
    table = pd.read_csv(path)
    assert read_feature_table(path).synthetic
    assert table[["VHL", "PBRM1", "BAP1"]].sum().tolist() == [36, 29, 18]
    assert 0.8 < roc_auc_score(table.VHL, table.intensity_mean) < 0.99
    assert 0.7 < validated_auc(table, "PBRM1", list(table.filter(like="texture_"))) < 0.99
    assert 0.7 < roc_auc_score(table.BAP1, table.geometry_volume) < 0.99


def test_a_users_cohort_list_is_not_overwritten(tmp_path):
    path = write_cohort(tmp_path, cases=2)
    assert write_cohort(tmp_path, cases=2) == path
    path.write_text("case_id,image,mask\n")
    with pytest.raises(InputError, match="not a synthetic cohort"):
        write_cohort(tmp_path)


def test_the_multicentre_study_holds_each_planted_signal(tmp_path):
    cohort, sheet = write_multicentre_cohort(tmp_path)
    rows = pd.read_csv(cohort)
    assert rows.groupby(["phase", "reader"]).size().tolist() == [120, 30] * 3
    assert rows.dropna().patient_id.nunique() == 4

    rows[(rows.phase == "arterial") & (rows.reader == "R1")].to_csv(cohort, index=False)
    path = extract_cohort(cohort, tmp_path / "features.csv").path
    study = pd.read_csv(path).dropna(subset="intensity_mean").merge(pd.read_excel(sheet))

    auc = partial(validated_auc, study)
    image, clinical = ["intensity_mean", "texture_contrast", "texture_correlation"], ["age", "sex", "stage"]
    assert min(auc("VHL", image), auc("PBRM1", clinical), auc("scanner", image)) > 0.85
    assert auc("scanner_only", ["scanner"]) > 0.85
    assert [auc("VHL", clinical), auc("PBRM1", image)] == pytest.approx([0.5, 0.5], abs=0.15)
