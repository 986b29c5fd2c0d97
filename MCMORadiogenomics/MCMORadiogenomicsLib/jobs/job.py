"""One run of the `mcmo` command, watched from Qt's event loop."""

import json
import logging
import os
import shutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import qt

from mcmo.base import InputError, Progress
from mcmo.cli import PROGRESS_PREFIX, REFUSED

logger = logging.getLogger(__name__)

_MODULE_FOLDER = Path(__file__).parents[2]
_STOP_MILLISECONDS = 10_000


@dataclass(frozen=True)
class Outcome:
    """How a job ended: with the command's JSON, or with a sentence on why there is none."""

    result: Any = None
    error: str = ""
    cancelled: bool = False

    def verdicts(self) -> list[str]:
        """A paragraph per outcome from `mcmo train` or `mcmo evaluate`, then its notes."""
        paragraphs, notes = [], []
        for evaluation in self.result.values():
            paragraphs.append(" ".join(evaluation["verdict"]))
            notes += evaluation["notes"]
        return [*paragraphs, " ".join(dict.fromkeys(notes))] if notes else paragraphs


class Job:
    """Starts at once. `onFinished` is called exactly once, however the job ends."""

    def __init__(
        self,
        arguments: Sequence[str],
        onFinished: Callable[[Outcome], None] | None = None,
        onProgress: Progress | None = None,
    ) -> None:
        launcher = shutil.which("PythonSlicer")
        if launcher is None:
            raise InputError("Slicer's Python launcher, PythonSlicer, was not found. Reinstall Slicer.")
        self.outcome: Outcome | None = None
        self._onFinished = onFinished
        self._onProgress = onProgress
        self._cancelled = False
        self._unfinishedLine = b""
        self._messages: list[str] = []
        self._process = qt.QProcess()
        self._process.setProcessEnvironment(_environment())
        self._process.connect("readyReadStandardError()", self._readMessages)
        self._process.connect("finished(int,QProcess::ExitStatus)", self._onExit)
        self._process.connect("errorOccurred(QProcess::ProcessError)", self._onError)
        command, *options = arguments
        supervisor = f"{__package__}.supervisor"
        self._process.start(launcher, ["-m", supervisor, command, "--json", "--progress=lines", *options])

    def cancel(self) -> None:
        """Ask the job to stop. It ends within a few seconds."""
        if self.outcome is None:
            self._cancelled = True
            self._process.closeWriteChannel()

    def abandon(self) -> None:
        """Stop the job, wait for its end, and tell no one."""
        self._onFinished = self._onProgress = None
        if self.outcome is None:
            self.cancel()
            self._process.waitForFinished(_STOP_MILLISECONDS)

    def wait(self) -> Any:
        """Block until the end, and return the command's JSON."""
        if self.outcome is None:
            self._process.waitForFinished(-1)
        assert self.outcome is not None
        if self.outcome.error:
            raise InputError(self.outcome.error)
        return self.outcome.result

    def _readMessages(self) -> None:
        received = self._unfinishedLine + self._process.readAllStandardError().data()
        *lines, self._unfinishedLine = received.split(b"\n")
        for raw in lines:
            line = raw.decode(errors="replace").rstrip()
            if not line.startswith(PROGRESS_PREFIX):
                self._messages.append(line)
            elif self._onProgress:
                step = json.loads(line.removeprefix(PROGRESS_PREFIX))
                self._onProgress(step["stage"], step["done"], step["total"])

    def _onError(self, error: int) -> None:
        if error == qt.QProcess.FailedToStart:  # every other error is followed by `finished`
            cause = self._process.errorString()
            self._finish(Outcome(error=f"Slicer's Python could not be started: {cause}."))

    def _onExit(self, status: int) -> None:
        self._readMessages()
        try:
            outcome = Outcome(json.loads(self._process.readAllStandardOutput().data()))
        except ValueError:
            outcome = Outcome(error=self._failure(status), cancelled=self._cancelled)
        self._finish(outcome)

    def _failure(self, status: int) -> str:
        if self._cancelled:
            return "Cancelled."
        messages = "\n".join(self._messages)
        if status == REFUSED and " error: " in messages:
            return messages.partition(" error: ")[2]
        logger.error("mcmo ended with status %s:\n%s", status, messages)
        return "The work stopped unexpectedly, perhaps for lack of memory. View > Error Log has the details."

    def _finish(self, outcome: Outcome) -> None:
        self.outcome = outcome
        self._process.deleteLater()
        if self._onFinished:
            self._onFinished(outcome)


def _environment() -> qt.QProcessEnvironment:
    environment = qt.QProcessEnvironment.systemEnvironment()
    paths = (str(_MODULE_FOLDER), environment.value("PYTHONPATH"))
    environment.insert("PYTHONPATH", os.pathsep.join(filter(None, paths)))
    environment.insert("PYTHONSAFEPATH", "1")  # a script in the working folder must not shadow a package
    environment.insert("PYTHONUTF8", "1")
    return environment
