"""Where a model's companion file lies."""

from pathlib import Path

from mcmo.base import StrPath


def record_path(model_path: StrPath) -> Path:
    """The study record beside a model: model.study.json for model.json."""
    path = Path(model_path)
    return path.parent / f"{path.stem}.study.json"
