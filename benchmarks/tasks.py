"""The sixteen radiomics tasks, their folds, and held-out scores that are computed once and kept."""

import hashlib
import inspect
import os
import tempfile
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import sklearn
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import RepeatedStratifiedKFold
from tqdm import tqdm

from benchmarks.harness import DATA
from mcmo.base.arrays import Bools, Floats, Ints
from mcmo.base.files import atomic_path, file_hash
from mcmo.learning import MCMOClassifier, baselines
from mcmo.learning.recipe import Recipe
from mcmo.learning.search.stages import fit_arms, fit_ensemble
from mcmo.validation.calibration import cross_calibrated
from mcmo.validation.folds import Folds

ROUNDS, FOLDS = 2, 5
ASKED = {"sensitive": (0.9, 0.3), "specific": (0.3, 0.9)}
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

Score = Callable[[Floats], Floats]
Fit = Callable[[Floats, Bools, int], dict[str, Score]]
"""From training cases, their labels and a seed to named models."""


@dataclass(frozen=True)
class Task:
    name: str
    X: Floats
    y: Bools
    folds: Ints
    """The fold of each case in each round."""

    def held_out_scores(self, key: str, fit: Fit) -> dict[str, Floats]:
        """Each model's score of each case in each round. The key must change whenever the method does."""
        digest = hashlib.sha256(key.encode() + self.X.tobytes() + self.folds.tobytes()).hexdigest()
        path = CACHE / f"{self.name}-{digest[:16]}.npz"
        if not path.exists():
            scores: dict[str, Floats] = defaultdict(lambda: np.empty(self.folds.shape))
            for seed, (round_, fold) in enumerate(np.ndindex(ROUNDS, FOLDS)):
                held = self.folds[round_] == fold
                for name, score in fit(self.X[~held], self.y[~held], seed).items():
                    scores[name][round_, held] = score(self.X[held])
            with atomic_path(path) as draft:
                np.savez(draft, **scores)
        with np.load(path) as kept:
            return dict(kept)

    def brier(self, scores: Floats) -> float:
        """After the product's calibration, fitted without the fold that it is applied to."""
        probabilities = cross_calibrated(Folds(self.folds, self.y, np.arange(len(self.y))), scores)
        return float(np.mean((probabilities - self.y) ** 2))

    def auc(self, scores: Floats) -> float:
        """The mean of the within-fold AUCs."""
        folds = [(scores[round_], self.folds[round_] == fold) for round_, fold in np.ndindex(ROUNDS, FOLDS)]
        return float(np.mean([roc_auc_score(self.y[held], row[held]) for row, held in folds]))


@cache
def load_task(name: str, split: int = 0) -> Task:
    table = pd.read_csv(DATA / "tables" / "benchmark" / f"{name}.csv.gz")
    X, y = table.drop(columns=["case_id", "label"]).to_numpy(float), table["label"].to_numpy(bool)
    folds = np.empty((ROUNDS, len(y)), dtype=np.int64)
    splitter = RepeatedStratifiedKFold(n_splits=FOLDS, n_repeats=ROUNDS, random_state=split)
    for index, (_, held) in enumerate(splitter.split(X, y)):
        folds[index // FOLDS, held] = index % FOLDS
    return Task(name, X, y, folds)


class Result(NamedTuple):
    """One figure for each of `TASKS`."""

    auc: Floats
    brier: Floats
    sensitivity: Floats
    specificity: Floats


def run_baseline(name: str, split: int = 0) -> Result:
    key = name + sklearn.__version__ + inspect.getsource(baselines)
    return _run(key, lambda X, y, seed: {name: baselines.fit_baseline(name, X, y, None, seed).score}, split)[
        name
    ]


def run_recipe(recipe: Recipe, split: int = 0) -> Result:
    key = repr(recipe) + _learning_code()
    return _run(key, lambda X, y, seed: {"mcmo": fit_ensemble(X, y, recipe, seed=seed).score}, split)["mcmo"]


def run_fixed(sensitivity: float) -> Result:
    """The default preset with its cut-off at a fixed sensitivity."""

    def fit(X: Floats, y: Bools, seed: int) -> dict[str, Score]:
        return {
            "mcmo": MCMOClassifier(fix_sensitivity=sensitivity, random_state=seed).fit(X, y).ensemble_.score
        }

    return _run(f"{sensitivity}{_learning_code()}", fit)["mcmo"]


def run_arms(recipe: Recipe) -> dict[str, Result]:
    """The arms of `fit_arms`, and "mcmo" at each pair of `ASKED` thresholds."""

    def fit(X: Floats, y: Bools, seed: int) -> dict[str, Score]:
        arms = fit_arms(X, y, recipe, seed=seed)
        arms |= {name: arms["mcmo"].with_thresholds(*pair) for name, pair in ASKED.items()}
        return {name: arm.score for name, arm in arms.items()} | arms["mcmo"].single_scorers()

    return _run(f"{ASKED}{recipe!r}{_learning_code()}", fit)


def difference(values: Floats) -> str:
    """The mean of per-task differences, with its standard error."""
    return f"{values.mean():+.4f} +- {values.std(ddof=1) / np.sqrt(len(values)):.4f}"


def _run(key: str, fit: Fit, split: int = 0) -> dict[str, Result]:
    figures = defaultdict(list)
    for task in (load_task(name, split) for name in tqdm(TASKS, unit="task", leave=False, disable=None)):
        for name, scores in task.held_out_scores(key, fit).items():
            rates = (scores[:, task.y] > 0.5).mean(), (scores[:, ~task.y] <= 0.5).mean()
            figures[name].append((task.auc(scores), task.brier(scores), *rates))
    return {name: Result(*np.transpose(rows)) for name, rows in figures.items()}


@cache
def _learning_code() -> str:
    return "".join(map(file_hash, sorted(Path(inspect.getfile(Recipe)).parent.rglob("*.py"))))
