"""Write the archives that Slicer's Extensions Manager installs from a file. Needs only Python."""

import argparse
import json
import re
import runpy
import stat
import time
import zipfile
from collections.abc import Iterable
from pathlib import Path

NAME = "MCMORadiogenomics"
ROOT = Path(__file__).parents[1]
MODULE_FOLDER = ROOT / NAME
SLICER = "Slicer-5.12"
# On macOS, Slicer looks in a folder named after its own revision. These are 5.12.0 to 5.12.3.
MACOS_REVISIONS = ("34621", "34624", "34625", "34627")


def shipped_files() -> list[Path]:
    """The module's files, relative to its folder."""
    lines = (MODULE_FOLDER / "shipped-files.txt").read_text().splitlines()
    patterns = [Path(line) for line in lines if line and not line.startswith("#")]
    found = {file for pattern in patterns for file in (MODULE_FOLDER / pattern.parent).rglob(pattern.name)}
    return sorted(file.relative_to(MODULE_FOLDER) for file in found)


def description(version: str) -> str:
    """The .s4ext file, from the same metadata as a CMake build."""
    entry = json.loads((ROOT / "Resources" / f"{NAME}.json").read_text())
    cmake = (ROOT / "CMakeLists.txt").read_text().replace("${repository}", entry["scm_url"])
    fields = {"scm": "git", "scmurl": entry["scm_url"], "scmrevision": version, "category": entry["category"]}
    fields |= {key.lower(): value for key, value in re.findall(r'set\(EXTENSION_(\w+) "(.*)"\)', cmake)}
    return "".join(f"{key} {value}\n" for key, value in fields.items())


def write_archives(folder: Path, macos_revisions: Iterable[str] = MACOS_REVISIONS) -> list[Path]:
    version = runpy.run_path(str(MODULE_FOLDER / "mcmo" / "base" / "version.py"))["VERSION"]
    payload = {
        f"lib/{SLICER}/qt-scripted-modules/{file.as_posix()}": (MODULE_FOLDER / file).read_bytes()
        for file in shipped_files()
    }
    payload[f"share/{SLICER}/{NAME}.s4ext"] = description(version).encode()
    payload[f"share/{SLICER}/{NAME}-LICENSE.txt"] = (ROOT / "LICENSE").read_bytes()
    places = {
        "linux-windows": [""],
        "macos": [f"Slicer.app/Contents/Extensions-{revision}/{NAME}/" for revision in macos_revisions],
    }
    folder.mkdir(parents=True, exist_ok=True)
    archives = []
    for system, prefixes in places.items():
        top = f"{NAME}-{version}-{SLICER}-{system}"
        archives.append(folder / f"{top}.zip")
        with zipfile.ZipFile(archives[-1], "w") as archive:
            for prefix in prefixes:
                for name, content in payload.items():
                    entry = zipfile.ZipInfo(f"{top}/{prefix}{name}", time.localtime()[:6])
                    entry.external_attr = (stat.S_IFREG | 0o644) << 16  # or other users could not read it
                    archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return archives


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("-o", "--output", type=Path, default=ROOT / "dist", metavar="FOLDER")
    parser.add_argument(
        "--macos-revision",
        action="append",
        default=list(MACOS_REVISIONS),
        metavar="NUMBER",
        help="also serve this revision of Slicer 5.12 on macOS (slicer.app.revision shows it)",
    )
    arguments = parser.parse_args()
    for archive in write_archives(arguments.output, dict.fromkeys(arguments.macos_revision)):
        print(archive)


if __name__ == "__main__":
    main()
