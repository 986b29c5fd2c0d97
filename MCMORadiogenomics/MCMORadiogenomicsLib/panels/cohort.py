"""Cohort: gather cases, extract their features, and join their labels."""

from functools import partial
from pathlib import Path

import qt

from MCMORadiogenomicsLib.dependencies import Need, ensure
from MCMORadiogenomicsLib.jobs import commands
from MCMORadiogenomicsLib.jobs.job import Outcome
from MCMORadiogenomicsLib.panels import dialogs
from MCMORadiogenomicsLib.panels.caseList import CaseList
from MCMORadiogenomicsLib.panels.controls import row, section
from MCMORadiogenomicsLib.panels.download import Download
from MCMORadiogenomicsLib.panels.form import Form
from MCMORadiogenomicsLib.panels.labels import LabelsView
from MCMORadiogenomicsLib.panels.status import Status
from MCMORadiogenomicsLib.paths import isFile, isFolder
from MCMORadiogenomicsLib.session import Session
from MCMORadiogenomicsLib.tableCheck import TableCheck

_MOST_FAILURES = 5


class CohortPanel:
    def __init__(self, session: Session, check: TableCheck) -> None:
        self._session = session
        self._status = status = Status(session)
        form = Form(session)
        tip = "A list with the columns case_id, image and mask, or a folder of cases."
        form.path(
            "Cases", "cohort", tip, "A cohort list or a folder", partial(status.attempt, self._pickList)
        )
        newList = status.button(
            "New list...", "Start a cohort, and add cases to it one by one.", self._newList
        )
        folder = status.button(
            "Open folder...", "A folder per case, nnU-Net's layout, or a tree of DICOM.", self._pickFolder
        )
        form.addRow("", row(newList.widget, folder.widget))
        self.cases = CaseList(session)
        self._numbers = Form(session)
        settings = section("Extraction settings", *self._settingsForms(), collapsed=True)
        self._extract = status.button(
            "Extract features...", "Measure every case into one table.", self._onExtract
        )
        self._sheet = status.button(
            "Check outlines", "See every outline on its CT, the oddest first.", self._openSheet
        )
        self.widget = section(
            "Cohort",
            form.widget,
            self.cases.widget,
            Download(session).widget,
            settings,
            row(self._extract.widget, self._sheet.widget),
            status.widget,
            LabelsView(session, check).widget,
            collapsed=True,
        )
        session.onChange(self._show)

    def _settingsForms(self) -> tuple[qt.QWidget, qt.QWidget]:
        numbers, others = self._numbers, Form(self._session)
        tip = "Slices are averaged to this thickness. The published method uses 5 mm."
        numbers.number("Slices", "sliceThickness", tip, 20, unit=" mm", zero="As scanned")
        tip = "Resample within the slice, if the scans' pixel sizes differ much."
        numbers.number("Pixels", "pixelSpacing", tip, 20, step=0.1, unit=" mm", zero="As scanned")
        numbers.number(
            "Grey levels", "binWidth", "The width of a grey level for texture.", 1000, step=5, unit=" HU"
        )
        tip = "Use pyradiomics' own features with this file, in place of the 43 and the settings above."
        others.filePath(
            "pyradiomics", "pyradiomicsParams", tip, "Optional parameter file", dialogs.PARAMETERS
        )
        tip = "The tumour's name or label value, for masks that hold several segments."
        others.text("Segment", "cohortSegment", tip, "The one named like a tumour")
        tip = "With one reader, this lets Train drop features that hang on the exact outline."
        others.checkBox("Also measure nudged outlines", "stability", tip, "Stability")
        tip = "Otherwise, DICOM files that are not marked as de-identified get made-up ids."
        keepIds = others.checkBox("Name cases by DICOM patient id", "keepPatientIds", tip, "Ids")
        self._session.onChange(lambda: others.showRow(keepIds, isFolder(self._session.choices.cohort)))
        return numbers.widget, others.widget

    @property
    def _contactSheet(self) -> Path:
        return commands.companion(self._session.choices.table, "outlines")

    def _show(self) -> None:
        choices = self._session.choices
        self._numbers.widget.enabled = not choices.pyradiomicsParams
        noCases = "" if choices.cohort else "Start a list, or choose a list or a folder of cases, first."
        self._extract.disableBecause(
            self._session.whyBusy() or noCases or ("Add a case first." if self.cases.isEmpty else "")
        )
        self._sheet.disableBecause("" if isFile(self._contactSheet) else "Extract the features first.")

    def _adopt(self, cohort: str | Path | None) -> None:
        if cohort:
            ensure(Need.STUDY)
            self._session.setCohort(cohort)

    def _pickList(self) -> None:
        self._adopt(dialogs.pickFile("Open a cohort list", self._session.choices.cohort, dialogs.SHEETS))

    def _pickFolder(self) -> None:
        self._adopt(dialogs.pickFolder("Open a folder of cases"))

    def _newList(self) -> None:
        if folder := dialogs.pickFolder("Choose a folder for the new cohort"):
            self._adopt(dialogs.unusedName(Path(folder, "cohort.csv")))

    def _onExtract(self) -> None:
        ensure(Need.STUDY)
        cohort = Path(self._session.choices.cohort)
        # The same name each time, so that an interrupted run resumes and unchanged cases are reused.
        if table := dialogs.pickOutput(
            "Save the feature table", cohort.parent / f"{cohort.stem}-features.csv"
        ):
            found = (
                dialogs.unusedName(table.with_name(f"{cohort.name}-cases.csv")) if isFolder(cohort) else None
            )
            command = commands.extract(self._session.choices, table, found)
            self._status.run("the extraction", command, partial(self._onExtracted, cohort, table, found))

    def _onExtracted(self, cohort: Path, table: Path, foundCases: Path | None, outcome: Outcome) -> None:
        self._session.setCohort(foundCases or cohort, table)
        result, problem = outcome.result, ""
        sentences = [f"Saved {table.name}. Cases measured: {result['measured']}."]
        if foundCases:
            sentences.append(f"The folder's cases are now listed in {foundCases.name}, to open or exclude.")
        if failures := result["failures"]:
            listed = [f"{failure['case_id']}: {failure['reason']}" for failure in failures[:_MOST_FAILURES]]
            problem = "\n".join(
                [f"Cases that failed: {len(failures)}. Check outlines lists them all.", *listed]
            )
        self._status.report(" ".join([*sentences, *result["notes"]]), problem)

    def _openSheet(self) -> None:
        dialogs.openPage(self._contactSheet)
