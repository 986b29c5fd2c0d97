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

_TRAINING = ("genes", "clinical", "group", "harmonize", "by", "minIcc", "preset", "seed")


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
    return ["check", *_study(choices, genes=genes, outcome=_outcome(choices))]


def train(choices: Choices, model: Path) -> list[str]:
    fields = _TRAINING if choices.preset == "lasso" else (*_TRAINING, "population", "generations")
    options = {keywordOf(field): getattr(choices, field) or None for field in fields}
    aims = {"sensitivity": choices.sensitivity, "specificity": choices.specificity}
    if choices.fixed in aims:
        options[f"fix_{choices.fixed}"] = aims[choices.fixed]
    else:
        options["thresholds"] = tuple(aims.values())
    study = _study(choices, **options, outcome=_outcome(choices), survival=_survival(choices))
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
    study = _study(choices, survival=_survival(choices), compare=choices.compare and record is not None)
    return ["evaluate", *study, *others]


def fetch(choices: Choices, folder: str) -> list[str]:
    return ["fetch", choices.collection, typedPath(folder)]


def _study(choices: Choices, **options: Any) -> list[str]:
    """The table, with its labels, its phases and these options."""
    if choices.labelFiles:
        options["labels"] = choices.labelFiles
        saysAll = choices.sequenced.casefold() == typedPath("all").casefold()  # typed, as messages suggest
        options["sequenced"] = "all" if choices.allSequenced or saysAll else choices.sequenced or None
    if choices.phase:
        options["phase"] = ",".join([choices.phase, *choices.morePhases])
    return [typedPath(choices.table), *StudyOptions(**options).arguments()]


def _outcome(choices: Choices) -> str | None:
    return f"{choices.outcomeColumn}={','.join(choices.positiveValues)}" if choices.positiveValues else None


def _survival(choices: Choices) -> tuple[str, ...]:
    return (choices.survivalTime, choices.survivalEvent) if choices.survivalTime else ()


def _options(**values: Any) -> list[str]:
    """The flags that are no options of a study. What is empty, zero or false is left out."""
    words = []
    for keyword, value in values.items():
        if value:
            words.append(flag_of(keyword) if value is True else f"{flag_of(keyword)}={value}")
    return words
