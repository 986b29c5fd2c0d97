"""The default preset against the usual baselines and the other presets, on sixteen radiomics tasks.

The column "printable" is the lasso preset, and "lasso" scikit-learn's, tuned by AUC.
"""

import numpy as np

from benchmarks.harness import heading, show
from benchmarks.tasks import (
    ASKED,
    DEVELOPMENT,
    FOLDS,
    ROUNDS,
    TASKS,
    Result,
    difference,
    run_arms,
    run_baseline,
    run_fixed,
    run_recipe,
)
from mcmo.learning.baselines import BASELINE_NAMES
from mcmo.learning.recipe import make_recipe

PAPER = make_recipe("paper", population=20, generations=10)
OTHER_SPLITS = (1, 2)
FIXED = 0.9


def show_lead(robust: Result, baselines: dict[str, Result]) -> None:
    best = max(baselines, key=lambda name: baselines[name].auc.mean())
    lead = robust.auc - baselines[best].auc
    show(
        f"Mean AUC above the best baseline ({best})", lead.mean(), "", at_least=0.025, detail=difference(lead)
    )
    show("Least lead over it on any task", lead.min(), "", at_least=-0.05, detail=TASKS[lead.argmin()])
    hindsight = robust.auc - np.max([result.auc for result in baselines.values()], axis=0)
    show(
        "Least lead over each task's own best baseline", hindsight.min(), "", detail=TASKS[hindsight.argmin()]
    )
    best_brier = min(result.brier.mean() for result in baselines.values())
    show("Calibrated Brier score less the best baseline's", robust.brier.mean() - best_brier, "", at_most=0)


def main() -> None:
    heading(f"Held-out AUC, {ROUNDS} x {FOLDS}-fold; paper at {PAPER.population} x {PAPER.generations}")
    baselines = {name: run_baseline(name) for name in BASELINE_NAMES}
    presets = {"paper": run_arms(PAPER), "robust": run_arms(make_recipe())}
    results = baselines | {name: arms["mcmo"] for name, arms in presets.items()}
    results["printable"] = run_recipe(make_recipe("lasso"))
    robust = results["robust"]

    aucs = np.array([result.auc for result in results.values()])
    rows = dict(zip(TASKS, aucs.T, strict=True)) | {
        "Mean, development half": aucs[:, : len(DEVELOPMENT)].mean(axis=1),
        "Mean, confirmation half": aucs[:, len(DEVELOPMENT) :].mean(axis=1),
        "Mean": aucs.mean(axis=1),
        "Mean calibrated Brier score": [result.brier.mean() for result in results.values()],
    }
    print(" " * 28, *(f"{name:>9}" for name in results))
    for title, values in rows.items():
        print(f"{title:<28}", *(f"{value:9.4f}" for value in values))

    print()
    show_lead(robust, baselines)

    heading("Held-out sensitivity / specificity for the thresholds asked, mean over the tasks")
    for preset, arms in presets.items():
        for arm, thresholds in {"mcmo": "default", **ASKED}.items():
            sensitivity, specificity = arms[arm].sensitivity.mean(), arms[arm].specificity.mean()
            print(f"{preset:<8}{thresholds!s:<12}{sensitivity:.2f} / {specificity:.2f}")

    at_fixed_sensitivity()
    on_other_splits()


def at_fixed_sensitivity() -> None:
    heading(f"The default preset with its sensitivity fixed at {FIXED}")
    fixed = run_fixed(FIXED)
    reached, tasks = (
        fixed.sensitivity.mean(),
        f"{fixed.sensitivity.min():.2f} to {fixed.sensitivity.max():.2f}",
    )
    detail = f"{reached:.3f}, by task {tasks}; specificity {fixed.specificity.mean():.2f}"
    show(
        "Mean held-out sensitivity's distance from it", abs(reached - FIXED), "", at_most=0.03, detail=detail
    )


def on_other_splits() -> None:
    heading("The same patients, dealt into other folds than those on which the preset was designed")
    for split in OTHER_SPLITS:
        robust = run_recipe(make_recipe(), split)
        baselines = {name: run_baseline(name, split) for name in BASELINE_NAMES}
        print(f"Split {split}: robust {robust.auc.mean():.4f}")
        show_lead(robust, baselines)


if __name__ == "__main__":
    main()
