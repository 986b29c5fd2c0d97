"""The sixteen radiomics tasks, their folds, and held-out scores that are computed once and kept."""

import hashlib
import os
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import RepeatedStratifiedKFold

from benchmarks.harness import DATA
from mcmo.base.arrays import Bools, Floats, Ints
from mcmo.base.files import atomic_path

ROUNDS, FOLDS = 2, 5
CACHE = Path(os.environ.get("MCMO_BENCHMARK_CACHE", Path(tempfile.gettempdir()) / "mcmo-benchmarks"))

# Tasks from one source share patients or a pipeline, so each source lies wholly in one half.
DEVELOPMENT = (
    "Ahn2021",
    "Arita2018",
    "WORC-CRLM",
    "WORC-GIST",
    "Wang2024",
    "kidney-high-grade",
    "lung-egfr",
    "lung-kras",
)
CONFIRMATION = (
    "Dong2022",
    "Head-Neck-Radiomics-HN1",
    "LGG-1p19qDeletion",
    "Zhang2024B",
    "ccrcc-bap1",
    "ccrcc-pbrm1",
    "ccrcc-vhl",
    "kidney-clear-cell",
)
TASKS = DEVELOPMENT + CONFIRMATION

Fit = Callable[[Floats, Bools, int], Any]
"""From training cases, their labels and a seed to a model with ``score(X)``."""


@dataclass(frozen=True)
class Task:
    name: str
    X: Floats
    y: Bools
    folds: Ints
    """The fold of each case in each round."""

    def held_out_scores(self, fit: Fit) -> Floats:
        """Each case's score in each round, from a model that did not see it."""
        scores = np.empty(self.folds.shape)
        for round_, fold in np.ndindex(ROUNDS, FOLDS):
            held = self.folds[round_] == fold
            scores[round_, held] = fit(self.X[~held], self.y[~held], round_ * FOLDS + fold).score(
                self.X[held]
            )
        return scores

    def kept_scores(self, key: str, fit: Fit) -> Floats:
        """`held_out_scores`, kept on disk. The key must change whenever the method does."""
        digest = hashlib.sha256(key.encode() + self.X.tobytes() + self.folds.tobytes()).hexdigest()
        path = CACHE / f"{self.name}-{digest[:16]}.npy"
        if not path.exists():
            scores = self.held_out_scores(fit)
            with atomic_path(path) as draft:
                np.save(draft, scores)
        return np.load(path)

    def auc(self, scores: Floats) -> float:
        """The mean of the within-fold AUCs."""
        folds = [(scores[round_], self.folds[round_] == fold) for round_, fold in np.ndindex(ROUNDS, FOLDS)]
        return float(np.mean([roc_auc_score(self.y[held], row[held]) for row, held in folds]))


@cache
def load_task(name: str) -> Task:
    table = pd.read_csv(DATA / "tables" / "benchmark" / f"{name}.csv.gz")
    X, y = table.drop(columns=["case_id", "label"]).to_numpy(float), table["label"].to_numpy(bool)
    folds = np.empty((ROUNDS, len(y)), dtype=np.int64)
    splitter = RepeatedStratifiedKFold(n_splits=FOLDS, n_repeats=ROUNDS, random_state=0)
    for index, (_, held) in enumerate(splitter.split(X, y)):
        folds[index // FOLDS, held] = index % FOLDS
    return Task(name, X, y, folds)
