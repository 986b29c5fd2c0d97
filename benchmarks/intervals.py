"""Can the intervals be trusted? Whole studies on simulated cohorts whose truth is known."""

import argparse

import numpy as np
import pandas as pd
from scipy import stats

import mcmo
from benchmarks.harness import heading, show
from mcmo.base import run_jobs
from mcmo.features import FEATURE_NAMES
from mcmo.validation import Interval

BAYES_AUC = 0.8
SIGNAL_FEATURES = [5, 20, 35]
SMALL_SEARCH = {"population": 6, "generations": 1}
FEATURES = list(FEATURE_NAMES)
COVARIANCE = 0.5 ** np.abs(np.subtract.outer(*[np.arange(len(FEATURES))] * 2))


def simulated_table(rng: np.random.Generator, cases: int, mutants: int, bayes_auc: float) -> pd.DataFrame:
    """Gaussian classes. The best possible rule uses three features, and has this AUC."""
    labels = rng.permutation(cases) < mutants
    rule = np.isin(np.arange(len(FEATURES)), SIGNAL_FEATURES).astype(float)
    shift = COVARIANCE @ rule * np.sqrt(2) * stats.norm.ppf(bayes_auc) / np.sqrt(rule @ COVARIANCE @ rule)
    values = rng.multivariate_normal(np.zeros(len(rule)), COVARIANCE, cases, method="cholesky")
    table = pd.DataFrame(values + labels[:, None] * shift, columns=FEATURES)
    return table.assign(case_id=[f"case{i:03d}" for i in range(cases)], label=labels.astype(int))


def no_signal(rng: np.random.Generator, most: int = 200) -> pd.DataFrame:
    """No signal: 40 to 200 cases, 12% to 50% mutant"""
    cases = int(rng.integers(40, most + 1))
    return simulated_table(rng, cases, max(round(cases * rng.uniform(0.12, 0.5)), 6), 0.5)


def signal(rng: np.random.Generator) -> pd.DataFrame:
    """150 balanced cases with a Bayes AUC of 0.8"""
    return simulated_table(rng, 150, 75, BAYES_AUC)


def hidden_site(rng: np.random.Generator) -> pd.DataFrame:
    """No signal, but features and label follow a column of an unknown name: two sites, or a number"""
    table = no_signal(rng)
    if rng.random() < 0.5:
        effect = np.where(
            rng.random(len(table)) < rng.uniform(0.55, 0.95), table["label"], 1 - table["label"]
        )
        table["Q7"] = np.array(["east", "west"])[effect]
    else:
        effect = rng.normal(table["label"] * rng.uniform(0.2, 2.0)) / 2
        table["Q7"] = (100 + 20 * effect).round(1)
    table[FEATURES[:12]] += rng.uniform(0.5, 2.5) * effect[:, None]
    return table


def unnamed_repeats(rng: np.random.Generator) -> pd.DataFrame:
    """No signal, and each patient twice: linked by a column of an unknown name, or only by like features"""
    once = no_signal(rng, most=100)
    has_column = rng.random() < 0.5
    if has_column:
        once["Q7"] = [f"H{number}" for number in rng.choice(10**6, len(once), replace=False)]
    table = pd.concat([once, once], ignore_index=True)
    table[FEATURES] += rng.normal(0, rng.uniform(0.02, 1.0 if has_column else 0.25), table[FEATURES].shape)
    return table.assign(case_id=[f"row{number:03d}" for number in rng.permutation(len(table))])


def gaps(rng: np.random.Generator) -> pd.DataFrame:
    """No signal, but mutants more often lack up to ten features, together or one by one"""
    table = no_signal(rng)
    columns = FEATURES[: rng.integers(1, 11)]
    chance = np.where(table["label"], rng.uniform(0.3, 0.9), rng.uniform(0, 0.15))
    draws = rng.random((len(table), rng.choice([1, len(columns)])))
    table[columns] = np.where(draws < chance[:, None], np.nan, table[columns])
    return table


def signal_among_columns(rng: np.random.Generator) -> pd.DataFrame:
    """The signal, with ten irrelevant columns and a true predictor (AUC 0.76), all of unknown names"""
    table = signal(rng)
    for number, levels in enumerate((2, 2, 3, 4, 6)):
        table[f"Q{number}"] = rng.choice(list("abcdef")[:levels], len(table))
        table[f"R{number}"] = rng.normal(50, 10, len(table)).round(1)
    return table.assign(S=rng.normal(table["label"] + 5.0).round(2))


COHORTS = {
    make.__name__: make
    for make in (no_signal, signal, hidden_site, unnamed_repeats, gaps, signal_among_columns)
}
STUDIES = {"no_signal": 500}


def study(job: tuple[int, str, str]) -> tuple[bool, Interval]:
    seed, cohort, preset = job
    table = COHORTS[cohort](np.random.default_rng([seed, list(COHORTS).index(cohort)]))
    classifier = mcmo.MCMOClassifier(preset, random_state=seed, **SMALL_SEARCH)
    evaluation = mcmo.evaluate(table, ["label"], classifier=classifier)["label"]
    return evaluation.beats_chance, evaluation.auc


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cohort", action="append", choices=list(COHORTS))
    parser.add_argument("--studies", type=int, help="of each cohort")
    parser.add_argument("--jobs", type=int, default=-1)
    parser.add_argument("--preset", default="robust", choices=["robust", "paper", "lasso"])
    arguments = parser.parse_args()

    for cohort in arguments.cohort or COHORTS:
        count = arguments.studies or STUDIES.get(cohort, 200)
        heading(f"{count} studies. {COHORTS[cohort].__doc__}")
        jobs = [(seed, cohort, arguments.preset) for seed in range(count)]
        claims, aucs = zip(*run_jobs(study, jobs, n_jobs=arguments.jobs, stage=""), strict=True)
        target = {"at_least": 90} if cohort.startswith("signal") else {"at_most": 3}
        show("Claimed to beat chance", 100 * np.mean(claims), "%", **target)
        show("Intervals above 0.5", 100 * np.mean([auc.low > 0.5 for auc in aucs]), "%")
        show("Mean AUC", np.mean([auc.mean for auc in aucs]), "")
        if cohort == "signal":
            show(
                "Mean width of the interval", np.mean([auc.high - auc.low for auc in aucs]), "", at_most=0.24
            )
        if cohort == "no_signal":
            show(
                "Intervals that cover 0.5",
                100 * np.mean([a.low <= 0.5 <= a.high for a in aucs]),
                "%",
                at_least=93,
            )


if __name__ == "__main__":
    main()
