"""What each part of the default preset adds: the change in held-out AUC when that one thing is swapped."""

from dataclasses import replace

from benchmarks.harness import heading
from benchmarks.tasks import TASKS, Result, difference, run_arms, run_recipe
from mcmo.learning import CLASSIFIER_NAMES
from mcmo.learning.recipe import PRESETS

ROBUST, PAPER = PRESETS["robust"], PRESETS["paper"]

ARMS = {"imia": "IMIA in place of SMO", "weighted": "Weighted fusion in place of evidential reasoning"} | {
    key: f"{name} alone" for key, name in CLASSIFIER_NAMES.items()
}
PARTS = {
    "No search: random masks and weights": replace(ROBUST, generations=0),
    "The training cases in place of their pools": replace(ROBUST, pooled=False),
    "Equal weights": replace(ROBUST, weight_shrinkage=1),
}
DEPARTURES = {
    "Z-scores in place of ranks": ["scaling"],
    "Screening each feature alone": ["decorrelate"],
    "Screening on level alone, without spread": ["spread_weight"],
    "Keeping near copies of a feature": ["max_correlation"],
    "43 features, drawn with even odds": ["max_features", "favour_screened"],
    "The best mask in place of their mean": ["average_masks"],
    "The best solution, with unshrunk weights": ["average_solutions", "weight_shrinkage"],
    "Calibration without a common slope": ["slope_prior"],
    "The paper preset's classifier settings": ["classifiers"],
}


def main() -> None:
    arms = run_arms(ROBUST)
    whole = arms["mcmo"]

    def report(title: str, result: Result) -> None:
        change = result.auc - whole.auc
        print(
            f"{title:<50} AUC {result.auc.mean():.4f} {difference(change)}  "
            f"lower on {(change < 0).sum():>2} of {len(TASKS)}  Brier {result.brier.mean():.4f}",
            flush=True,
        )

    heading("The default preset's parts")
    report("The whole", whole)
    for key, title in ARMS.items():
        report(title, arms[key])
    for title, recipe in PARTS.items():
        report(title, run_recipe(recipe))

    heading("Each departure from the paper, undone")
    for title, fields in DEPARTURES.items():
        report(title, run_recipe(replace(ROBUST, **{field: getattr(PAPER, field) for field in fields})))


if __name__ == "__main__":
    main()
