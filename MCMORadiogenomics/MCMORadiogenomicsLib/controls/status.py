"""What became of a click: a progress bar with Cancel while it runs, then a sentence."""

import logging
import time
from collections.abc import Callable, Sequence
from functools import partial

import qt

from mcmo.base import InputError

from ..jobs.job import Job, Outcome
from ..session import Session
from .widgets import Notice, Part, column, label, row, setText, setToolTip

logger = logging.getLogger(__name__)


def timeLeft(elapsed: float, done: int, total: int) -> str:
    if not 0 < done < total or elapsed < 1:
        return ""
    seconds = elapsed * (total - done) / done
    if seconds < 55:
        return f"about {max(5, 5 * round(seconds / 5))} s left"
    if seconds < 7200:
        return f"about {round(seconds / 60)} min left"
    return f"about {round(seconds / 3600)} h left"


class Status(Part):
    def __init__(self, session: Session) -> None:
        self._session = session
        self._job: Job | None = None
        self._stage = ""
        self._firstStep = (0.0, 0)
        self._stageLabel, self._bar, self._cancel = label(), qt.QProgressBar(), qt.QPushButton("Cancel")
        setToolTip(self._cancel, "Stop this work. Files that it has not finished are left as they were.")
        self._cancel.connect("clicked()", self._onCancel)
        self._progress = column(self._stageLabel, row(self._bar, self._cancel))
        self._progress.visible = False
        self._problem, self._message = Notice(), label()
        self.widget = column(self._progress, self._problem, self._message)
        self.report()

    def attempt(self, action: Callable[[], None]) -> None:
        self.report()
        try:
            action()
        except InputError as error:
            self.report(problem=str(error))
        except Exception as error:
            logger.exception("An action failed")
            self.report(problem=f"That failed unexpectedly ({error}). View > Error Log has the details.")
        self._session.changed()

    def report(self, message: str = "", problem: str = "") -> None:
        setText(self._message, message)
        self._problem.show(problem)
        self.widget.visible = bool(message or problem or self._job)

    def run(self, name: str, arguments: Sequence[str], onSuccess: Callable[[Outcome], None]) -> None:
        """Start the one long job. `name` completes "Wait until ... has finished"."""
        job = self._session.startJob(arguments, partial(self._onFinished, onSuccess), self._onProgress)
        if job.outcome is None:
            self._job, self._session.busyWith = job, name
            self._onProgress(f"Starting {name}", 0, 0)
            self._progress.visible = self.widget.visible = self._cancel.enabled = True

    def _onProgress(self, stage: str, done: int, total: int) -> None:
        since, doneBefore = self._firstStep
        if stage != self._stage or not 0 < doneBefore <= done:
            # The pace is timed from the first finished step, as workers are slow to start.
            since, doneBefore = self._firstStep = time.monotonic(), done
            self._stage = stage
        left = timeLeft(time.monotonic() - since, done - doneBefore, total - doneBefore)
        self._stageLabel.text = f"{stage}: {left}" if left else f"{stage}\N{HORIZONTAL ELLIPSIS}"
        self._bar.setRange(0, total if done < total else 0)  # an empty range keeps the bar moving
        self._bar.setValue(done)

    def _onCancel(self) -> None:
        if self._job:
            self._job.cancel()
            self._cancel.enabled = False

    def _onFinished(self, onSuccess: Callable[[Outcome], None], outcome: Outcome) -> None:
        self._job, self._session.busyWith = None, ""
        self._progress.visible = False
        self._session.changed()
        if outcome.cancelled:
            self.report("Cancelled.")
        elif outcome.error:
            self.report(problem=outcome.error)
        else:
            self.attempt(lambda: onSuccess(outcome))
