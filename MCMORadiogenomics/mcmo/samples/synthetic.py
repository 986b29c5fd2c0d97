"""Synthetic patients, whose labels follow the look of their tumours by rules that were made up for this."""

import csv
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import SimpleITK as sitk
from numpy.typing import ArrayLike

from mcmo.base import Floats, InputError, Ints, Progress, StrPath, atomic_path, track
from mcmo.cohort import SYNTHETIC
from mcmo.samples.phantom import PHASES, Phantom, Scanner, Tumour

LIST_NAME = "cohort.csv"
LABEL_SHEET_NAME = "patients.xlsx"

_STAGE = "Writing synthetic scans"
_SCANNERS = {
    "Scanner A": Scanner(pixel_mm=1.6, noise_hu=9, blur_mm=1.2),
    "Scanner B": Scanner(pixel_mm=1.6, noise_hu=22, blur_mm=0.5, offset_hu=14),
}
_EXCLUSIONS = ("motion artefact", "earlier ablation", "motion artefact", "not clear cell on review")


def synthetic_case(seed: int = 0) -> tuple[sitk.Image, sitk.Image]:
    """A CT of the abdomen and its segmentation (1 Kidney, 2 Tumour), of a patient who is in no cohort."""
    tumour = Tumour.random(np.random.default_rng([seed, 0]))
    phantom = Phantom(tumour, Scanner(), np.zeros(3), np.array([380.0, 270.0, 150.0]))
    return phantom.scan(), phantom.segmentation()


def write_cohort(
    folder: StrPath, cases: int = 72, seed: int = 0, *, progress: Progress | None = None
) -> Path:
    """Write a scan and a segmentation per patient, and return the path of their cohort list.

    VHL follows enhancement, PBRM1 an even texture, and BAP1 size and necrosis, each with noise.
    """
    _refuse_real_cohort(folder)
    rng = np.random.default_rng([seed, 1])
    tumours = [Tumour.random(rng) for _ in range(cases)]
    enhancement, heterogeneity, aggression = _traits(tumours)
    labels = {
        "VHL": _highest(enhancement, 0.5, noise=0.4, rng=rng),
        "PBRM1": _highest(-heterogeneity, 0.4, noise=0.6, rng=rng),
        "BAP1": _highest(aggression, 0.25, noise=0.9, rng=rng),
    }
    rows = []
    for index, tumour in enumerate(track(tumours, _STAGE, cases, progress)):
        case_id = f"synthetic-{index + 1:03}"
        scanner = replace(Scanner(), pixel_mm=round(rng.uniform(1.1, 1.3), 2), noise_hu=rng.uniform(10, 14))
        phantom = _around(tumour, scanner, margin_mm=22)
        files = {
            "image": _save(phantom.scan(), folder, f"images/{case_id}.nii.gz"),
            "mask": _save(phantom.segmentation(), folder, f"masks/{case_id}.seg.nrrd"),
        }
        rows.append({"case_id": case_id, **files, **{gene: values[index] for gene, values in labels.items()}})
    return _write_list(folder, rows)


def write_multicentre_cohort(
    folder: StrPath,
    patients: int = 120,
    second_readings: int = 30,
    seed: int = 0,
    *,
    progress: Progress | None = None,
) -> tuple[Path, Path]:
    """Write a study with three phases, two readers and two scanners. Return its list and its label sheet.

    In the sheet, VHL follows enhancement alone, PBRM1 age and stage alone, BAP1 both the tumour and age,
    and ``scanner_only`` the scanner alone. Scanner B is noisier, sharper and brighter than scanner A.
    The first patients have a second reading of each phase, and the last four are excluded.
    """
    _refuse_real_cohort(folder)
    rng = np.random.default_rng([seed, 2])
    tumours = [Tumour.random(rng) for _ in range(patients)]
    ids = [f"P{number:03}" for number in range(1, patients + 1)]
    scanners = rng.permutation(np.resize(list(_SCANNERS), patients))
    exclusions = dict(zip(reversed(ids), _EXCLUSIONS, strict=False))

    rows = []
    for index, patient in enumerate(track(ids, _STAGE, patients, progress)):
        phantom = _around(tumours[index], _SCANNERS[scanners[index]], margin_mm=10)
        masks = {
            reader: _save(phantom.segmentation(number), folder, f"masks/{patient}-{reader}.seg.nrrd")
            for number, reader in enumerate(["R1", "R2"] if index < second_readings else ["R1"])
        }
        for phase in PHASES:
            image = _save(phantom.scan(phase), folder, f"images/{patient}-{phase}.nii.gz")
            rows += [
                {
                    "case_id": f"{patient}-{phase}-{reader}",
                    "image": image,
                    "mask": mask,
                    "patient_id": patient,
                    "phase": phase,
                    "reader": reader,
                    "scanner": scanners[index],
                    "exclude_reason": exclusions.get(patient, ""),
                }
                for reader, mask in masks.items()
            ]
    sheet = {"patient_id": ids, **_patient_columns(tumours, scanners == "Scanner B", rng)}
    return _write_list(folder, rows), _write_workbook(Path(folder, LABEL_SHEET_NAME), sheet)


