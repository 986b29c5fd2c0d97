"""Write the archive that Slicer's Extensions Manager installs from a file, for the system that this runs on.

It carries pyradiomics, so it needs Python 3.12 with its headers, a C compiler, and pip's index.
"""

import argparse
import json
import os
import re
import runpy
import shutil
import subprocess
import sys
import tarfile
import tempfile
from collections.abc import Sequence
from pathlib import Path

NAME = "MCMORadiogenomics"
ROOT = Path(__file__).parents[1]
MODULE_FOLDER = ROOT / NAME
SLICER, SLICERS_PYTHON = "Slicer-5.12", "3.12"
SYSTEM = {"darwin": "macos", "win32": "windows"}.get(sys.platform, sys.platform)
# pyradiomics, and what it imports beyond Slicer's own packages.
CARRIED = ("pyradiomics-bhklab==3.1.4", "PyWavelets==1.9.0", "pykwalify==1.8.0", "ruamel.yaml==0.19.1")
# On macOS, Slicer looks in a folder named after its own revision, which counts commits. 5.12.0 is 34621,
# and no earlier series took more than 82 commits to reach its last patch.
MACOS_REVISIONS = range(34621, 34721)


def shipped_files() -> list[Path]:
    """The module's files, relative to its folder."""
    lines = (MODULE_FOLDER / "shipped-files.txt").read_text().splitlines()
    patterns = [Path(line) for line in lines if line and not line.startswith("#")]
    found = {file for pattern in patterns for file in (MODULE_FOLDER / pattern.parent).rglob(pattern.name)}
    return sorted(file.relative_to(MODULE_FOLDER) for file in found)


def description(version: str) -> str:
    """The .s4ext file, from the same metadata as a CMake build."""
    entry = json.loads((ROOT / "Resources" / f"{NAME}.json").read_text())
    fields = {"scm": "git", "scmurl": entry["scm_url"], "scmrevision": version, "category": entry["category"]}
    for key, value in re.findall(r'set\(EXTENSION_(\w+) "(.*)"\)', (ROOT / "CMakeLists.txt").read_text()):
        fields[key.lower()] = value
    return "".join(f"{key} {value}\n" for key, value in fields.items())


def carry_packages(packages: Path) -> None:
    """Build the carried packages for this Python, in the subfolder where the extension looks for them."""
    target = packages / runpy.run_path(str(MODULE_FOLDER / f"{NAME}Lib" / "carried.py"))["BUILD"]
    shutil.rmtree(target, ignore_errors=True)
    options = ["--quiet", "--no-deps", "--no-compile", "--disable-pip-version-check", f"--target={target}"]
    subprocess.run([sys.executable, "-m", "pip", "install", *options, *CARRIED], check=True)
    for unused in [target / "bin", *target.glob("*/tests")]:
        shutil.rmtree(unused, ignore_errors=True)


def write_archive(
    folder: Path, packages: Path, system: str = SYSTEM, revisions: Sequence[int] = MACOS_REVISIONS
) -> Path:
    version = runpy.run_path(str(MODULE_FOLDER / "mcmo" / "base" / "version.py"))["VERSION"]
    top = f"{NAME}-{version}-{SLICER}-{system}"
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        payload = Path(scratch, top)
        _lay_out(payload, packages, version)
        if system != "macos":
            return Path(shutil.make_archive(str(folder.absolute() / top), "zip", scratch, top))
        places = [f"{top}/Slicer.app/Contents/Extensions-{revision}/{NAME}" for revision in revisions]
        _write_in_each_place(folder / f"{top}.tar.gz", payload, places)
        return folder / f"{top}.tar.gz"


def _lay_out(payload: Path, packages: Path, version: str) -> None:
    modules, share = payload / "lib" / SLICER / "qt-scripted-modules", payload / "share" / SLICER
    for file in shipped_files():
        (modules / file).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(MODULE_FOLDER / file, modules / file)
    shutil.copytree(packages, modules / "Resources" / "Packages")
    share.mkdir(parents=True)
    (share / f"{NAME}.s4ext").write_text(description(version), newline="\n")
    shutil.copyfile(ROOT / "LICENSE", share / f"{NAME}-LICENSE.txt")


def _write_in_each_place(path: Path, payload: Path, places: Sequence[str]) -> None:
    """Stored once, and then as hard links. Slicer cannot clear away a symbolic link to a folder."""
    files = sorted(file for file in payload.rglob("*") if file.is_file())
    with tarfile.open(path, "w:gz") as archive:
        for file in files:
            inside = file.relative_to(payload).as_posix()
            archive.add(file, f"{places[0]}/{inside}")
            for place in places[1:]:
                link = tarfile.TarInfo(f"{place}/{inside}")
                link.type, link.linkname = tarfile.LNKTYPE, f"{places[0]}/{inside}"
                archive.addfile(link)


def _run_again_in_slicers_python() -> int:
    launchers = [[f"python{SLICERS_PYTHON}"], ["py", f"-{SLICERS_PYTHON}"]]
    environment = os.environ | {"PYENV_VERSION": SLICERS_PYTHON}  # pyenv hides the versions not chosen
    for launcher in launchers:
        if shutil.which(launcher[0]):
            return subprocess.run([*launcher, *sys.argv], env=environment, check=False).returncode
    sys.exit(
        f"pyradiomics must be built for Slicer's Python. Install Python {SLICERS_PYTHON}, and try again."
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("-o", "--output", type=Path, default=ROOT / "dist", metavar="FOLDER")
    parser.add_argument(
        "--macos-revision",
        action="append",
        type=int,
        default=[],
        metavar="NUMBER",
        help="also serve this revision of Slicer 5.12 on macOS (slicer.app.revision shows it)",
    )
    parser.add_argument("--packages-only", action="store_true", help="write no archive, as CMake needs")
    arguments = parser.parse_args()
    if not sys.version.startswith(f"{SLICERS_PYTHON}."):
        return _run_again_in_slicers_python()
    if arguments.packages_only:
        carry_packages(arguments.output)
        return 0
    with tempfile.TemporaryDirectory() as scratch:
        packages = Path(scratch, "Packages")
        carry_packages(packages)
        revisions = sorted({*MACOS_REVISIONS, *arguments.macos_revision})
        print(write_archive(arguments.output, packages, revisions=revisions))
    return 0


if __name__ == "__main__":
    sys.exit(main())
