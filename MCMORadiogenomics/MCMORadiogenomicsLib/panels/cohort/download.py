"""Downloading a public cohort, once the user has seen its size, licence and citation."""

from functools import partial

from mcmo.base import InputError

from ...controls import Form, Panel, dialogs, section
from ...dependencies import Need, ensure
from ...jobs import commands
from ...jobs.job import Outcome
from ...session import Session

COLLECTIONS = {"tcga-kirc": "TCGA-KIRC", "cptac-ccrcc": "CPTAC-CCRCC"}


class Download(Panel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        form = Form(session)
        tip = "Kidney CT with tumour outlines, from the Imaging Data Commons."
        form.choice("Collection", "collection", tip, lambda: COLLECTIONS)
        tip = "Shows the size, licence and citation, and asks first."
        button = self.button("Download...", tip, self._list, session.whyBusy)
        self.widget = section("Public cohorts", form, button, self.status)

    def _list(self) -> None:
        if folder := dialogs.pickFolder("Choose a folder for the scans. An earlier download there resumes"):
            ensure(Need.FETCH)
            fetch = commands.fetch(self.choices, folder)
            self.status.run("the listing", [*fetch, "--dry-run"], partial(self._ask, fetch, folder))

    def _ask(self, fetch: list[str], folder: str, listing: Outcome) -> None:
        if dialogs.confirm(f"{listing.result['summary']}\n\nDownload into {folder}?"):
            self.status.run("the download", [*fetch, "--yes"], self._onDownloaded)
        else:
            self.status.report("Nothing was downloaded.")

    def _onDownloaded(self, outcome: Outcome) -> None:
        failures, problem = outcome.result["failures"], ""
        if failures:
            problem = (
                f"Patients that failed: {len(failures)}. Download again to retry. {failures[0]['reason']}"
            )
        if not outcome.result["cases"]:
            raise InputError(problem or " ".join(outcome.result["notes"]))
        self.session.setCohort(outcome.result["cohort_list"])
        advice = "Extract the features, then add a mutation file from cBioPortal or the GDC under Labels."
        self.status.report(f"Patients downloaded: {outcome.result['cases']}. {advice}", problem)
