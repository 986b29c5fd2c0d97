"""A folder with one mask for each structure, as TotalSegmentator leaves it."""

from functools import partial
from pathlib import Path

from mcmo.base import InputError
from mcmo.imaging.dicom.finding import is_dicom
from mcmo.imaging.files.formats import SUFFIXES, is_itk_file, volume_of_file
from mcmo.imaging.files.label_map import read_segments
from mcmo.imaging.refusals import naming, refusing_damage
from mcmo.imaging.segments import Mask, Segment
from mcmo.imaging.volume import Volume


def is_structure_folder(path: Path) -> bool:
    if not path.is_dir() or not _masks_in(path):
        return False
    with refusing_damage("a folder"):
        return not any(is_dicom(file) for file in path.iterdir() if file.is_file())


def structure_segments(folder: Path) -> list[Segment]:
    """A segment for each file, which is opened only if that segment is drawn."""
    return [
        Segment(number, partial(_draw, path), name=_stem(path), id=path.name)
        for number, path in enumerate(_masks_in(folder), start=1)
    ]


def _masks_in(folder: Path) -> list[Path]:
    with refusing_damage("a folder"):
        masks = [path for path in folder.iterdir() if is_itk_file(path) and path.name[0] != "."]
    return sorted(masks, key=str)  # paths themselves sort another way on Windows


def _stem(path: Path) -> str:
    suffix = next(suffix for suffix in SUFFIXES if path.name.lower().endswith(suffix))
    return path.name[: -len(suffix)].removesuffix(".seg")


def _draw(path: Path, ct: Volume) -> Mask | None:
    with naming(path.name):
        volume = volume_of_file(path)
        segments = read_segments(volume) if volume else []
        if len(segments) > 1:
            raise InputError(f"It has {len(segments)} labels. Give this file as the mask, and choose one.")
        return segments[0].draw(ct) if segments else None
