"""The user's choices as `mcmo` command lines.

A value always travels as `--option=value`, and a path is absolute, so no text can pass for an option.
"""

from pathlib import Path
from typing import Any

import mcmo
from mcmo.base import StrPath
from MCMORadiogenomicsLib.choices import Choices


def featureSettings(choices: Choices) -> "mcmo.FeatureSettings":
    if choices.pyradiomicsParams:
        return mcmo.FeatureSettings(pyradiomics_params=choices.pyradiomicsParams)
    thickness, spacing = choices.sliceThickness or None, choices.pixelSpacing or None
    return mcmo.FeatureSettings(thickness, choices.binWidth, pixel_spacing=spacing)


def companion(path: StrPath, ending: str) -> Path:
    """The page that belongs to a table or model, and lies beside it."""
    return Path(path).parent / f"{Path(path).stem}.{ending}.html"


def extract(choices: Choices, table: Path, foundCases: Path | None) -> list[str]:
    """`foundCases` is where to list the cases of a folder."""
    settings = _options(pyradiomics_params=choices.pyradiomicsParams) or [
        f"--slice-thickness={choices.sliceThickness or 'native'}",
        f"--bin-width={choices.binWidth}",
        *_options(pixel_spacing=choices.pixelSpacing),
    ]
    options = _options(
        cohort=choices.cohort,
        output=table,
        report=companion(table, "outlines"),
        segment=choices.cohortSegment.strip(),
        stability=choices.stability,
        save_list=foundCases,
        keep_patient_ids=bool(foundCases) and choices.keepPatientIds,
    )
    return ["extract", *options, *settings]


def check(choices: Choices) -> list[str]:
    genes = choices.labelGenes.replace(",", " ").split() if choices.labelFiles else []
    return ["check", *_labelledTable(choices), *_options(gene=tuple(genes))]


def train(choices: Choices, model: Path) -> list[str]:
    options = _options(
        output=model,
        gene=choices.genes,
        pyradiomics_params=choices.tableParams,
        intended_for=choices.intendedFor.strip(),
        clinical=choices.clinical,
        group=choices.group,
        harmonize=choices.harmonize,
        by=choices.by,
        min_icc=choices.minIcc,
        preset=choices.preset,
        population=choices.population,
        generations=choices.generations,
        seed=choices.seed,
    )
    thresholds = ["--thresholds", str(choices.sensitivity), str(choices.specificity)]
    return ["train", *_labelledTable(choices), *options, *thresholds]


def reportStudy(record: Path, report: Path) -> list[str]:
    return ["evaluate", *_options(study=record, report=report)]


def exportStudy(record: Path, folder: str) -> list[str]:
    return ["evaluate", *_options(study=record, export=folder)]


def extendStudy(choices: Choices, record: Path, report: Path) -> list[str]:
    return [
        *reportStudy(record, report),
        *_options(record=record, compare=choices.compare, permutations=choices.permutations),
    ]


def validateExternally(choices: Choices, record: Path | None, report: Path) -> list[str]:
    options = _options(
        model=choices.model, study=record, pyradiomics_params=choices.tableParams, report=report
    )
    return ["evaluate", *_labelledTable(choices), *options]


def fetch(choices: Choices, folder: str, *, agreed: bool) -> list[str]:
    return ["fetch", choices.collection, _absolute(folder), "--yes" if agreed else "--dry-run"]


def _labelledTable(choices: Choices) -> list[str]:
    sequenced = choices.sequenced if choices.labelFiles else ""
    return [
        _absolute(choices.table),
        *_options(labels=choices.labelFiles, sequenced=sequenced, phase=choices.phase),
    ]


def _absolute(path: str) -> str:
    return str(Path(path).absolute())


def _options(**values: Any) -> list[str]:
    """Leaves out what is empty, zero or false, and repeats an option for a tuple."""
    words = []
    for name, given in values.items():
        option = f"--{name.replace('_', '-')}"
        for value in filter(None, given if isinstance(given, tuple) else [given]):
            words.append(option if value is True else f"{option}={value}")
    return words
