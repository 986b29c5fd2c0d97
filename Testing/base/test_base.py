import json
import math
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import pytest

from mcmo import InputError
from mcmo.base import atomic_path, check_output, write_text
from mcmo.base.arrays import Bools, Floats
from mcmo.base.parallel import run_jobs
from mcmo.base.records import decode, encode


@dataclass(frozen=True)
class Circle:
    kind: ClassVar[str] = "circle"
    radius: float


@dataclass(frozen=True)
class Grid:
    kind: ClassVar[str] = "grid"
    values: Floats
    mask: Bools


@dataclass(frozen=True)
class Drawing:
    shapes: tuple[Circle | Grid, ...]
    title: str | None


def test_a_record_survives_strict_json_with_its_types_and_special_values():
    values = np.array([[0.1 + 0.2, np.nan], [np.inf, -1e-300]])
    drawing = Drawing((Circle(math.inf), Grid(values, np.array([True, False]))), None)
    circle, grid = decode(Drawing, json.loads(json.dumps(encode(drawing), allow_nan=False))).shapes
    assert circle == Circle(math.inf)
    np.testing.assert_array_equal(grid.values, values, strict=True)
    np.testing.assert_array_equal(grid.mask, np.array([True, False]), strict=True)


@pytest.mark.parametrize(
    "data",
    [{"shapes": [{"kind": "os.system"}], "title": None}, {"shapes": [], "title": 3}, {"shapes": 1}, None],
)
def test_data_of_another_form_is_a_value_error(data):
    with pytest.raises(ValueError, match="Error"):
        decode(Drawing, data)


def test_a_full_disk_leaves_the_earlier_file_and_no_draft(tmp_path):
    def write_half(path):
        with atomic_path(path) as draft:
            draft.write_text("ha")
            raise OSError(28, "No space left on device")

    write_text(tmp_path / "table.csv", "earlier")
    with pytest.raises(InputError, match="No space left"):
        write_half(tmp_path / "table.csv")
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"table.csv": "earlier"}


def test_an_output_that_is_an_input_or_a_folder_or_under_a_file_is_refused(tmp_path):
    table = tmp_path / "table.csv"
    table.write_text("x")
    with pytest.raises(InputError, match="also an input"):
        check_output(tmp_path / ".." / tmp_path.name / "table.csv", [None, table])
    with pytest.raises(InputError, match="is a folder"):
        check_output(tmp_path)
    with pytest.raises(InputError, match="not a folder"):
        check_output(table / "model.json")


def test_jobs_come_back_in_order_with_progress():
    steps = []
    results = run_jobs(abs, [-3, 1, -2], n_jobs=1, stage="Work", progress=lambda *step: steps.append(step))
    assert list(results) == [3, 1, 2]
    assert steps == [("Work", done, 3) for done in range(4)]
