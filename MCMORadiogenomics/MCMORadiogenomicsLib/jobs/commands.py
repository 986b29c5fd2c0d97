"""The user's choices as `mcmo` command lines.

A value always travels as `--option=value`, and a path is absolute, so no text can pass for an option.
"""

from pathlib import Path
from typing import Any

from mcmo.base import StrPath
from mcmo.features import FeatureSettings
from mcmo.study import StudyOptions, flag_of

from ..choices import Choices, keywordOf
from ..paths import typedPath

_TRAINING = (
    "genes",
    "clinical",
    "group",
    "harmonize",
    "by",
    "minIcc",
    "preset",
    "population",
    "generations",
    "seed",
)


def featureSettings(choices: Choices) -> FeatureSettings:
    if choices.pyradiomicsParams:
        return FeatureSettings(pyradiomics_params=choices.pyradiomicsParams)
    thickness, spacing = choices.sliceThickness or None, choices.pixelSpacing or None
    return FeatureSettings(thickness, choices.binWidth, pixel_spacing=spacing, families=choices.families)


def companion(path: StrPath, ending: str) -> Path:
    """The page that belongs to a table or model, and lies beside it."""
    return Path(path).parent / f"{Path(path).stem}.{ending}.html"


def extract(choices: Choices, table: Path, foundCases: Path | None) -> list[str]:
    """`foundCases` is where to list the cases of a folder."""
    featureSettings(choices)  # refuses what does not go together
    settings = _options(pyradiomics_params=choices.pyradiomicsParams) or [
        f"--slice-thickness={choices.sliceThickness or 'native'}",
        f"--bin-width={choices.binWidth}",
        *_options(pixel_spacing=choices.pixelSpacing, families=",".join(choices.families)),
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
    kept = [f"--keep={name.strip()}" for name in choices.keep.split(",") if name.strip()]
    return ["extract", *options, *settings, *kept]


def check(choices: Choices) -> list[str]:
    genes = choices.labelGenes.replace(",", " ").split() if choices.labelFiles else []
    return ["check", *_study(choices, genes=genes)]


def train(choices: Choices, model: Path) -> list[str]:
    options = {keywordOf(field): getattr(choices, field) or None for field in _TRAINING}
    study = _study(choices, **options, thresholds=(choices.sensitivity, choices.specificity))
    others = _options(
        output=model, pyradiomics_params=choices.tableParams, intended_for=choices.intendedFor.strip()
    )
    return ["train", *study, *others]


def reopenStudy(record: Path, /, **outputs: Path) -> list[str]:
    return ["evaluate", *_options(study=record, **outputs)]


def extendStudy(choices: Choices, record: Path, report: Path) -> list[str]:
    added = StudyOptions(compare=choices.compare, permutations=choices.permutations)
    return [*reopenStudy(record, report=report, record=record), *added.arguments()]


def validateExternally(choices: Choices, record: Path | None, report: Path) -> list[str]:
    others = _options(
        model=choices.model, study=record, pyradiomics_params=choices.tableParams, report=report
    )
    return ["evaluate", *_study(choices), *others]


def fetch(choices: Choices, folder: str) -> list[str]:
    return ["fetch", choices.collection, typedPath(folder)]


def _study(choices: Choices, **options: Any) -> list[str]:
    """The table, with its labels and these options."""
    sequenced = "all" if choices.allSequenced else choices.sequenced
    labelled = StudyOptions(
        labels=choices.labelFiles,
        sequenced=sequenced if sequenced and choices.labelFiles else None,
        phase=choices.phase or None,
        **options,
    )
    return [typedPath(choices.table), *labelled.arguments()]


def _options(**values: Any) -> list[str]:
    """The flags that are no options of a study. What is empty, zero or false is left out."""
    words = []
    for keyword, value in values.items():
        if value:
            words.append(flag_of(keyword) if value is True else f"{flag_of(keyword)}={value}")
    return words
