"""Which public CT scans have a kidney tumour outline, from the offline index of the Imaging Data Commons."""

import html
import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import pandas as pd

from mcmo.base import InputError


@dataclass(frozen=True)
class MaskSource:
    analysis_result_id: str
    description: str  # a pattern that its outlines of kidney tumours match, unlike its other objects
    name: str


# In order of preference: outlines that people drew or corrected come before automatic ones.
MASK_SOURCES = (
    MaskSource("rcc_aid", r"kidney", "RCC-AID"),
    MaskSource("cptac_ccrcc_tumor_annotations", r"^Pre-Dose, \w+ KIDNEY - \d+$", "CPTAC annotations"),
    MaskSource("bamf_aimi_annotations", r"kidney.*corrected", "AIMI corrected"),
    MaskSource("bamf_aimi_annotations", r"kidney(?!.*corrected)", "AIMI automatic"),
)
COLLECTIONS = {"tcga-kirc": "tcga_kirc", "cptac-ccrcc": "cptac_ccrcc"}

# In order of preference, with the words by which sites describe each. "" is a phase that no word gives away.
_PHASE_WORDS = {
    "arterial": r"\bart(erial)?\b|cortico|tetnicza",
    "venous": r"venous|portal|zylna",
    "nephrographic": r"nephro",
    "": r"(?!)",
    "delayed": r"delay|excret|\d ?min\b|opoznion|pozna",
    "unenhanced": r"\bpre\b|\bnon.?con|unenhanced|\bw/?o\b|without|\bnc\b",
}
PHASES = tuple(filter(None, _PHASE_WORDS))
_FEWEST_SLICES = 10  # fewer make a scout or a bolus tracker


@dataclass(frozen=True)
class PublicSeries:
    uid: str
    files: int
    size_mb: float
    doi: str
    licence: str


@dataclass(frozen=True)
class Candidate:
    """An outline, and a CT series of the same study that it may have been drawn on."""

    patient_id: str
    date: str
    phase: str
    source: MaskSource
    mask: PublicSeries
    image: PublicSeries
    certain: bool
    """Whether the index leaves no other series that it could be on."""


def read_index(collection: str) -> pd.DataFrame:
    """The collection's series. This reads a file that came with idc-index, and never the network."""
    return _index("idc_index", filters=[("collection_id", "==", COLLECTIONS[collection])])


def find_candidates(index: pd.DataFrame, phase: str | None = None) -> dict[str, list[Candidate]]:
    """Each patient's candidates, best first. Only an outline's own file says for sure which CT is its own."""
    index = index.fillna({"SeriesDescription": "", "StudyDate": ""})
    scans = index[(index.Modality == "CT") & (index.instanceCount >= _FEWEST_SLICES)]
    studies = {uid: list(study.itertuples()) for uid, study in scans.groupby("StudyInstanceUID")}
    candidates = []
    for source in MASK_SOURCES:
        described = index.SeriesDescription.map(re.compile(source.description, re.IGNORECASE).search).notna()
        for mask in index[described & (index.analysis_result_id == source.analysis_result_id)].itertuples():
            possible = _possible_scans(mask, studies.get(mask.StudyInstanceUID, []))
            for scan in possible:
                candidate = Candidate(
                    patient_id=mask.PatientID,
                    date=scan.StudyDate,
                    phase=_phase(mask, scan),
                    source=source,
                    mask=_series(mask),
                    image=_series(scan),
                    certain=len(possible) == 1,
                )
                candidates.append(candidate)
    patients: dict[str, list[Candidate]] = {}
    for candidate in sorted(candidates, key=_preference):
        if phase in (None, candidate.phase):
            patients.setdefault(candidate.patient_id, []).append(candidate)
    return dict(sorted(patients.items()))


def phase_named_in(description: str) -> str:
    """The phase that a series description names; "" for none, or for a series that holds several."""
    words = description.lower().replace("_", " ")
    if re.search(r"&|\band\b|\b\d\d ?sec(ond)? delay", words):  # a "75 second delay" is no delayed phase
        return ""
    return next((phase for phase, pattern in _PHASE_WORDS.items() if re.search(pattern, words)), "")


def citations(collection: str, dois: Iterable[str]) -> list[str]:
    """What to cite for these data sets, as plain text."""
    (sources,) = _index(
        "collections_index", filters=[("collection_id", "==", COLLECTIONS[collection])]
    ).sources
    cited = {source["source_doi"].lower(): source["citation"] for source in sources}
    texts = [cited.get(doi.lower(), f"https://doi.org/{doi}") for doi in dict.fromkeys(dois)]
    return [
        " ".join(html.unescape(re.sub(r"</?i>", "", paragraph)).split())
        for text in texts
        for paragraph in text.split("\n\n")
    ]


def _index(name: str, filters: list[tuple[str, str, str]]) -> pd.DataFrame:
    try:
        from idc_index_data import INDEX_METADATA
    except ImportError as error:
        raise InputError("Public cohorts need idc-index. Install it with: pip install idc-index") from error
    return pd.read_parquet(INDEX_METADATA[name]["parquet_filepath"], filters=filters)


def _possible_scans(mask: Any, scans: list[Any]) -> list[Any]:
    """RCC-AID names its CT's series number, and an RTSTRUCT shares it. Other outlines could be on any."""
    named = re.search(r"CT series (\d+)", mask.SeriesDescription)
    if not named and mask.Modality != "RTSTRUCT":
        return scans
    number = named[1] if named else mask.SeriesNumber
    return [scan for scan in scans if number in (None, scan.SeriesNumber)]


def _phase(mask: Any, scan: Any) -> str:
    """RCC-AID states the phase. For other outlines, the CT's description may."""
    stated = re.search(r"(\w+), CT series", mask.SeriesDescription)
    return phase_named_in(stated[1] if stated else scan.SeriesDescription)


def _series(row: Any) -> PublicSeries:
    return PublicSeries(
        row.SeriesInstanceUID,
        int(row.instanceCount),
        row.series_size_MB,
        row.source_DOI,
        row.license_short_name,
    )


def _preference(candidate: Candidate) -> tuple[Any, ...]:
    return (
        candidate.phase == "unenhanced",
        candidate.date,  # a later study may follow treatment
        MASK_SOURCES.index(candidate.source),
        list(_PHASE_WORDS).index(candidate.phase),
        -candidate.mask.size_mb,  # the larger of two tumours
        candidate.mask.uid,
        -candidate.image.files,
        candidate.image.uid,
    )
