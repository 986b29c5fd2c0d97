"""Download a public cohort from the Imaging Data Commons, and write its cohort list."""

import logging
import shutil
import tempfile
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from pydicom import dcmread

from mcmo.base import InputError, Progress, StrPath, check_output, track
from mcmo.cohort import LIST_NAME, PHASE, Case, Failure, append_case, pseudonym, read_entries
from mcmo.imaging import check_outline, load_region, named_like_tumour, open_segmentation
from mcmo.samples.catalogue import Candidate, PublicSeries, citations, find_candidates, read_index

Transfer = Callable[[PublicSeries, Path], None]
"""Puts a series' files into an empty folder."""

_MOST_INTERRUPTIONS_IN_A_ROW = 3


@dataclass(frozen=True)
class DownloadPlan:
    """What would be downloaded. Where an outline could be on several series, the likeliest stands in."""

    collection: str
    patients: dict[str, list[Candidate]]

    @property
    def expected(self) -> list[Candidate]:
        return [candidates[0] for candidates in self.patients.values()]

    @property
    def size_mb(self) -> float:
        return sum(candidate.image.size_mb + candidate.mask.size_mb for candidate in self.expected)

    @property
    def licences(self) -> list[str]:
        return sorted({series.licence for series in self._series()})

    @property
    def citations(self) -> list[str]:
        return citations(self.collection, [series.doi for series in self._series()])

    def _series(self) -> list[PublicSeries]:
        candidates = [candidate for own in self.patients.values() for candidate in own]
        return [series for candidate in candidates for series in (candidate.image, candidate.mask)]


@dataclass(frozen=True)
class Download:
    cohort_list: Path
    cases: int
    unusable: tuple[Failure, ...]
    """Patients of whom no outline proved to be of a tumour that can be measured on a wanted CT."""
    failures: tuple[Failure, ...]
    """Patients whose files did not all arrive."""


class _InterruptedError(Exception):
    pass


def plan_download(collection: str, phase: str | None = None) -> DownloadPlan:
    patients = find_candidates(read_index(collection), phase)
    if not patients:
        raise InputError(f"No outlined CT in {collection} is described as {phase}. Choose another phase.")
    return DownloadPlan(collection, patients)


def download(
    plan: DownloadPlan, folder: StrPath, *, transfer: Transfer | None = None, progress: Progress | None = None
) -> Download:
    """Fetch one CT and outline per patient. Run again, this fetches only patients that the list lacks."""
    cohort_list = Path(folder, LIST_NAME)
    check_output(cohort_list)
    listed = {case.case_id: case for case in read_entries(cohort_list)}
    _refuse_other_scans(plan, listed, cohort_list)
    wanted = [patient for patient in plan.patients if patient not in listed]
    unusable, failures, in_a_row = [], [], 0
    for patient in track(wanted, "Downloading patients", len(wanted), progress):
        try:
            outcome = _fetch_patient(plan.patients[patient], Path(folder, patient), transfer or idc_transfer)
        except _InterruptedError as error:
            failures.append(Failure(patient, f"{error} Run this again to resume."))
            in_a_row += 1
            if in_a_row == _MOST_INTERRUPTIONS_IN_A_ROW:
                raise InputError(
                    f"The download keeps failing: {error} Check the connection and the free space, "
                    "then run this again to resume."
                ) from error
            continue
        in_a_row = 0
        if isinstance(outcome, Failure):
            unusable.append(outcome)
        else:
            append_case(cohort_list, outcome)
    return Download(cohort_list, len(read_entries(cohort_list)), tuple(unusable), tuple(failures))


def idc_transfer(series: PublicSeries, folder: Path) -> None:
    client = _client()
    from idc_index.index import IDCClientInsufficientDiskSpaceError

    try:
        client.download_from_selection(
            str(folder), seriesInstanceUID=series.uid, dirTemplate=None, show_progress_bar=False
        )
    except IDCClientInsufficientDiskSpaceError as error:
        raise InputError(f"{error} Make room, then run this again to resume.") from error


