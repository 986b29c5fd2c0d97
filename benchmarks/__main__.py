"""Run the named benchmarks, or all of them, each in a process of its own."""

import subprocess
import sys

QUICK = (
    "extraction",
    "renal",
    "outlines",
    "readers",
    "cohort",
    "tables",
    "training",
    "commands",
    "widget",
    "novelty",
)
LONG = ("accuracy", "ablation", "paper_study", "intervals")


def main(names: list[str]) -> int:
    if unknown := set(names) - {*QUICK, *LONG}:
        sys.exit(f"No benchmark is called {', '.join(unknown)}. Choose from: {', '.join(QUICK + LONG)}.")
    runs = [subprocess.run([sys.executable, "-m", f"benchmarks.{name}"]) for name in names or QUICK + LONG]
    return any(run.returncode for run in runs)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
