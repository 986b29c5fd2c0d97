"""The other radiomics tools, and one way to time them and us: by CPU time, on one thread."""

import json
import os
import subprocess
import time
from collections.abc import Callable
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import SimpleITK as sitk
from radiomics.featureextractor import RadiomicsFeatureExtractor

TUMOUR = 2
PICTOLOGICS_FOLDER = Path(__file__).parents[1] / ".venv" / "pictologics"
_ONE_THREAD = dict.fromkeys(
    (
        "OMP_NUM_THREADS",
        "OPENBLAS_NUM_THREADS",
        "ITK_GLOBAL_DEFAULT_NUMBER_OF_THREADS",
        "PICTOLOGICS_NUM_THREADS",
    ),
    "1",
)

Extractor = Callable[[sitk.Image, sitk.Image], dict]


def cpu_time(work: Callable[[], object], budget: float = 0.5, most: int = 15) -> float:
    """The shortest of as many runs as start within a budget of seconds."""
    times = []
    while len(times) < most and sum(times) < budget:
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def run_process(*command: object) -> tuple[float, str]:
    """The CPU time of a whole process, and what it printed."""
    before, started = os.times(), time.perf_counter()
    printed = subprocess.check_output(list(map(str, command)), text=True, env=os.environ | _ONE_THREAD)
    after = os.times()
    seconds = after.children_user + after.children_system - before.children_user - before.children_system
    return seconds or time.perf_counter() - started, printed  # Windows counts no child's time


def pyradiomics(parameters: dict) -> Extractor:
    return RadiomicsFeatureExtractor(parameters, additionalInfo=False, label=TUMOUR).execute


def flash(parameters: dict) -> Extractor:
    """Its `execute` also writes an HDF5 file and remembers earlier inputs, which is not the same work."""
    from flash_radiomics import RadiomicsFeatureExtractor as FlashExtractor

    extractor = FlashExtractor(parameters, backend="cpu", num_threads=1, additionalInfo=False)
    return lambda image, mask: extractor.extract_from_preprocessed(
        extractor.preprocess_case(image, mask, label=TUMOUR)
    )


@cache
def installed_peers() -> dict[str, Callable[[dict], Extractor]]:
    """Those that take pyradiomics' parameters."""
    if find_spec("flash_radiomics"):
        return {"pyradiomics": pyradiomics, "flash-radiomics": flash}
    print("flash-radiomics is not installed, so that comparison is left out.")
    return {"pyradiomics": pyradiomics}


def pictologics_python() -> Path | None:
    default = PICTOLOGICS_FOLDER / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    python = Path(os.environ.get("PICTOLOGICS_PYTHON", default))
    return python if python.exists() else None


def pictologics(mode: str, image: Path, mask: Path, features: str) -> dict[str, float]:
    """What peers_pictologics.py prints, with the time of its whole process."""
    script = Path(__file__).with_name("peers_pictologics.py")
    # Its import would load every compiled function, which one extraction does not need.
    os.environ["PICTOLOGICS_DISABLE_WARMUP"] = "1"
    seconds, printed = run_process(pictologics_python(), script, mode, image, mask, features)
    return json.loads(printed.splitlines()[-1]) | {"process": seconds}
