"""Small simulated feature tables, and a search small enough for tests."""

import html
import re
from pathlib import Path

import numpy as np
import pandas as pd

import mcmo
from mcmo.report import verdicts

FEATURES = [
    "geometry_volume",
    "geometry_roundness",
    "intensity_mean",
    "intensity_variance",
    "texture_contrast",
    "texture_entropy",
]
QUICK = ("--population", 4, "--generations", 1, "--jobs", 1)


def quick(**options):
    return mcmo.MCMOClassifier(**{"population": 4, "generations": 1} | options)


def simulated_table(cases=60, signal=2.0, seed=0, prefix="P"):
    """VHL raises the contrast by ``signal`` standard deviations, and BAP1 is noise."""
    rng = np.random.default_rng(seed)
    mutant = rng.permutation(cases) < 0.4 * cases
    table = pd.DataFrame(rng.normal(size=(cases, len(FEATURES))), columns=FEATURES)
    table["texture_contrast"] += signal * mutant
    table["intensity_mean"] = 90 + 20 * table["intensity_mean"]
    table.insert(0, "case_id", [f"{prefix}{number:03d}" for number in range(cases)])
    return table.assign(VHL=mutant.astype(int), BAP1=(rng.permutation(cases) < 0.3 * cases).astype(int))


def with_second_reader(table, noisy="texture_entropy", seed=0):
    """A second reading of every case, which agrees on all features but one."""
    rng = np.random.default_rng(seed)
    first = table.assign(patient_id=table["case_id"], reader="A")
    second = first.assign(reader="B")
    second[FEATURES] += rng.normal(0, 0.05, (len(table), len(FEATURES)))
    second[noisy] = rng.normal(size=len(table))
    return pd.concat([first, second], ignore_index=True)


def page_text(path):
    """What a reader sees on a page."""
    body = re.sub(r"(?s)<style>.*?</style>|<[^>]+>", " ", Path(path).read_text(encoding="utf-8"))
    return " ".join(html.unescape(body).split())


def report_text(study, folder):
    mcmo.write_report(study, folder / "study.html")
    return page_text(folder / "study.html")


def said(study, outcome="VHL"):
    return " ".join(verdicts(study)[outcome])
