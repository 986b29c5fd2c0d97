"""Where a model and its companion file lie."""

from pathlib import Path

from mcmo.base import InputError, StrPath

BUILTIN_KIDNEY = "builtin:kidney"
_BUILT_IN = {BUILTIN_KIDNEY: Path(__file__).parent / "builtin" / "kidney.json"}


def model_path(source: StrPath) -> Path:
    """The file of a model, which may be named as a built-in one."""
    name = str(source).strip().casefold()
    if not name.startswith("builtin:"):
        return Path(source)
    if name not in _BUILT_IN:
        raise InputError(f"There is no model {source}. The built-in one is {BUILTIN_KIDNEY}.")
    return _BUILT_IN[name]


def record_path(source: StrPath) -> Path:
    """The study record beside a model: model.study.json for model.json."""
    path = model_path(source)
    return path.parent / f"{path.stem}.study.json"