def _refuse_real_cohort(folder: StrPath) -> None:
    path = Path(folder, LIST_NAME)
    if path.is_file() and SYNTHETIC.encode() not in path.read_bytes():
        raise InputError(
            f"{path} is not a synthetic cohort, and would be overwritten. Choose another folder."
        )


def _patient_columns(tumours: list[Tumour], on_b: ArrayLike, rng: np.random.Generator) -> dict[str, list]:
    enhancement, _, aggression = _traits(tumours)
    age = np.clip(rng.normal(61, 11, len(tumours)), 28, 88).astype(int)
    stage = rng.choice(4, len(tumours), p=[0.45, 0.15, 0.25, 0.15])
    columns = {
        "age": age,
        "sex": rng.choice(["F", "M"], len(tumours), p=[0.36, 0.64]),
        "stage": np.array(["I", "II", "III", "IV"])[stage],
        "VHL": _highest(enhancement, 0.5, noise=0.4, rng=rng),
        "PBRM1": _highest(_standard(age) + 0.7 * _standard(stage), 0.4, noise=0.5, rng=rng),
        "BAP1": _highest(aggression + _standard(age), 0.35, noise=0.35, rng=rng),
        "scanner_only": _highest(on_b, 0.5, noise=0.7, rng=rng),
    }
    return {name: values.tolist() for name, values in columns.items()}


def _traits(tumours: list[Tumour]) -> tuple[Floats, Floats, Floats]:
    return (
        _standard([tumour.enhancement_hu for tumour in tumours]),
        _standard([tumour.heterogeneity_hu for tumour in tumours]),
        _standard([np.log(tumour.diameter_mm) + tumour.necrosis for tumour in tumours]),
    )


def _standard(values: ArrayLike) -> Floats:
    numbers = np.asarray(values, float)
    return (numbers - numbers.mean()) / (numbers.std() or 1)


def _highest(trait: ArrayLike, share: float, noise: float, rng: np.random.Generator) -> Ints:
    """1 for the given share of patients, so that every seed has enough mutants to validate."""
    risk = _standard(trait)
    risk += rng.normal(0, noise, len(risk))
    return (risk > np.quantile(risk, 1 - share)).astype(np.int64)


def _around(tumour: Tumour, scanner: Scanner, margin_mm: float) -> Phantom:
    return Phantom(tumour, scanner, tumour.centre, np.full(3, 1.4 * tumour.diameter_mm + 2 * margin_mm))


def _save(image: sitk.Image, folder: StrPath, name: str) -> str:
    with atomic_path(Path(folder, name)) as draft:
        sitk.WriteImage(image, str(draft), useCompression=True)
    return name


def _write_list(folder: StrPath, rows: Sequence[Mapping[str, object]]) -> Path:
    path = Path(folder, LIST_NAME)
    marks = {"segment": "Tumour", SYNTHETIC: "yes"}
    with atomic_path(path) as draft, draft.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, [*rows[0], *marks])
        writer.writeheader()
        writer.writerows({**row, **marks} for row in rows)
    return path


def _write_workbook(path: Path, columns: dict[str, list]) -> Path:
    from openpyxl import Workbook  # the sample scan must be made without it

    book = Workbook()
    for row in [list(columns), *zip(*columns.values(), strict=True)]:
        book.active.append(row)
    with atomic_path(path) as draft:
        book.save(draft)
    return path
