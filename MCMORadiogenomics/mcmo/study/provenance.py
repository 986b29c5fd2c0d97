"""Which files and libraries a study used, and which have changed since."""

import os
import platform
from collections.abc import Iterable
from dataclasses import dataclass, replace
from importlib.metadata import version as installed_version
from pathlib import Path

from mcmo.base import VERSION, Stored, checksum, file_hash
from mcmo.study.options import StudyOptions

_LIBRARIES = ("numpy", "scipy", "scikit-learn", "pandas", "statsmodels")


@dataclass(frozen=True)
class InputFile(Stored):
    role: str
    """table, labels, sequenced or model."""
    path: str
    sha256: str

    def relative_to(self, folder: Path) -> "InputFile":
        """So that a study's folder can be moved as a whole."""
        if Path(self.path).anchor != folder.anchor:
            return self
        return replace(self, path=Path(os.path.relpath(self.path, folder)).as_posix())

    def resolved_from(self, folder: Path) -> "InputFile":
        return replace(self, path=str((folder / self.path).resolve()))


def input_files(table: object, options: StudyOptions, model: object = None) -> tuple[InputFile, ...]:
    """Those of a study's inputs that are files."""
    labels = options.labels if isinstance(options.labels, list | tuple) else [options.labels]
    sources = {"table": [table], "labels": labels, "sequenced": [options.sequenced], "model": [model]}
    files = []
    for role, given in sources.items():
        for path in given:
            if isinstance(path, str | os.PathLike) and os.path.exists(path):  # noqa: PTH110 (never raises)
                files.append(InputFile(role, str(Path(path).resolve()), _hash(Path(path))))
    return tuple(files)


def _hash(path: Path) -> str:
    """A folder, such as a cBioPortal study, is hashed by the files in it."""
    if path.is_dir():
        files = sorted(path.rglob("*"), key=lambda file: file.parts)  # the same order on Windows
        return checksum([file_hash(file) for file in files if file.is_file()])
    return file_hash(path)


def library_versions() -> dict[str, str]:
    versions = {name: installed_version(name) for name in _LIBRARIES}
    return {"mcmo": VERSION, "Python": platform.python_version()} | versions


def changes_since(inputs: Iterable[InputFile], libraries: dict[str, str]) -> list[str]:
    changes = []
    for file in inputs:
        path = Path(file.path)
        if not path.exists():
            changes.append(f"The {file.role} file {path.name} is no longer where the study found it.")
        elif _hash(path) != file.sha256:
            changes.append(f"The {file.role} file {path.name} has changed since the study.")
    now = library_versions()
    for name, version in libraries.items():
        if now.get(name, version) != version:
            changes.append(f"{name} was {version} in the study, and is {now[name]} now.")
    return changes
