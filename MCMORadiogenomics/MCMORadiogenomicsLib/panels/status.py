"""What became of a click: a progress bar with Cancel while it runs, then a sentence."""

import logging
import time
from collections.abc import Callable, Sequence
from functools import partial

import qt

from mcmo.base import InputError
from MCMORadiogenomicsLib.jobs.job import Job, Outcome
from MCMORadiogenomicsLib.panels.controls import Button, Notice, column, label, row, setText
from MCMORadiogenomicsLib.panels.optionNames import withControlNames
from MCMORadiogenomicsLib.session import Session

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


def verdicts(outcome: Outcome) -> list[str]:
    """A paragraph per gene from `mcmo train` or `mcmo evaluate`, then its notes."""
    results = outcome.result.values()
    notes = dict.fromkeys(note for result in results for note in result["notes"])
    return [*(" ".join(result["verdict"]) for result in results), *([" ".join(notes)] if notes else [])]


class Status:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._job: Job | None = None
        self._stage = ""
        self._firstStep = (0.0, 0)
        self._stageLabel = label()
        self._bar = qt.QProgressBar()
        self._cancel = Button(
            "Cancel", "Stop this work. Files that it has not finished are left as they were.", self._onCancel
        )
        self._progress = column(self._stageLabel, row(self._bar, self._cancel.widget))
        self._progress.visible = False
        self._problem = Notice()
        self._message = label()
        self.widget = column(self._progress, self._problem.widget, self._message)
        self.report()

    def button(self, text: str, purpose: str, action: Callable[[], None]) -> Button:
        """A button whose outcome is shown here."""

        def onClick() -> None:
            self._session.redraw()  # a file may have changed since the button was enabled
            if button.whyDisabled:
                self.report(problem=button.whyDisabled)
            else:
                self.attempt(action)

        button = Button(text, purpose, onClick)
        return button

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
        setText(self._message, withControlNames(message))
        self._problem.show(problem)
        self.widget.visible = bool(message or problem or self._job)

    def run(self, name: str, arguments: Sequence[str], onSuccess: Callable[[Outcome], None]) -> None:
        """Start the one long job. `name` completes "Wait until ... has finished"."""
        job = self._session.startJob(arguments, partial(self._onFinished, onSuccess), self._onProgress)
        if job.outcome is None:
            self._job, self._session.busyWith = job, name
            self._cancel.disableBecause("")
            self._onProgress(f"Starting {name}", 0, 0)
            self._progress.visible = self.widget.visible = True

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
            self._cancel.disableBecause("The work is stopping.")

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
