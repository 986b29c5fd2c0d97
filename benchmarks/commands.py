"""Whole commands, as users run them: prediction, training on two cores, and the reports."""

import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.harness import DATA, best_time, heading, show

CASE = DATA / "ct" / "kidney" / "case0"
SCAN = (CASE / "arterial.nii.gz", CASE / "mask.nii.gz")
TABLE = DATA / "tables" / "ccrcc.csv.gz"
ONLY_READ = "import sys, SimpleITK, radiomics; [SimpleITK.ReadImage(path) for path in sys.argv[1:]]"


def python(*words: object, repeats: int = 1) -> float:
    command = [sys.executable, *map(str, words)]
    return best_time(lambda: subprocess.run(command, check=True, capture_output=True), repeats)


def mcmo(*words: object, repeats: int = 1) -> float:
    return python("-m", "mcmo", *words, repeats=repeats)


def two_jobs(title: str, folder: Path, *options: str) -> None:
    models = [folder / f"{jobs}.json" for jobs in (1, 2)]
    one, two = (mcmo("train", TABLE, "-o", m, "--name", "m", "--jobs", m.stem, *options) for m in models)
    same = "the same model" if models[0].read_bytes() == models[1].read_bytes() else "DIFFERENT MODELS"
    detail = f"{two:.1f} s against {one:.1f} s, {same}"
    show(f"{title}: two jobs over one", one / two, at_least=1.7, detail=detail)


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        heading("Whole commands")
        show("mcmo demo", mcmo("demo", folder), "s")
        floor = python("-c", ONLY_READ, *SCAN, repeats=7)
        predict = ("predict", folder / "model.json", *SCAN, "--segment", 2)
        seconds = mcmo(*predict, "--json", repeats=7)
        detail = f"{seconds:.2f} s against {floor:.2f} s"
        show("mcmo predict over importing and reading", seconds / floor, at_most=3, detail=detail)
        show("mcmo predict --report", mcmo(*predict, "--report", folder / "case.html", repeats=3), "s")

        two_jobs("mcmo train, 3 genes, 176 x 100", folder)
        two_jobs("The same with --compare", folder / "compared", "--compare")
        record = ("evaluate", "--study", folder / "1.study.json")
        show("The study report, from its record", mcmo(*record, "--report", folder / "study.html"), "s")
        show("Adding --permutations 100", mcmo(*record, "--permutations", 100), "s")


if __name__ == "__main__":
    main()
