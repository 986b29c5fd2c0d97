"""Whole runs of ``mcmo extract --cohort``: against pyradiomics, with more jobs, and in memory."""

import csv
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import SimpleITK as sitk

from benchmarks.harness import heading, show
from mcmo.samples.phantom import TUMOUR_LABEL, Phantom, Scanner, Tumour

CASES = 18
MCMO = [sys.executable, "-m", "mcmo", "extract", "--progress", "none"]
PYRADIOMICS = [sys.executable, "-c", "import sys, radiomics.scripts as s; sys.exit(s.parse_args())"]
PEER_SETTINGS = {
    "setting": {"binWidth": 25, "label": TUMOUR_LABEL, "additionalInfo": False},
    "featureClass": {"shape": None, "firstorder": None, "glcm": None},
}
READ_ONLY = """
import csv, sys, SimpleITK as sitk
for row in csv.DictReader(open(sys.argv[1])):
    sitk.ReadImage(row["Image"]), sitk.ReadImage(row["Mask"])
"""
# A child starts with its parent's peak, so a small process stands between this one and the one measured.
WITH_PEAK_MEMORY = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10))
"""


def write_scans(folder: Path, name: str, size_mm: tuple[float, ...], diameters: list[int]) -> list[list[str]]:
    """Scans of 5 mm slices, so that both programs measure the same voxels."""
    files = []
    for seed, diameter in enumerate(diameters):
        tumour = Tumour(seed, diameter, enhancement_hu=90, heterogeneity_hu=20, necrosis=0.2, lobulation=0.06)
        centre = np.zeros(3) if size_mm[0] > 300 else tumour.centre
        phantom = Phantom(tumour, Scanner(pixel_mm=0.75), centre, np.array(size_mm))
        files.append([str(folder / f"{name}{seed}-{part}.nii.gz") for part in ("ct", "mask")])
        sitk.WriteImage(phantom.scan(), files[-1][0])
        sitk.WriteImage(phantom.segmentation(), files[-1][1])
    return files


def write_list(path: Path, files: list[list[str]], cases: int) -> Path:
    with path.open("w", newline="") as file:
        rows = [[f"P{number}", *files[number % len(files)]] for number in range(cases)]
        csv.writer(file).writerows([["ID", "Image", "Mask"], *rows])
    return path


def timed(*command: object) -> tuple[float, str]:
    start = time.perf_counter()
    printed = subprocess.run(list(map(str, command)), check=True, capture_output=True, text=True).stdout
    return time.perf_counter() - start, printed


def extract(cohort: Path, table: str, *options: object, program: list[str] = MCMO) -> tuple[float, str]:
    output = cohort.with_name(table)
    return timed(*program, "--cohort", cohort, "--segment", TUMOUR_LABEL, "-o", output, *options)


def against_the_peer(folder: Path, scans: list[list[str]]) -> None:
    heading(f"{CASES} scans of 512 x 512 x 60 voxels in .nii.gz, with tumours of 30, 50 and 70 mm")
    cohort, settings = write_list(folder / "large.csv", scans, CASES), folder / "settings.json"
    settings.write_text(json.dumps(PEER_SETTINGS))
    ours = {}
    for jobs in (1, 2):
        ours[jobs], _ = extract(cohort, f"jobs{jobs}.csv", "--jobs", jobs)
        output = folder / f"peer{jobs}.csv"
        peer, _ = timed(*PYRADIOMICS, cohort, "-p", settings, "-o", output, "-f", "csv", "--jobs", jobs)
        assert output.read_text().count("\n") == CASES + 1
        detail = f"{ours[jobs]:.1f} s against {peer:.1f} s"
        show(
            f"Faster than pyradiomics' batch command, {jobs} job(s)",
            peer / ours[jobs],
            at_least=3,
            detail=detail,
        )
    reading, _ = timed(sys.executable, "-c", READ_ONLY, cohort)
    show("Time over only reading the files with SimpleITK", ours[1] / reading, at_most=1.3)
    again, _ = extract(cohort, "jobs1.csv", "--jobs", 1)
    show("Time to run again with nothing changed", again / ours[1], detail=f"{again:.1f} s")
    with_sheet, _ = extract(cohort, "sheet.csv", "--jobs", 1, "--report", folder / "sheet.html")
    show("Time with a contact sheet", with_sheet / ours[1], detail=f"{with_sheet:.1f} s")


def with_more_jobs(folder: Path, scans: list[list[str]], crops: list[list[str]]) -> None:
    heading("Jobs")
    cohort = write_list(folder / "many.csv", scans, 120)
    one, two = (extract(cohort, f"many{jobs}.csv", "--jobs", jobs)[0] for jobs in (1, 2))
    assert (folder / "many1.csv").read_bytes() == (folder / "many2.csv").read_bytes()
    show("Two jobs against one, 120 scans, equal tables", one / two, at_least=1.7, detail=f"{two:.1f} s")
    cohort = write_list(folder / "few.csv", crops, 12)
    one = min(extract(cohort, f"one{n}.csv", "--jobs", 1)[0] for n in range(2))
    default = min(extract(cohort, f"default{n}.csv")[0] for n in range(2))
    show(
        "Time by default over one job, 12 small scans", default / one, at_most=1.1, detail=f"{default:.1f} s"
    )


def in_memory(folder: Path, crops: list[list[str]]) -> None:
    heading("Memory")
    program = [sys.executable, "-c", WITH_PEAK_MEMORY, *MCMO, "--jobs", "1"]
    few, many = (
        float(extract(write_list(folder / "m.csv", crops, n), f"m{n}.csv", program=program)[1].split()[-1])
        for n in (40, 400)
    )
    show("Peak with 400 cases over peak with 40", many / few, at_most=1.1, detail=f"{many:.0f} MB")


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        scans = write_scans(folder, "scan", (384, 384, 300), [30, 50, 70])
        crops = write_scans(folder, "crop", (70, 70, 70), [25, 35])
        against_the_peer(folder, scans)
        with_more_jobs(folder, scans, crops)
        if sys.platform != "win32":
            in_memory(folder, crops)


if __name__ == "__main__":
    main()
