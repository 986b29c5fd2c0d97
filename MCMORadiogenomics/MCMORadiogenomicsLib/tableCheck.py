"""Whether the chosen table and labels are ready to train on, kept up to date in the background."""

from collections.abc import Hashable
from functools import partial

from MCMORadiogenomicsLib.choices import Choices
from MCMORadiogenomicsLib.dependencies import Need, isInstalled
from MCMORadiogenomicsLib.jobs import commands
from MCMORadiogenomicsLib.jobs.job import Job, Outcome
from MCMORadiogenomicsLib.jobs.offer import Offer
from MCMORadiogenomicsLib.paths import fileStamp, isFile, isNewer
from MCMORadiogenomicsLib.session import Session


class TableCheck:
    """Create it before the panels that read it, so that it is redrawn first."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self.offer: Offer | None = None
        self._refusal = ""
        self._checked: Hashable = None
        self._job: Job | None = None
        session.onChange(self._checkIfChanged)

    @property
    def running(self) -> bool:
        return self._job is not None and self._job.outcome is None

    def choices(self) -> Choices:
        return self.offer.applicable(self._session.choices) if self.offer else self._session.choices

    def whyNotReady(self) -> str:
        choices = self._session.choices
        if not choices.table:
            return "Extract a cohort's features, or choose a feature table, under Cohort first."
        if choices.table == choices.extractedTable and isNewer(choices.cohort, than=choices.table):
            return "The cohort's list has changed. Extract the features again; unchanged cases are reused."
        if self.running:
            return "The table and its labels are being checked."
        if self.offer is None:
            return self._refusal
        if self.offer.summary["needs_phase"]:
            return "Some patients have several contrast phases. Choose the phase under Train."
        return self.offer.summary["problem"] or ""

    def _checkIfChanged(self) -> None:
        choices = self._session.choices
        command = commands.check(choices)
        files = (choices.table, choices.sequenced, *choices.labelFiles)
        readable = isFile(choices.table) and isInstalled(Need.STUDY)
        state = (*command, *map(fileStamp, files), readable)
        if state == self._checked:
            return
        if self._job and self.running:  # one child at a time, however fast the user types
            self._checked = None
            self._job.cancel()
            return
        self._checked = state
        if readable:
            self._job = self._session.startJob(command, partial(self._onChecked, state))
            return
        self.offer = None
        self._refusal = "There is no such feature table. Choose it again."
        if isFile(choices.table):
            self._refusal = "Reading a table needs more software. Choose it with the ... button."

    def _onChecked(self, state: Hashable, outcome: Outcome) -> None:
        self._session.changed()
        if state != self._checked:
            return
        self.offer, self._refusal = Offer(outcome.result) if outcome.result else None, outcome.error
        if outcome.error:
            # The phase may be another table's, and without an offer it has no control.
            self._session.choose(phase="")
