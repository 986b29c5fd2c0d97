"""The renal measures against radiologists' reports and ratings, carried outlines, and the time they take."""

import sys
import tracemalloc
from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
import SimpleITK as sitk
from scipy.stats import spearmanr
from sklearn.metrics import roc_auc_score

from benchmarks.harness import DATA, best_time, heading, show
from mcmo import FeatureSettings, InputError, extract_features
from mcmo.features import measure, measure_variants, region_for
from mcmo.imaging import load_region, volume_of_array

CT = DATA / "ct"
TUMOUR = 2
RENAL = FeatureSettings(families="renal")
BOTH = FeatureSettings(families="renal,rim")


def kits23() -> None:
    heading("KiTS23's masks, over a synthetic CT, against the size in the radiology report")
    rows = []
    for case in pd.read_csv(CT / "kits23-masks" / "sizes.csv").itertuples():
        labels = sitk.ReadImage(CT / "kits23-masks" / f"{case.case_id}.nii.gz")
        try:
            region = region_for(sitk.Cast(labels > 0, sitk.sitkInt16) * 200 - 100, labels, TUMOUR, RENAL)
        except InputError as error:
            print(f"{case.case_id} was refused: {error}")
            continue
        rows.append({"reported": case.reported_size_mm, **measure(region, RENAL)})
    table = pd.DataFrame(rows)
    sized = table.dropna(subset="reported")
    errors = sized.renal_axial_diameter - sized.reported
    correlation = spearmanr(sized.renal_axial_diameter, sized.reported).statistic
    show("Axial diameter: rank correlation", correlation, "", detail=f"{len(sized)} tumours")
    show("  median difference", errors.median(), "mm")
    show("  median absolute difference", errors.abs().median(), "mm")
    shares = table.renal_exophytic_share.dropna()
    show(
        "Exophytic share: a half or more", 100 * (shares >= 0.5).mean(), "%", detail=f"{len(shares)} tumours"
    )
    show("  under 5%", 100 * (shares < 0.05).mean(), "%")


def lidc() -> None:
    heading("LIDC's lung nodules against the radiologists' ratings")
    rows = []
    for case in pd.read_csv(CT / "lidc" / "cohort.csv").itertuples():
        try:
            region = region_for(CT / "lidc" / case.image, CT / "lidc" / case.mask, None, RENAL)
        except InputError:
            continue
        known = {"margin": case.margin_rating, "calcified": case.calcified}
        values = region.image[region.mask]
        rows.append({**known, "maximum": values.max(), "median": np.median(values), **measure(region, RENAL)})
    table = pd.DataFrame(rows)
    edged = table.dropna(subset="renal_edge_width")
    correlation = spearmanr(edged.renal_edge_width, edged.margin).statistic
    show(
        "Edge width against sharpness: rank correlation",
        correlation,
        "",
        detail=f"{len(edged)} of {len(table)}",
    )
    show("  the nodule's median attenuation", spearmanr(table["median"], table.margin).statistic, "")
    found = (table.renal_calcified_volume > 0).groupby(table.calcified)
    show("Calcified volume: AUC", roc_auc_score(table.calcified, table.renal_calcified_volume), "")
    show("  the highest attenuation: AUC", roc_auc_score(table.calcified, table.maximum), "")
    show("  found in nodules rated calcified", found.sum()[1], "", detail=f"of {found.size()[1]}")
    show("  found in the others", found.sum()[0], "", detail=f"of {found.size()[0]}")


def shifts() -> None:
    heading("Outlines carried from the arterial to the late phase")
    directions = np.random.default_rng(0).normal(size=(12, 3))
    directions /= np.linalg.norm(directions, axis=1, keepdims=True)
    for name in "case0", "case1":
        folder = CT / "kidney" / name
        arterial, late = (sitk.ReadImage(folder / f"{phase}.nii.gz") for phase in ("arterial", "late"))
        carry = partial(load_region, mask=folder / "mask.nii.gz", segment=TUMOUR, drawn_on=arterial)
        carried, by_position = carry(late), carry(late, drawn_on=None)
        errors = []
        for shift in directions * np.resize([5, 10, 15], (len(directions), 1)):
            moved = sitk.Image(late)
            moved.SetOrigin(np.add(late.GetOrigin(), shift))
            errors.append(np.linalg.norm(np.subtract(carry(moved).carried_mm, carried.carried_mm) - shift))
        means = [region.image[region.mask].mean() for region in (carried, by_position)]
        detail = f"{means[0]:.0f} HU, and {means[1]:.0f} HU by position"
        show(f"{name}: moved by", float(np.linalg.norm(carried.carried_mm)), "mm", detail=detail)
        show("  worst error of 12 added shifts of 5 to 15 mm", max(errors), "mm", at_most=1.5)
        show("  time, with reading", best_time(partial(carry, late)), "s")


def abdomen(diameter_mm: float, spacing: tuple[float, float, float]) -> list[object]:
    """A 512 x 512 x 600 CT and its labels: a necrotic tumour with a calcification, on a kidney."""
    z, y, x = np.ix_(
        *(
            (np.arange(n, dtype="f4") - n / 2) * mm
            for n, mm in zip((600, 512, 512), spacing[::-1], strict=True)
        )
    )
    radius = diameter_mm / 2
    labels = (((x + radius) / 27) ** 2 + (y / 31) ** 2 <= 1 - (z / 55) ** 2).view(np.uint8)
    labels[x**2 + y**2 <= radius**2 - z**2] = TUMOUR
    voxels = np.random.default_rng(0).integers(-130, -70, labels.shape, dtype=np.int16)
    voxels[labels == 1] += 280
    voxels[labels == TUMOUR] += 200
    voxels[x**2 + y**2 <= (radius / 2) ** 2 - z**2] -= 95
    voxels[(x - 0.7 * radius) ** 2 + y**2 <= 16 - z**2] += 700
    return [volume_of_array(array, spacing, np.zeros(3), np.eye(3)) for array in (voxels, labels)]


def peak_megabytes(work: Callable[[], object]) -> float:
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 2**20


def speed() -> None:
    heading("The renal and rim families, on a 512 x 512 x 600 CT in memory (300 MB)")
    for diameter, spacing, limit in (
        (70, (0.8, 0.8, 1.0), 1),
        (70, (0.7, 0.7, 0.5), 1),
        (140, (0.5, 0.5, 0.5), None),
    ):
        scan = abdomen(diameter, spacing)
        extract = partial(extract_features, *scan, TUMOUR, BOTH)
        name = f"{diameter} mm tumour, {' x '.join(map(str, spacing))} mm voxels"
        show(name, best_time(extract), "s", at_most=limit, detail=f"{peak_megabytes(extract):.0f} MB")
        show("  the paper's 43", best_time(partial(extract_features, *scan, TUMOUR)), "s")
        nudge = partial(measure_variants, region_for(*scan, TUMOUR, BOTH), BOTH)
        show("  six nudged outlines", best_time(nudge, repeats=1), "s")


PARTS = {part.__name__: part for part in (kits23, lidc, shifts, speed)}

if __name__ == "__main__":
    for chosen in sys.argv[1:] or PARTS:
        PARTS[chosen]()
