import json
import random

import numpy as np
import pandas as pd
import pytest

import mcmo
from mcmo.base.documents import checksum
from support.studies import quick, simulated_table


@pytest.fixture(scope="module", params=["robust", "paper"])
def model(request):
    return mcmo.train(simulated_table(40, prefix="Secret"), "VHL", classifier=quick(preset=request.param))


@pytest.fixture
def saved(model, tmp_path):
    model.save(tmp_path / "model.json")
    return tmp_path / "model.json"


def test_a_saved_model_predicts_exactly_as_before(model, saved):
    loaded, table = mcmo.load_model(saved), simulated_table(seed=1)
    pd.testing.assert_frame_equal(loaded.predict_table(table), model.predict_table(table), check_exact=True)
    assert loaded.checksum == model.checksum == json.loads(saved.read_text())["sha256"]
    assert loaded.with_thresholds(0.95, 0.4).checksum == model.with_thresholds(0.95, 0.4).checksum


def test_the_file_is_strict_json_with_no_case_id(saved):
    assert json.loads(saved.read_text(), parse_constant=pytest.fail)["format_version"] == 2
    assert "Secret" not in saved.read_text()


def test_a_file_laid_out_again_by_an_editor_still_opens(model, saved):
    saved.write_text(
        json.dumps(json.loads(saved.read_text()), indent=1), encoding="utf-8-sig", newline="\r\n"
    )
    assert mcmo.load_model(saved).checksum == model.checksum


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda text: text[: len(text) // 2], "cut short"),
        (lambda text: text.replace('"slope":', '"slope":1', 1), "edited or damaged|cut short"),
        (lambda text: text.replace('"synthetic":false', '"synthetic":true'), "edited or damaged"),
        (lambda text: text.replace('"format_version":2', '"format_version":3', 1), "newer release"),
        (lambda text: text.replace("mcmo model", "mcmo study"), "not an mcmo model"),
        (lambda _: "[" * 100_000, "not an mcmo model"),
    ],
)
def test_a_truncated_edited_or_newer_file_is_refused(saved, change, message):
    saved.write_text(change(saved.read_text()))
    with pytest.raises(mcmo.InputError, match=message):
        mcmo.load_model(saved)


def test_a_missing_file_is_refused(tmp_path):
    with pytest.raises(mcmo.InputError, match="Cannot read the model file"):
        mcmo.load_model(tmp_path / "absent.json")


def spoil(text, rng):
    """Change one value somewhere, and give the file a checksum to match."""
    document = json.loads(text)
    parent, key = document, "content"
    while isinstance(parent[key], dict | list) and parent[key] and (key == "content" or rng.random() < 0.9):
        parent = parent[key]
        key = rng.choice(list(parent) if isinstance(parent, dict) else range(len(parent)))
    parent[key] = rng.choice([None, -1, 0, 10**9, 10**30, 1e308, "nan", "x", [], {}, True, [1]])
    return json.dumps(document | {"sha256": checksum(document["content"])})


def test_a_spoiled_file_gives_a_refusal_or_a_model_that_gives_probabilities(saved):
    text, rng, table, refused = saved.read_text(), random.Random(0), simulated_table(3), 0
    for _ in range(60):
        saved.write_text(spoil(text, rng))
        try:
            probabilities = mcmo.load_model(saved).predict_table(table)["probability"]
        except mcmo.InputError:
            refused += 1
        else:
            assert np.all((probabilities >= 0) & (probabilities <= 1))
    assert refused > 30
