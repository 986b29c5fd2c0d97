"""Downloading a public cohort, once the user has seen its size, licence and citation."""

from functools import partial

from mcmo.base import InputError
from MCMORadiogenomicsLib.choices import Choices
from MCMORadiogenomicsLib.dependencies import Need, ensure
from MCMORadiogenomicsLib.jobs import commands
from MCMORadiogenomicsLib.jobs.job import Outcome
from MCMORadiogenomicsLib.panels import dialogs
from MCMORadiogenomicsLib.panels.controls import section
from MCMORadiogenomicsLib.panels.form import Form
from MCMORadiogenomicsLib.panels.status import Status
from MCMORadiogenomicsLib.session import Session

COLLECTIONS = {"tcga-kirc": "TCGA-KIRC", "cptac-ccrcc": "CPTAC-CCRCC"}


class Download:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._status = Status(session)
        form = Form(session)
        tip = "Kidney CT with tumour outlines, from the Imaging Data Commons."
        form.choice("Collection", "collection", tip, lambda: COLLECTIONS)
        button = self._status.button(
            "Download...", "Shows the size, licence and citation, and asks first.", self._list
        )
        self.widget = section(
            "Public cohorts", form.widget, button.widget, self._status.widget, collapsed=True
        )
        session.onChange(lambda: button.disableBecause(session.whyBusy()))

    def _list(self) -> None:
        if folder := dialogs.pickFolder("Choose a folder for the scans. An earlier download there resumes"):
            ensure(Need.FETCH)
            choices = self._session.choices
            self._status.run(
                "the listing",
                commands.fetch(choices, folder, agreed=False),
                partial(self._ask, choices, folder),
            )

    def _ask(self, choices: Choices, folder: str, listing: Outcome) -> None:
        if dialogs.confirm(f"{listing.result['summary']}\n\nDownload into {folder}?"):
            self._status.run("the download", commands.fetch(choices, folder, agreed=True), self._onDownloaded)
        else:
            self._status.report("Nothing was downloaded.")

    def _onDownloaded(self, outcome: Outcome) -> None:
        failures = outcome.result["failures"]
        problem = (
            f"Patients that failed: {len(failures)}. Download again to retry. {failures[0]['reason']}"
            if failures
            else ""
        )
        if not outcome.result["cases"]:
            raise InputError(problem or " ".join(outcome.result["notes"]))
        self._session.setCohort(outcome.result["cohort_list"])
        advice = "Extract the features, then add a mutation file from cBioPortal or the GDC under Labels."
        self._status.report(f"Patients downloaded: {outcome.result['cases']}. {advice}", problem)
