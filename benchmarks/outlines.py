"""Real outlines in bulk: how many are measured, and how the largest lesion fits the reported size."""

import re
from collections import Counter

import numpy as np
import pandas as pd
import SimpleITK as sitk

from benchmarks.harness import DATA, heading, show
from mcmo import FeatureSettings, InputError, extract_features
from mcmo.features import measure
from mcmo.imaging import load_region

TUMOUR = 2
SIZE = "geometry_size_p1"


def synthetic_ct(labels: sitk.Image) -> sitk.Image:
    """Fat, kidney, tumour and cyst, with noise."""
    values = np.array([-90, 150, 90, 10], np.int16)[sitk.GetArrayViewFromImage(labels).astype(np.uint8)]
    values += np.random.default_rng(0).normal(0, 15, values.shape[1:]).astype(np.int16)
    image = sitk.GetImageFromArray(values)
    image.CopyInformation(labels)
    return image


def report(measured: int, refusals: list[InputError]) -> None:
    show("Measured", measured, "", detail=f"of {measured + len(refusals)}")
    causes = Counter(re.sub(r"\d+", "N", str(error).split(": ", 1)[-1].split(";")[0]) for error in refusals)
    for cause, count in causes.most_common():
        show("Refused", count, "", detail=cause[:100])


def kits() -> None:
    heading("KiTS23's masks over a synthetic CT, with the default settings")
    folder = DATA / "ct" / "kits23-masks"
    rows, refusals = [], []
    for case, reported in pd.read_csv(folder / "sizes.csv").itertuples(index=False):
        mask = folder / f"{case}.nii.gz"
        ct = synthetic_ct(sitk.ReadImage(mask))
        try:
            region = load_region(ct, mask, TUMOUR, with_kidney=True)
            largest = together = measure(region)[SIZE]
            if len(region.lesions_ml) > 1:
                together = extract_features(ct, mask, TUMOUR, lesion="all")[SIZE]
        except InputError as error:
            refusals.append(error)
            continue
        rows.append(
            (len(region.lesions_ml), region.kidney is not None, largest - reported, together - reported)
        )
    report(len(rows), refusals)
    table = pd.DataFrame(rows, columns=["lesions", "kidney", "largest", "together"]).abs()
    single, several = table[table.lesions == 1], table[table.lesions > 1]
    show("With a kidney that touches the tumour", table.kidney.sum(), "")
    show("With several lesions", len(several), "")
    show("Median distance from the reported size: one lesion", single.largest.median(), "mm")
    show("  the largest of several", several.largest.median(), "mm")
    show("  several together", several.together.median(), "mm")


def lidc() -> None:
    heading("LIDC's nodules, on their own slices")
    folder = DATA / "ct" / "lidc"
    cases = pd.read_csv(folder / "cohort.csv")
    refusals = []
    for image, mask in zip(cases["image"], cases["mask"], strict=True):
        try:
            extract_features(folder / image, folder / mask, settings=FeatureSettings(slice_thickness=None))
        except InputError as error:
            refusals.append(error)
    report(len(cases) - len(refusals), refusals)


def main() -> None:
    if not (DATA / "ct").exists():
        print(f"No real data in {DATA}. Point MCMO_TEST_DATA at it.")
        return
    lidc()
    kits()


if __name__ == "__main__":
    main()
