"""The few dialogs: choosing files, and agreeing to something that cannot be undone."""

import itertools
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import qt
import slicer

from mcmo.base import InputError, Progress

from ..dependencies import TITLE

MODELS = "Models (*.json)"
SHEETS = "Tables (*.csv *.tsv *.txt *.xlsx *.xls *.ods *.gz);;All files (*)"
LABELS = "Mutation files and tables (*.maf *.csv *.tsv *.txt *.xlsx *.xls *.ods *.gz);;All files (*)"
PARAMETERS = "pyradiomics parameters (*.yaml *.yml *.json)"

_SLOW_MILLISECONDS = 1500


def confirm(question: str) -> bool:
    return bool(slicer.util.confirmOkCancelDisplay(question, TITLE, textFormat=qt.Qt.PlainText))


@contextmanager
def progressDialog() -> Iterator[Progress]:
    """For work inside Slicer's own process. It appears only if the work proves slow."""
    dialog = qt.QProgressDialog(slicer.util.mainWindow())
    dialog.windowTitle = TITLE
    dialog.windowModality = qt.Qt.ApplicationModal
    dialog.minimumDuration = _SLOW_MILLISECONDS

    def report(stage: str, done: int, total: int) -> None:
        dialog.labelText, dialog.maximum, dialog.value = stage, total, done
        if dialog.wasCanceled:
            raise InputError("Cancelled.")

    try:
        with slicer.util.WaitCursor():
            yield report
    finally:
        dialog.reset()
        dialog.deleteLater()


def askText(prompt: str) -> str:
    return str(qt.QInputDialog.getText(slicer.util.mainWindow(), TITLE, prompt)).strip()


def pickFile(caption: str, start: str, nameFilter: str) -> str:
    return str(qt.QFileDialog.getOpenFileName(slicer.util.mainWindow(), caption, start, nameFilter))


def pickFiles(caption: str, start: str, nameFilter: str) -> tuple[str, ...]:
    return tuple(qt.QFileDialog.getOpenFileNames(slicer.util.mainWindow(), caption, start, nameFilter))


def pickFolder(caption: str, start: str = "") -> str:
    return str(qt.QFileDialog.getExistingDirectory(slicer.util.mainWindow(), caption, start))


def pickOutput(caption: str, suggestion: Path) -> Path | None:
    """A file to write, with the suggestion's suffix. The user has agreed to replace any that is there."""
    suffix = suggestion.suffix
    nameFilter = f"{suffix[1:].upper()} files (*{suffix})"
    picked = qt.QFileDialog.getSaveFileName(slicer.util.mainWindow(), caption, str(suggestion), nameFilter)
    if not picked:
        return None
    if picked.lower().endswith(suffix):
        return Path(picked)
    path = Path(picked + suffix)
    return path if mayReplace(path) else None


def mayReplace(path: Path) -> bool:
    return not path.exists() or confirm(f"{path.name} already exists. Replace it?")


def openPage(path: str | Path) -> None:
    qt.QDesktopServices.openUrl(qt.QUrl.fromLocalFile(str(path)))


def unusedName(path: Path) -> Path:
    """So that accepting a suggestion never replaces earlier work."""
    candidates = (path.with_stem(f"{path.stem}-{number}") for number in itertools.count(2))
    return next(name for name in itertools.chain([path], candidates) if not name.exists())
