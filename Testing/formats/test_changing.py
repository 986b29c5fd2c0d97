"""Stored formats can change, and never do so unnoticed."""

import json
from dataclasses import dataclass, replace
from pathlib import Path

import pytest

import mcmo
from formats.schema import FORMATS, records_in, schema, snapshot_path
from mcmo.base import DocumentFormat, Stored
from mcmo.learning.classifiers.bayes import NaiveBayes
from mcmo.learning.classifiers.registry import CLASSIFIERS
from mcmo.model import MODEL_FILE
from support.tables_for_learning import gaussian_cases

VERSION_1 = Path(__file__).parent / "version1"


@pytest.mark.parametrize("document", FORMATS, ids=lambda document: document.name)
def test_the_stored_fields_are_those_of_the_snapshot(document):
    advice = (
        "A stored format changed. Give a new field a default that is true of older files; for any other "
        "change add a version and a migration. Then run Testing/formats/schema.py."
    )
    assert schema(document) == snapshot_path(document).read_text(encoding="utf-8"), advice
    assert len(document.migrations) == document.version - 1
    assert [record for record in records_in(document.record_type) if not issubclass(record, Stored)] == []


def test_a_new_field_does_not_break_version_1():
    @dataclass(frozen=True, repr=False, eq=False)
    class LaterModel(mcmo.Model):
        licence: str = "not stated"

    model = replace(MODEL_FILE, record_type=LaterModel).read(VERSION_1 / "robust.json")
    assert (model.licence, len(model.feature_names)) == ("not stated", 5)


def test_a_seventh_classifier_joins_new_models_and_does_not_break_version_1(monkeypatch):
    def predicted():
        model = mcmo.load_model(VERSION_1 / "robust.json")
        return model.genes["VHL"].ensemble.classifiers, model.predict_table(VERSION_1 / "features.csv")

    six, before = predicted()
    monkeypatch.setitem(CLASSIFIERS, "seventh", NaiveBayes)
    X, y = gaussian_cases()
    ensemble = mcmo.MCMOClassifier(population=4, generations=1).fit(X, y).ensemble_
    assert (ensemble.classifiers, ensemble.votes(X).shape) == ((*six, "seventh"), (len(X), 7))
    still_six, after = predicted()
    assert still_six == six
    assert after.equals(before)


def test_a_migrated_model_keeps_the_hash_that_it_was_saved_with(tmp_path):
    model = mcmo.load_model(VERSION_1 / "paper.json")
    assert model.checksum == json.loads((VERSION_1 / "paper.json").read_text())["sha256"]
    assert model.with_thresholds(0.9, 0.3).checksum != model.checksum


def test_each_file_passes_through_the_migrations_after_its_own_version(tmp_path):
    @dataclass(frozen=True)
    class Steps(Stored):
        taken: str

    def step(name):
        return lambda content: {"taken": content["taken"] + name}

    migrations = (step(" to 2"), step(" to 3"))
    found = []
    for version in (1, 2, 3):
        DocumentFormat("steps", version, Steps).write(tmp_path / "steps.json", Steps(str(version)))
        found.append(DocumentFormat("steps", 3, Steps, migrations).read(tmp_path / "steps.json").taken)
    assert found == ["1 to 2 to 3", "2 to 3", "3"]
