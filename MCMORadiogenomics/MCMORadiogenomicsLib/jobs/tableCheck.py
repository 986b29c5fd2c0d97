"""What the chosen table and labels offer for training: the answer of `mcmo check`, kept up to date."""

from collections.abc import Collection, Hashable, Iterable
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
        self._summarised: Hashable = None
        self._job: Job | None = None
        session.onChange(self._checkIfChanged)

    @property
    def running(self) -> bool:
        return self._job is not None and self._job.outcome is None

    @property
    def answered(self) -> bool:
        """Whether the summary is that of the present choices."""
        return bool(self.summary) and not (self.running or self._refusal)

    def offered(self, name: str) -> Any:
        """One part of the summary. Empty while there is none."""
        return self.summary.get(name) or {}

    def yesOrNoColumns(self) -> list[str]:
        labels = self.offered("genes") | self.offered("other_labels")
        return [name for name, counts in labels.items() if not counts["classes"]["column"]]

    def outcomeValues(self) -> dict[str, int]:
        """The cases with each value of the column that is sorted into two classes."""
        return self.offered("outcome_columns").get(self._session.choices.outcomeColumn, {})

    def furtherPhases(self) -> list[str]:
        phases, first = self.offered("combinable_phases"), self._session.choices.phase
        return [phase for phase in phases if phase != first] if first in phases else []

    def hasRepeats(self) -> bool:
        return bool(self.offered("second_readers") or self.offered("stability"))

    def clinicalColumns(self) -> list[str]:
        outcomes = (*self._genes(), self._session.choices.outcomeColumn)
        return [name for name in self.offered("clinical_columns") if name not in outcomes]

    def choices(self) -> Choices:
        """The user's choices, less any that were made for another table and have no control on screen."""
        choices, groups, survival = (
            self._session.choices,
            self.offered("group_columns"),
            self.offered("survival"),
        )
        return replace(
            choices,
            genes=self._genes(),
            positiveValues=_among(choices.positiveValues, self.outcomeValues()),
            morePhases=_among(choices.morePhases, self.furtherPhases()),
            tableParams="" if self.offered("settings") else choices.tableParams,
            clinical=_among(choices.clinical, self.clinicalColumns()),
            group=_ifAmong(choices.group, groups),
            harmonize=_ifAmong(choices.harmonize, groups),
            by=_among(choices.by, groups),
            minIcc=choices.minIcc if self.hasRepeats() else 0.0,
            survivalTime=_ifAmong(choices.survivalTime, survival.get("times", ())),
            survivalEvent=_ifAmong(choices.survivalEvent, survival.get("events", ())),
        )

    def whyNoTable(self) -> str:
        choices = self._session.choices
        if not choices.table:
            return "Extract a cohort's features, or choose a feature table, under Cohort first."
        if isSameFile(choices.table, choices.extractedTable) and isNewer(choices.cohort, than=choices.table):
            return "The cohort's list has changed. Extract the features again; unchanged cases are reused."
        return "The table and its labels are being checked." if self.running else self._refusal

    def whyNotReady(self) -> str:
        return self.whyNoTable() or self.summary.get("problem") or ""

    def _genes(self) -> tuple[str, ...]:
        chosen, offered = self._session.choices.genes, self.yesOrNoColumns()
        ticked = _among(chosen or (), offered)
        if ticked or chosen == ():
            return ticked
        return _among(
            [gene for gene, counts in self.offered("genes").items() if not counts["too_few"]], offered
        )

    def _checkIfChanged(self) -> None:
        choices = self.choices()
        files = tuple(map(fileStamp, (choices.table, *choices.labelFiles)))
        command = commands.check(choices)
        readable = isFile(choices.table) and isInstalled(Need.STUDY)
        state = (*command, files, fileStamp(choices.sequenced), readable)
        if state == self._checked:
            return
        if self._job and self.running:  # one child at a time, however fast the user types
            self._checked = None
            self._job.cancel()
            return
        self._checked = state
        if readable:
            self._job = self._session.startJob(command, partial(self._onChecked, state, files), None)
        elif isFile(choices.table):
            self.summary = {}
            self._refusal = "Reading a table needs more software. Choose it with the ... button."
        else:
            self.summary, self._refusal = {}, "There is no such feature table. Choose it again."

    def _onChecked(self, state: Hashable, files: Hashable, outcome: Outcome) -> None:
        """A refused option keeps its control, so that it can be taken back. Other files start afresh."""
        self._session.changed()
        if state != self._checked:
            return
        self._refusal = outcome.error
        if outcome.result:
            self.summary, self._summarised = outcome.result, files
        elif files != self._summarised:
            self.summary = {}
            self._session.choose(phase="")


def _among(chosen: Collection[str], offered: Iterable[str]) -> tuple[str, ...]:
    return tuple(name for name in offered if name in chosen)


def _ifAmong(chosen: str, offered: Collection[str]) -> str:
    return chosen if chosen in offered else ""
