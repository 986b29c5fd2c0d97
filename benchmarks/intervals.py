"""Can the intervals be trusted? Whole studies on simulated cohorts whose truth is known."""

import argparse

import numpy as np
import pandas as pd
from scipy import stats

import mcmo
from benchmarks.harness import heading, show
from mcmo.base.parallel import run_jobs
from mcmo.features.names import FEATURE_NAMES
from mcmo.validation.intervals import Interval

BAYES_AUC = 0.8
SIGNAL_FEATURES = [5, 20, 35]
SMALL_SEARCH = {"population": 6, "generations": 1}
COVARIANCE = 0.5 ** np.abs(np.subtract.outer(*[np.arange(len(FEATURE_NAMES))] * 2))


def simulated_table(rng: np.random.Generator, cases: int, mutants: int, bayes_auc: float) -> pd.DataFrame:
    """Gaussian classes. The best possible rule uses three features, and has this AUC."""
    labels = rng.permutation(cases) < mutants
    rule = np.isin(np.arange(len(FEATURE_NAMES)), SIGNAL_FEATURES).astype(float)
    shift = COVARIANCE @ rule * np.sqrt(2) * stats.norm.ppf(bayes_auc) / np.sqrt(rule @ COVARIANCE @ rule)
    values = rng.multivariate_normal(np.zeros(len(rule)), COVARIANCE, cases, method="cholesky")
    table = pd.DataFrame(values + labels[:, None] * shift, columns=list(FEATURE_NAMES))
    return table.assign(case_id=[f"case{i:03d}" for i in range(cases)], label=labels.astype(int))


def study(job: tuple[int, bool, str]) -> Interval:
    seed, has_signal, preset = job
    rng = np.random.default_rng([seed, has_signal])
    if has_signal:
        table = simulated_table(rng, 150, 75, BAYES_AUC)
    else:
        cases = int(rng.integers(40, 201))
        table = simulated_table(rng, cases, max(round(cases * rng.uniform(0.12, 0.5)), 6), 0.5)
    classifier = mcmo.MCMOClassifier(preset, random_state=seed, **SMALL_SEARCH)
    return mcmo.evaluate(table, ["label"], classifier=classifier)["label"].auc


def studies(count: int, has_signal: bool, arguments: argparse.Namespace) -> list[Interval]:
    jobs = [(seed, has_signal, arguments.preset) for seed in range(count)]
    return list(run_jobs(study, jobs, n_jobs=arguments.jobs, stage=""))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--without-signal", type=int, default=1000)
    parser.add_argument("--with-signal", type=int, default=400)
    parser.add_argument("--jobs", type=int, default=-1)
    parser.add_argument("--preset", default="robust", choices=["robust", "paper"])
    arguments = parser.parse_args()

    heading(f"{arguments.with_signal} studies of 150 balanced cases with a Bayes AUC of {BAYES_AUC}")
    aucs = studies(arguments.with_signal, True, arguments)
    show("Claimed to beat chance", 100 * np.mean([auc.low > 0.5 for auc in aucs]), "%", at_least=90)
    show("Mean width of the interval", np.mean([auc.high - auc.low for auc in aucs]), "", at_most=0.24)
    show("Mean AUC", np.mean([auc.mean for auc in aucs]), "")

    heading(f"{arguments.without_signal} studies with no signal (40 to 200 cases, 12% to 50% mutant)")
    aucs = studies(arguments.without_signal, False, arguments)
    show("Claimed to beat chance", 100 * np.mean([auc.low > 0.5 for auc in aucs]), "%", at_most=3)
    show("Intervals that cover 0.5", 100 * np.mean([a.low <= 0.5 <= a.high for a in aucs]), "%", at_least=93)
    show("Mean AUC", np.mean([auc.mean for auc in aucs]), "")


if __name__ == "__main__":
    main()
