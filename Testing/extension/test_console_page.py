"""The examples in the manual run, and do what it says."""

import re
import tempfile
from pathlib import Path

DOCS = Path(__file__).parents[2] / "docs"


def test_the_console_examples_run(screen, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    page, names = (DOCS / "slicer-console.md").read_text(encoding="utf-8"), {}
    for example in re.findall(r"```python\n(.*?)```", page, re.DOTALL):
        exec(example, names)
    assert names["extraction"]["measured"] == names["model"].genes["VHL"].validation.cases == 31
    assert names["prediction"] == names["result"].predictions["VHL"]
    assert names["report"].is_file()
    screen.settle()
    assert screen.value("Model") == str(names["folder"] / "model.json")


def test_the_tutorial_shows_pictures_that_exist():
    pictures = re.findall(r"!\[.*\]\((.*)\)", (DOCS / "tutorial.md").read_text(encoding="utf-8"))
    assert pictures
    assert all((DOCS / picture).is_file() for picture in pictures)
