"""Installing what a job needs, at its first use and after one question."""

import importlib
import importlib.metadata
import importlib.util
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from enum import IntEnum
from pathlib import Path
from subprocess import CalledProcessError

import qt
import slicer
import slicer.packaging

from mcmo.base import InputError

from .carried import useCarriedPackages

TITLE = "MCMO Radiogenomics"
RADIOMICS_EXTENSION = "SlicerRadiomics"
FETCH_PACKAGE = "idc-index>=0.13"
REQUIREMENTS = Path(__file__).parents[1] / "Resources" / "requirements.txt"

# Slicer ships these, and other modules rely on its versions.
BUNDLED = (
    "certifi",
    "charset-normalizer",
    "highdicom",
    "numpy",
    "packaging",
    "pillow",
    "pydicom",
    "pyparsing",
    "python-dateutil",
    "requests",
    "scipy",
    "SimpleITK",
    "six",
    "typing_extensions",
)

_CHECK_NETWORK = "Check the network connection and try again."
_USE_ARCHIVE = "install this extension from its archive, which carries pyradiomics."
_RESTART = (
    f"pyradiomics comes with the {RADIOMICS_EXTENSION} extension, which is installed but not loaded yet. "
    "Save your work and restart Slicer. If this message returns, enable it in the Extensions Manager."
)


class Need(IntEnum):
    """Each level includes those before it."""

    PREDICT = 1
    STUDY = 2
    FETCH = 3


_met: set[Need] = set()  # reading package metadata is too slow for every redraw


def isInstalled(need: Need) -> bool:
    if need not in _met and _hasRadiomics() and not _missingPackages(need):
        _met.add(need)
    return need in _met


def ensure(need: Need) -> None:
    """Return once the need is met. Raise InputError if the user declines or must act first."""
    if isInstalled(need):
        return
    packages = _missingPackages(need)
    manager = slicer.app.extensionsManagerModel()
    wantsRadiomics = not _hasRadiomics() and not manager.isExtensionInstalled(RADIOMICS_EXTENSION)
    if packages or wantsRadiomics:
        _ask(packages, wantsRadiomics)
        _pipInstall(packages)
    if wantsRadiomics:
        _installExtension()
    if not _hasRadiomics():
        raise InputError(_RESTART)


def _hasRadiomics() -> bool:
    return useCarriedPackages() or importlib.util.find_spec("radiomics") is not None


def _missingPackages(need: Need) -> list[str]:
    wanted = [] if useCarriedPackages() else ["PyWavelets"]  # SlicerRadiomics may lack it
    if need >= Need.STUDY:
        wanted += map(str, slicer.packaging.load_requirements(REQUIREMENTS))
    if need >= Need.FETCH:
        wanted.append(FETCH_PACKAGE)
    return [requirement for requirement in wanted if not slicer.packaging.pip_check(requirement)]


def _ask(packages: list[str], wantsRadiomics: bool) -> None:
    names = [package.partition(">")[0] for package in packages]
    if wantsRadiomics:
        names.insert(0, "pyradiomics")
    question = f"This step needs software that Slicer does not include: {', '.join(names)}.\n\n"
    if wantsRadiomics:
        question += (
            f"pyradiomics comes with the {RADIOMICS_EXTENSION} extension, which needs one restart.\n\n"
        )
    question += "Download and install it now? None of your data is sent."
    if not slicer.util.confirmOkCancelDisplay(question, TITLE, textFormat=qt.Qt.PlainText):
        raise InputError(f"Nothing was installed. This step needs {', '.join(names)}.")


def _installExtension() -> None:
    manager = slicer.app.extensionsManagerModel()
    failed = f"{RADIOMICS_EXTENSION} could not be downloaded. {_CHECK_NETWORK} Or {_USE_ARCHIVE}"
    if not manager.updateExtensionsMetadataFromServer(True, True):  # force, wait
        raise InputError(failed)
    if not manager.extensionMetadata(RADIOMICS_EXTENSION):
        raise InputError(f"Slicer offers no {RADIOMICS_EXTENSION} for this system. Instead, {_USE_ARCHIVE}")
    interactive, manager.interactive = manager.interactive, False  # the user has just agreed
    try:
        manager.installExtensionFromServer(RADIOMICS_EXTENSION, False)  # no restart; true even if it fails
    finally:
        manager.interactive = interactive
    if not manager.isExtensionInstalled(RADIOMICS_EXTENSION):
        raise InputError(failed)


def _pipInstall(packages: list[str]) -> None:
    try:
        with _bundledVersions() as constraints:
            slicer.packaging.pip_ensure(packages, constraints, prompt_install=False, requester=TITLE)
    except CalledProcessError as error:
        raise InputError(f"The packages could not be installed. {_CHECK_NETWORK}") from error
    importlib.invalidate_caches()


@contextmanager
def _bundledVersions() -> Iterator[Path]:
    """A constraints file that holds Slicer's own packages at the versions that it has."""
    pins = []
    for name in BUNDLED:
        with suppress(importlib.metadata.PackageNotFoundError):
            pins.append(f"{name}=={importlib.metadata.version(name)}\n")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "constraints.txt")
        path.write_text("".join(pins))
        yield path
