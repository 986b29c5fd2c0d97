"""Time and memory for the largest tables and mutation files, and for files past the limits.

Each measurement runs in a fresh process, whose memory is capped at 2 GB where the system allows it.
"""

import gzip
import sys
import tempfile
import time
import warnings
import zipfile
from collections.abc import Callable, Iterable
from concurrent.futures import ProcessPoolExecutor
from itertools import repeat
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import pandas as pd
import psutil

from benchmarks.harness import heading, show
from mcmo.base.errors import InputError
from mcmo.dataset import load_dataset
from mcmo.labels import read_labels

MAF_ROWS, MAF_SAMPLES, MAF_GENES = 3_600_000, 10_000, 20_000
CASES, FEATURES = 4_000, 1_500
MEMORY_CAP = 2 * 2**30
GENES = ["VHL", "PBRM1", "BAP1"]
_MAF_COLUMNS = ["Hugo_Symbol", "Variant_Classification", "Tumor_Sample_Barcode"]


def write_maf(path: Path) -> Path:
    """As many rows, samples and genes as TCGA's pan-cancer MAF, in 32 columns."""
    rng = np.random.default_rng(0)
    genes = [*GENES, *(f"GENE{n}" for n in range(MAF_GENES))]
    kinds = ["Missense_Mutation", "Missense_Mutation", "Silent"]
    rest = "\t".join(["ENST00000378165", "c.1199T>C", "p.L400P", "98", "MODERATE", ".", "PASS"] * 4)
    with path.open("w") as file:
        file.write(
            "\t".join(["Hugo_Symbol", "Start_Position", *_MAF_COLUMNS[1:], *map(str, range(28))]) + "\n"
        )
        for sample in range(MAF_SAMPLES):
            tail = f"TCGA-AA-{sample:04}-01A-11D-A36X-10\t{rest}\n"
            draws = rng.integers(10**8, size=MAF_ROWS // MAF_SAMPLES).tolist()
            file.write("".join(f"{genes[n % len(genes)]}\t{n}\t{kinds[n % 3]}\t{tail}" for n in draws))
    return path


def write_table(path: Path) -> Path:
    rng = np.random.default_rng(0)
    numbers = np.array([repr(n) for n in rng.lognormal(size=100_000).tolist()], dtype=object)
    with path.open("w") as file:
        file.write(",".join(["case_id", "VHL", *(f"original_glcm_F{n}" for n in range(FEATURES))]) + "\n")
        for case in range(CASES):
            file.write(f"P{case},{case % 2},{','.join(rng.choice(numbers, FEATURES))}\n")
    return path


def write_gzip(path: Path, header: bytes, block: bytes, times: int) -> Path:
    """A gzip file may be a chain of parts, so a huge one is quick to make."""
    path.write_bytes(gzip.compress(header) + gzip.compress(block) * times)
    return path


def write_zip(path: Path, blocks: Iterable[bytes]) -> Path:
    with (
        zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("xl/sharedStrings.xml", "w") as part,
    ):
        part.writelines(blocks)
    return path


def maf_by_mcmo(path: Path) -> float:
    return float(read_labels(path, GENES).to_numpy().sum())


def maf_by_pandas(path: Path) -> float:
    variants = pd.read_csv(path, sep="\t", usecols=_MAF_COLUMNS, dtype="category")
    counted = variants[variants.Hugo_Symbol.isin(GENES) & (variants.Variant_Classification != "Silent")]
    return len(counted[["Hugo_Symbol", "Tumor_Sample_Barcode"]].drop_duplicates())


def table_by_mcmo(path: Path) -> float:
    return float(load_dataset(path).values.max())


def table_by_pandas(path: Path) -> float:
    with warnings.catch_warnings(action="ignore"):  # pandas 3.1 needs no such option, and says so
        table = pd.read_csv(path, float_precision="round_trip")
    return float(table.iloc[:, 2:].to_numpy().max())


def _measured(read: Callable[[Path], float], path: Path) -> tuple[float | str, float, float]:
    if sys.platform == "linux":
        psutil.Process().rlimit(psutil.RLIMIT_AS, (MEMORY_CAP, MEMORY_CAP))
    start = time.process_time()
    try:
        result: float | str = read(path)
    except InputError as error:
        result = str(error)
    return result, time.process_time() - start, _peak_bytes() / 1e9


def _peak_bytes() -> float:
    if sys.platform == "win32":
        return psutil.Process().memory_info().peak_wset
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)


def measure(read: Callable[[Path], float], path: Path) -> tuple[float | str, float, float]:
    """The result or the refusal, the CPU seconds, and the peak memory in GB."""
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        return process.submit(_measured, read, path).result()


def compare(
    title: str, path: Path, ours: Callable[[Path], float], peer: Callable[[Path], float], speed: float
) -> None:
    heading(f"{title} ({path.stat().st_size / 1e6:.0f} MB)")
    (result, seconds, memory), (expected, peer_seconds, peer_memory) = (
        measure(ours, path),
        measure(peer, path),
    )
    assert np.isclose(result, expected), (result, expected)
    show("Peak memory", memory, "GB", at_most=1, detail=f"pandas: {peer_memory:.2f} GB")
    detail = f"{seconds:.1f} s against {peer_seconds:.1f} s"
    show(
        "Speed against pandas.read_csv with no checks", peer_seconds / seconds, at_least=speed, detail=detail
    )
    path.unlink()


def refusals(folder: Path) -> None:
    heading("Past a limit: seconds to refuse")
    table, maf = b"case_id,VHL,geometry_volume\n", "\t".join(_MAF_COLUMNS).encode() + b"\n"
    wide = b"case_id,VHL," + b",".join(b"f%d" % n for n in range(FEATURES)) + b"\n"
    files = {
        "100 million rows": (table_by_mcmo, table, b"P1,1,2.5\n" * 10**6, 100),
        "200 million cells": (table_by_mcmo, wide, (b"P1,1" + b",2.5" * FEATURES + b"\n") * 1000, 134),
        "A million columns": (table_by_mcmo, b"case_id", b",f" * 10**6, 1),
        "One line of 10 GB": (table_by_mcmo, table, b"0" * 10**7, 1000),
        "A billion empty lines": (table_by_mcmo, table, b"\n" * 10**7, 100),
        "A MAF of 100 million rows": (maf_by_mcmo, maf, b"TTN\tSilent\tP1\n" * 10**6, 100),
    }
    cases = [
        (name, read, write_gzip(folder / f"{name}.gz", *parts)) for name, (read, *parts) in files.items()
    ]
    cases.append(
        ("A workbook of 1.1 GB", table_by_mcmo, write_zip(folder / "t.xlsx", repeat(b" " * 10**7, 110)))
    )
    for name, read, path in cases:
        refusal, seconds, memory = measure(read, path)
        assert "past the limit" in str(refusal), refusal
        show(name, seconds, "s", at_most=10, detail=f"{memory:.2f} GB")


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        compare(
            f"A MAF of {MAF_ROWS:,} rows", write_maf(folder / "m.maf"), maf_by_mcmo, maf_by_pandas, speed=2
        )
        compare(
            f"A table of {CASES:,} by {FEATURES:,}",
            write_table(folder / "t.csv"),
            table_by_mcmo,
            table_by_pandas,
            speed=1 / 1.5,
        )
        refusals(folder)


if __name__ == "__main__":
    main()
