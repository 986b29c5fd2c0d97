"""Choosing a cohort, and extracting its features."""

from functools import partial
from pathlib import Path

import qt

from mcmo.features import all_families

from ...controls import Form, Panel, dialogs, row, section
from ...dependencies import Need, ensure
from ...jobs import commands
from ...jobs.job import Outcome
from ...paths import isFile, isFolder
from ...session import Session
from .caseList import CaseList
from .download import Download
from .labels import LabelsView

_MOST_FAILURES = 5


class CohortSection(Panel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        form = Form(session, "Cohort")
        tip = "A list with the columns case_id, image and mask, or a folder of cases."
        form.path("Cases", "cohort", tip, "A cohort list or a folder", self.attempting(self._pickList))
        form.standsFor("Cases", "save_list")  # a folder's list is chosen there once it is extracted
        newList = self.button("New list...", "Start a cohort, and add cases one by one.", self._newList)
        tip = "A folder per case, nnU-Net's layout, or a tree of DICOM."
        form.addRow("", row(newList, self.button("Open folder...", tip, self._pickFolder)))
        self.cases = CaseList(session)
        tip = "Measure every case into one table."
        extract = self.button("Extract features...", tip, self._onExtract, session.whyBusy, self._whyNoCases)
        tip = "See every outline on its CT, the oddest first."
        sheet = self.button("Check outlines", tip, lambda: dialogs.openPage(self._sheet()), self._whyNoSheet)
        parts = (self.cases, Download(session), self._settings(), row(extract, sheet), self.status)
        self.widget = section("Cohort", form, *parts, LabelsView(session))

    def _settings(self) -> qt.QWidget:
        title = "Extraction settings"
        numbers, others = Form(self.session, title), Form(self.session, title)
        families = {name: family.title for name, family in all_families().items()}
        numbers.checkList("Families", "families", "The kinds of feature to measure.", lambda: families)
        tip = "Slices are averaged to this thickness. The published method uses 5 mm."
        numbers.number("Slices", "sliceThickness", tip, 20, unit=" mm", zero="As scanned")
        tip = "Resample within the slice, if the scans' pixel sizes differ much."
        numbers.number("Pixels", "pixelSpacing", tip, 20, step=0.1, unit=" mm", zero="As scanned")
        tip = "The width of a grey level for texture."
        numbers.number("Grey levels", "binWidth", tip, 1000, step=5, unit=" HU")
        self.session.onChange(lambda: numbers.widget.setEnabled(not self.choices.pyradiomicsParams))
        tip = "Use pyradiomics' own features with this file, in place of the settings above."
        others.filePath(
            "pyradiomics", "pyradiomicsParams", tip, "Optional parameter file", dialogs.PARAMETERS
        )
        tip = "The tumour's name or label value, for masks that hold several segments."
        others.text("Segment", "cohortSegment", tip, "The one named like a tumour")
        tip = "Columns that might identify a patient are left out of the table. Name here any that do not."
        others.text("Keep", "keep", tip, "Columns, with commas between")
        tip = "With one reader, this lets Train drop features that hang on the exact outline."
        others.checkBox("Also measure nudged outlines", "stability", tip, "Stability")
        tip = "Otherwise, DICOM files that are not marked as de-identified get made-up ids."
        keepIds = others.checkBox("Name cases by DICOM patient id", "keepPatientIds", tip, "Ids")
        others.showWhile(lambda: isFolder(self.choices.cohort), keepIds)
        return section(title, numbers, others)

    def _sheet(self) -> Path:
        return commands.companion(self.choices.table, "outlines")

    def _whyNoSheet(self) -> str:
        return "" if isFile(self._sheet()) else "Extract the features first."

    def _whyNoCases(self) -> str:
        if not self.choices.cohort:
            return "Start a list, or choose a list or a folder of cases, first."
        return "Add a case first." if self.cases.isEmpty else ""

    def _adopt(self, cohort: str | Path) -> None:
        if cohort:
            ensure(Need.STUDY)
            self.session.setCohort(cohort)

    def _pickList(self) -> None:
        self._adopt(dialogs.pickFile("Open a cohort list", self.choices.cohort, dialogs.SHEETS))

    def _pickFolder(self) -> None:
        self._adopt(dialogs.pickFolder("Open a folder of cases"))

    def _newList(self) -> None:
        if folder := dialogs.pickFolder("Choose a folder for the new cohort"):
            self._adopt(dialogs.unusedName(Path(folder, "cohort.csv")))

    def _onExtract(self) -> None:
        ensure(Need.STUDY)
        cohort = Path(self.choices.cohort)
        # The same name each time, so that an interrupted run resumes and unchanged cases are reused.
        table = dialogs.pickOutput("Save the feature table", cohort.parent / f"{cohort.stem}-features.csv")
        if table is None:
            return
        found = dialogs.unusedName(table.with_name(f"{cohort.name}-cases.csv")) if isFolder(cohort) else None
        command = commands.extract(self.choices, table, found)
        self.status.run("the extraction", command, partial(self._onExtracted, cohort, table, found))

    def _onExtracted(self, cohort: Path, table: Path, foundCases: Path | None, outcome: Outcome) -> None:
        self.session.setCohort(foundCases or cohort, table)
        sentences = [f"Saved {table.name}. Cases measured: {outcome.result['measured']}."]
        if foundCases:
            sentences.append(f"The folder's cases are now listed in {foundCases.name}, to open or exclude.")
        failures = outcome.result["failures"]
        lines = [f"Cases that failed: {len(failures)}. Check outlines lists them all."] if failures else []
        lines += [f"{failure['case_id']}: {failure['reason']}" for failure in failures[:_MOST_FAILURES]]
        self.status.report(" ".join([*sentences, *outcome.result["notes"]]), "\n".join(lines))
