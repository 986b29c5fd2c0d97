"""What the chosen table and labels offer for training: the answer of `mcmo check`, kept up to date."""

from collections.abc import Hashable, Iterable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from ..choices import Choices
from ..dependencies import Need, isInstalled
from ..paths import fileStamp, isFile, isNewer, isSameFile
from . import commands
from .job import Job, Outcome

if TYPE_CHECKING:
    from ..session import Session


class TableCheck:
    def __init__(self, session: "Session") -> None:
        self._session = session
        self.summary: dict[str, Any] = {}
        self._refusal = ""
        self._checked: Hashable = None
        self._job: Job | None = None
        session.onChange(self._checkIfChanged)

    @property
    def running(self) -> bool:
        return self._job is not None and self._job.outcome is None

    def offered(self, name: str) -> Any:
        """One part of the summary. Empty while there is none."""
        return self.summary.get(name) or {}

    def labels(self) -> dict[str, dict[str, Any]]:
        """The counts of each gene, and of every other yes-or-no column."""
        return self.offered("genes") | self.offered("other_labels")

    def hasRepeats(self) -> bool:
        return bool(self.offered("second_readers") or self.offered("stability"))

    def clinicalColumns(self) -> list[str]:
        genes = self._genes()
        return [name for name in self.offered("clinical_columns") if name not in genes]

    def choices(self) -> Choices:
        """The user's choices, less any that were made for another table and have no control on screen."""
        choices, groups = self._session.choices, self.offered("group_columns")
        return replace(
            choices,
            genes=self._genes(),
            tableParams="" if self.offered("settings") else choices.tableParams,
            clinical=_among(choices.clinical, self.clinicalColumns()),
            group=choices.group if choices.group in groups else "",
            harmonize=choices.harmonize if choices.harmonize in groups else "",
            by=_among(choices.by, groups),
            minIcc=choices.minIcc if self.hasRepeats() else 0.0,
        )

    def whyNotReady(self) -> str:
        choices = self._session.choices
        if not choices.table:
            return "Extract a cohort's features, or choose a feature table, under Cohort first."
        if isSameFile(choices.table, choices.extractedTable) and isNewer(choices.cohort, than=choices.table):
            return "The cohort's list has changed. Extract the features again; unchanged cases are reused."
        if self.running:
            return "The table and its labels are being checked."
        if self.offered("needs_phase"):
            return "Some patients have several contrast phases. Choose the phase under Train."
        return self._refusal or self.summary.get("problem") or ""

    def _genes(self) -> tuple[str, ...]:
        chosen = self._session.choices.genes
        ticked = _among(chosen or (), self.labels())
        if ticked or chosen == ():
            return ticked
        return tuple(gene for gene, counts in self.offered("genes").items() if not counts.get("too_few"))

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
            self._job = self._session.startJob(command, partial(self._onChecked, state), None)
        elif isFile(choices.table):
            self.summary = {}
            self._refusal = "Reading a table needs more software. Choose it with the ... button."
        else:
            self.summary, self._refusal = {}, "There is no such feature table. Choose it again."

    def _onChecked(self, state: Hashable, outcome: Outcome) -> None:
        self._session.changed()
        if state != self._checked:
            return
        self.summary, self._refusal = outcome.result or {}, outcome.error
        if outcome.error:  # the phase may be another table's, and it now has no control
            self._session.choose(phase="")


def _among(chosen: Iterable[str], offered: Iterable[str]) -> tuple[str, ...]:
    return tuple(name for name in offered if name in chosen)
