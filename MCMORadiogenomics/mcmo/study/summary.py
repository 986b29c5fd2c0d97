"""What a study records about its cohort as a whole."""

import hashlib
from dataclasses import dataclass
from typing import Any

import numpy as np

from mcmo.base import Floats, Stored, checksum, encode, numbered
from mcmo.cohort import OUTLINE_FROM
from mcmo.dataset import Dataset, LeftOut
from mcmo.features import describe_feature
from mcmo.learning import icc, paired_readings
from mcmo.study.columns import site_columns
from mcmo.study.options import StudyOptions
from mcmo.validation import FALSE_DISCOVERY_RATE, adjusted, kruskal_p_values


@dataclass(frozen=True)
class SiteEffect(Stored):
    """How many features differ between the sites."""

    levels: int
    differing: int
    tested: int
    non_shape_differing: int
    non_shape_tested: int


@dataclass(frozen=True)
class Agreement(Stored):
    """Between each primary reading and its repeats, over the whole cohort. For the report only."""

    readings: tuple[str, ...]
    cases: int
    dice: Floats
    icc: Floats


@dataclass(frozen=True)
class CohortSummary(Stored):
    rows_read: int
    left_out: tuple[LeftOut, ...]
    cases: int
    patients: int
    feature_names: tuple[str, ...]
    missing_values: int
    extraction: dict[str, Any] | None
    phase: str | None
    synthetic: bool
    agreement: Agreement | None
    site_effects: dict[str, SiteEffect]
    sha256: str
    """Of the ids, features, labels and clinical values, however their files were saved."""
    carried_outlines: bool = False
    """Whether any outline was carried over from another phase."""
    has_test_set: bool = False
    outcomes: tuple[str, ...] = ()
    """Those that the hash covers."""


def summarise_cohort(dataset: Dataset, options: StudyOptions, outcomes: list[str]) -> CohortSummary:
    several = [name for name in site_columns(dataset, options) if len(set(dataset.columns[name]) - {""}) > 1]
    return CohortSummary(
        rows_read=dataset.rows_read,
        left_out=dataset.left_out,
        cases=len(dataset.case_ids),
        patients=len(set(dataset.patient_ids)),
        feature_names=dataset.feature_names,
        missing_values=int((~np.isfinite(dataset.values)).sum()),
        extraction=dataset.settings.to_dict() if dataset.settings else None,
        phase=dataset.phase,
        synthetic=dataset.synthetic,
        agreement=_agreement(dataset),
        site_effects={name: _site_effect(dataset, name) for name in several},
        sha256=content_hash(dataset, options, outcomes),
        carried_outlines=_has_carried_outlines(dataset),
        has_test_set=bool(dataset.is_test.any()),
        outcomes=tuple(outcomes),
    )


def content_hash(dataset: Dataset, options: StudyOptions, outcomes: list[str]) -> str:
    labels = [dataset.labels[outcome] for outcome in outcomes]
    cases = encode([dataset.case_ids, dataset.patient_ids, labels, dataset.clinical])
    columns = [dataset.columns[name].tolist() for name in (options.group, options.harmonize) if name]
    arrays = []
    for array in (dataset.values, dataset.is_test, dataset.repeats):
        if array is not None:
            arrays.append(hashlib.sha256(np.nan_to_num(array).tobytes()).hexdigest())
    return checksum([cases, columns, arrays])


def _site_effect(dataset: Dataset, column: str) -> SiteEffect:
    names = dataset.columns[column].to_numpy(dtype=str)
    levels = numbered(names[names != ""])
    q_values = adjusted(kruskal_p_values(dataset.values[names != ""], levels))
    tested, differing = np.isfinite(q_values), q_values < FALSE_DISCOVERY_RATE
    shape = np.array(
        [
            feature is not None and feature.is_geometry
            for feature in map(describe_feature, dataset.feature_names)
        ]
    )
    counts = (differing, tested, differing & ~shape, tested & ~shape)
    return SiteEffect(int(levels.max()) + 1, *(int(count.sum()) for count in counts))


def _has_carried_outlines(dataset: Dataset) -> bool:
    names = [name for name in dataset.columns if name.startswith(OUTLINE_FROM)]
    return bool((dataset.columns[names] != "").any(axis=None))


def _agreement(dataset: Dataset) -> Agreement | None:
    if dataset.repeats is None:
        return None
    readings = paired_readings(dataset.values, dataset.repeats)
    dice = np.empty(0) if dataset.dice is None else dataset.dice[np.isfinite(dataset.dice)]
    return Agreement(dataset.repeat_names, len(readings), dice, icc(readings))
