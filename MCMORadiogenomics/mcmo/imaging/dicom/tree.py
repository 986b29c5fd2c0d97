"""What a tree of DICOM files holds, and which series each segmentation belongs to."""

import os
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from mcmo.base import InputError, Progress, StrPath, track
from mcmo.imaging.dicom.finding import files_under, is_dicom
from mcmo.imaging.dicom.headers import (
    REFERENCE_TAGS,
    SEGMENTATION_MODALITIES,
    read_dataset,
    references_of,
    tags_of,
    text,
)
from mcmo.imaging.dicom.references import References
from mcmo.imaging.refusals import parsing

_TAGS = REFERENCE_TAGS + tags_of("Modality", "SeriesInstanceUID", "SOPInstanceUID", "Rows")


@dataclass(frozen=True)
class Series:
    uid: str
    modality: str
    frame_of_reference: str
    files: tuple[Path, ...]
    instances: frozenset[str]

    @property
    def folder(self) -> Path:
        """The innermost folder that holds every file. It may hold other series too."""
        return Path(os.path.commonpath({path.parent for path in self.files}))


@dataclass(frozen=True)
class Segmentation:
    path: Path
    kind: str
    """SEG or RTSTRUCT."""
    series: Series | None
    """None where the tree lacks the series on which it was drawn."""


@dataclass(frozen=True)
class DicomTree:
    series: tuple[Series, ...]
    """Images of every modality."""
    segmentations: tuple[Segmentation, ...]
    unreadable: tuple[Path, ...]
    """Files that cannot be opened, or whose DICOM header is damaged."""


def scan_tree(folder: StrPath, progress: Progress | None = None) -> DicomTree:
    """Read the header of every DICOM file under a folder."""
    paths = list(files_under(Path(folder)))
    slices: dict[tuple[str, ...], list[tuple[Path, str]]] = defaultdict(list)
    drawn: list[tuple[Path, str, References]] = []
    unreadable = []
    for path in track(paths, "Reading DICOM headers", len(paths), progress):
        try:
            with parsing("DICOM"):
                if not is_dicom(path):
                    continue
                header = read_dataset(path, _TAGS)
                modality = text(header, "Modality")
                if modality in SEGMENTATION_MODALITIES:
                    drawn.append((path, modality, references_of(header)))
                elif "Rows" in header:
                    uid, space = text(header, "SeriesInstanceUID"), text(header, "FrameOfReferenceUID")
                    slices[uid, modality, space].append((path, text(header, "SOPInstanceUID")))
        except InputError:
            unreadable.append(path)
    series = []
    for (uid, modality, space), found in slices.items():
        files, instances = zip(*found, strict=True)
        series.append(Series(uid, modality, space, files, frozenset(instances)))
    segmentations = [Segmentation(path, kind, _own_series(refs, series)) for path, kind, refs in drawn]
    return DicomTree(tuple(series), tuple(segmentations), tuple(unreadable))


def _own_series(references: References, series: list[Series]) -> Series | None:
    """The series named, or else the only CT in the same coordinates."""
    found = references.named(series) or [s for s in references.same_space(series) if s.modality == "CT"]
    return found[0] if len(found) == 1 else None