@cache
def _client() -> Any:
    root = logging.getLogger()
    level, handlers = root.level, root.handlers[:]
    from idc_index import IDCClient, index

    root.setLevel(level)  # importing it makes every library log its every step
    root.handlers[:] = handlers
    mended = vars(tempfile) | {"NamedTemporaryFile": _utf8_temporary_file}
    index.tempfile = SimpleNamespace(**mended)  # type: ignore[assignment]
    return IDCClient()


def _utf8_temporary_file(mode: str = "w+b", **options: Any) -> Any:
    """idc-index writes folders' names in the system's encoding, for a program that reads them as UTF-8."""
    if "b" not in mode:
        options.setdefault("encoding", "utf-8")
    return tempfile.NamedTemporaryFile(mode, **options)


def _refuse_other_scans(plan: DownloadPlan, listed: dict[str, Case], cohort_list: Path) -> None:
    """Resuming with another phase would leave a list that mixes the two."""
    for patient in listed.keys() & plan.patients.keys():
        if listed[patient].image.name not in {_folder_name(c.image) for c in plan.patients[patient]}:
            raise InputError(
                f"{cohort_list} lists another scan of {patient}, as for another phase. Use a new folder."
            )


def _fetch_patient(candidates: Sequence[Candidate], folder: Path, transfer: Transfer) -> Case | Failure:
    """The best candidate that can be measured. Its small outline is checked before its CT is fetched."""
    reason = "No outline has one tumour segment that can be measured on a wanted CT series."
    for candidate in candidates:
        (mask, *_) = sorted(_fetch_series(candidate.mask, folder, transfer).glob("*.dcm"))
        segment = _tumour_on(candidate.image, mask)
        if segment is None:
            continue
        image = _fetch_series(candidate.image, folder, transfer)
        try:
            load_region(image, mask, float(segment), margin_mm=0)
        except InputError as error:
            reason = str(error)
            continue
        columns = {PHASE: candidate.phase, "mask_source": candidate.source.name}
        return Case(candidate.patient_id, image, mask, segment, columns=columns)
    return Failure(folder.name, reason)


def _tumour_on(image: PublicSeries, mask: Path) -> str | None:
    """An automatic outline may hold the kidney alone. An RTSTRUCT here is one tumour, named by its site."""
    try:
        segments, references = open_segmentation(mask)
    except InputError:
        return None
    if image.uid not in references.series:
        return None
    if dcmread(mask, stop_before_pixels=True, specific_tags=["Modality"]).get("Modality") == "SEG":
        segments = [segment for segment in segments if named_like_tumour(segment.name or "")]
    measurable = []
    for segment in segments:
        with suppress(InputError):
            check_outline(segment)
            measurable.append(segment)
    return f"{measurable[0].value:g}" if len(measurable) == 1 else None


def _fetch_series(series: PublicSeries, folder: Path, transfer: Transfer) -> Path:
    """A series has its final name only once it is whole. idc-index logs a failed transfer, and returns."""
    whole = folder / _folder_name(series)
    if not whole.exists():
        draft = folder / f".{whole.name}.partial"
        try:
            shutil.rmtree(draft, ignore_errors=True)
            draft.mkdir(parents=True)
            transfer(series, draft)
            arrived = len(list(draft.glob("*.dcm")))
            if arrived != series.files:
                raise _InterruptedError(f"{arrived} of the {series.files} files of a series arrived.")
            draft.rename(whole)
        except OSError as error:
            raise InputError(f"Cannot write {whole}: {error.strerror}.") from error
        finally:
            shutil.rmtree(draft, ignore_errors=True)
    return whole


def _folder_name(series: PublicSeries) -> str:
    """Shorter than the UID, as Windows limits the length of a path."""
    return pseudonym(series.uid, 12)
