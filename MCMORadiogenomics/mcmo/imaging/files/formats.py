"""Which reader an image file needs."""

from contextlib import suppress
from pathlib import Path

from mcmo.imaging.files.itk import volume_of_itk_file
from mcmo.imaging.files.nifti import is_nifti, volume_of_nifti
from mcmo.imaging.volume import Volume

SUFFIXES = (".nii", ".nii.gz", ".nrrd", ".nhdr", ".mha", ".mhd")


def is_itk_file(path: Path) -> bool:
    """Whether it is named as NIfTI, NRRD or MetaImage files are."""
    return path.name.lower().endswith(SUFFIXES) and not path.is_dir()


def volume_of_file(path: Path) -> Volume | None:
    """Read a file's header, or return None if it is in none of those formats. Content outranks the name."""
    if not path.is_file():
        return None
    name = path.name.lower()
    if _is_nrrd(path):
        return volume_of_itk_file(path, "Nrrd")
    if name.endswith((".nii", ".nii.gz")) or is_nifti(path):
        return volume_of_nifti(path)
    if name.endswith(SUFFIXES):
        return volume_of_itk_file(path, "Meta" if name.endswith((".mha", ".mhd")) else "Nrrd")
    return None


def _is_nrrd(path: Path) -> bool:
    with suppress(OSError), path.open("rb") as file:
        return file.read(7) == b"NRRD000"
    return False
