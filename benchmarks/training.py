"""Training time against the six scikit-learn classifiers fitted one at a time, and growth with size."""

import time
import tracemalloc
from functools import partial

import numpy as np
from sklearn.base import clone
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier
from threadpoolctl import threadpool_limits

from benchmarks.harness import best_time, heading, show
from benchmarks.tasks import load_task
from mcmo.base.arrays import Bools, Floats
from mcmo.learning.recipe import make_recipe
from mcmo.learning.search.stages import fit_ensemble

SEARCHED_MASKS, SAMPLED_MASKS = 20_000, 30
PEERS = (
    SVC(),
    LogisticRegression(max_iter=1000),
    LinearDiscriminantAnalysis(),
    DecisionTreeClassifier(),
    KNeighborsClassifier(),
    GaussianNB(),
)


def cross_validate(X: Floats, y: Bools, folds: int) -> None:
    """A bare loop, which is faster than scikit-learn's cross_val_predict."""
    for training, held in StratifiedKFold(folds).split(X, y):
        for peer in PEERS:
            clone(peer).fit(X[training], y[training]).predict(X[held])


def speed() -> None:
    heading("Training, on one core")
    task, rng = load_task("ccrcc-vhl"), np.random.default_rng(0)
    X, y = task.X[:57, rng.choice(task.X.shape[1], 43, replace=False)], task.y[:57]
    subsets = [StandardScaler().fit_transform(X[:, mask]) for mask in rng.random((SAMPLED_MASKS, 43)) < 0.5]
    peer = (
        best_time(lambda: [cross_validate(subset, y, 3) for subset in subsets])
        / SAMPLED_MASKS
        * SEARCHED_MASKS
    )
    ours = best_time(partial(fit_ensemble, X, y, make_recipe("paper")), repeats=2)
    detail = f"{ours:.1f} s against {peer:.0f} s"
    show("paper, 57 x 43: faster than 20,000 cross-validations", peer / ours, at_least=50, detail=detail)

    peer = best_time(partial(cross_validate, StandardScaler().fit_transform(task.X), task.y, 5))
    ours = best_time(partial(fit_ensemble, task.X, task.y, make_recipe()))
    detail = f"{ours:.2f} s against {peer:.3f} s"
    show("Default, 176 x 100: five-fold cross-validations' time", ours / peer, at_most=30, detail=detail)


def simulated(cases: int, features: int) -> tuple[Floats, Bools]:
    rng = np.random.default_rng(0)
    y = rng.random(cases) < 0.4
    return rng.normal(size=(cases, features)) + 0.5 * np.outer(y, np.arange(features) < 5), y


def growth_in_time() -> None:
    heading("A default fit on 2,000 patients, against one on 200")
    for features in (43, 1000):
        small, large = (
            best_time(partial(fit_ensemble, *simulated(n, features), make_recipe())) for n in (200, 2000)
        )
        detail = f"{large:.2f} s against {small:.2f} s"
        show(f"{features:,} features", large / small, at_most=15, detail=detail)


def growth_in_memory() -> None:
    heading("A default fit at ten times the usual size")
    for cases, features in [(200, 200), (200, 2000), (2000, 2000)]:
        X, y = simulated(cases, features)
        tracemalloc.start()
        start = time.perf_counter()
        fit_ensemble(X, y, make_recipe())
        seconds, (_, peak) = time.perf_counter() - start, tracemalloc.get_traced_memory()
        tracemalloc.stop()
        title = f"{cases:,} cases x {features:,} features: peak memory"
        show(title, peak / 1e9, "GB", at_most=2, detail=f"{seconds:.1f} s while traced")


if __name__ == "__main__":
    with threadpool_limits(1):
        speed()
        growth_in_time()
        growth_in_memory()
