"""How often a case is flagged as unlike the training data, with and without a shift of 100 HU."""

import numpy as np
import pandas as pd
import SimpleITK as sitk

import mcmo
from benchmarks.harness import DATA, heading, show
from mcmo.base import Floats
from mcmo.features import find_mean
from mcmo.learning.novelty import Novelty, fit_mean_range, fit_novelty
from mcmo.learning.pooling import mean_at

SHIFT = 100.0
FIRST_ORDER = "original_firstorder_"
MOVED = ("10Percentile", "90Percentile", "Maximum", "Mean", "Median", "Minimum")


def brighter(table: pd.DataFrame) -> pd.DataFrame:
    """The features that adding 100 HU would give. It is four whole bins, so no texture feature moves."""
    shifted = table.copy()
    shifted[[FIRST_ORDER + name for name in MOVED]] += SHIFT
    squares = table[FIRST_ORDER + "RootMeanSquared"] ** 2
    growth = (squares + 2 * SHIFT * table[FIRST_ORDER + "Mean"] + SHIFT**2) / squares
    shifted[FIRST_ORDER + "RootMeanSquared"] *= np.sqrt(growth)
    for name in ("Energy", "TotalEnergy"):
        shifted[FIRST_ORDER + name] *= growth
    return shifted


def novelty_of(values: Floats, names: list[str]) -> Novelty:
    mean_range = fit_mean_range(values, find_mean(names), mean_at(values, 0.5))
    return fit_novelty(values, np.ones(len(names)), mean_range)


def main() -> None:
    table = pd.read_csv(DATA / "tables" / "ccrcc.csv.gz").filter(like="original_")
    names, values, shifted = list(table), table.to_numpy(), brighter(table).to_numpy()
    rng = np.random.default_rng(0)
    flagged = []
    for _ in range(200):
        held_out, training = np.split(rng.permutation(len(values)), [len(values) // 5])
        novelty = novelty_of(values[training], names)
        flagged.append([novelty.is_unlike(rows[held_out]).mean() for rows in (values, shifted)])
    as_scanned, after_shift = 100 * np.mean(flagged, axis=0)
    heading("Unlike cases, over 200 random 80/20 splits of the clear cell table")
    show("Held-out cases flagged", as_scanned, "%", at_most=5)
    show("Flagged after adding 100 HU", after_shift, "%", at_least=95)

    novelty = novelty_of(values, names)
    settings = mcmo.FeatureSettings(pyradiomics_params=DATA / "tables" / "ccrcc_params.yaml")
    for shift, target in ((0, {"at_most": 0}), (SHIFT, {"at_least": 2})):
        count = 0
        for case in (DATA / "ct" / "kidney" / name for name in ("case0", "case1")):
            image = sitk.ReadImage(case / "arterial.nii.gz") + shift
            features = mcmo.extract_features(image, case / "mask.nii.gz", 2, settings)
            count += novelty.is_unlike(np.array([[features[name] for name in names]]))[0]
        show(f"Of two real kidney tumours, flagged after adding {shift:g} HU", count, "", **target)


if __name__ == "__main__":
    main()
