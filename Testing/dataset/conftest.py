import pytest

from support.tables import write, write_features


@pytest.fixture
def table(tmp_path):
    return lambda header, *rows: write_features(tmp_path / "t.csv", header, *rows)


@pytest.fixture
def sheet(tmp_path):
    return lambda *lines: write(tmp_path / "l.csv", *lines)
