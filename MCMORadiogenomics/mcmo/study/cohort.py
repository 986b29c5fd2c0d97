"""What a study records about its cohort as a whole."""

import hashlib
from dataclasses import dataclass
from typing import Any

import numpy as np

from mcmo.base import Floats, checksum, encode
from mcmo.dataset import Dataset
from mcmo.learning import icc, paired_readings
from mcmo.study.old_options import Options
from mcmo.study.sites import SiteEffect, site_columns, site_effect


@dataclass(frozen=True)
class Agreement:
    """Between each primary reading and its repeats, over the whole cohort. For the report only."""

    readings: tuple[str, ...]
    cases: int
    dice: Floats
    icc: Floats


@dataclass(frozen=True)
class CohortSummary:
    rows_read: int
    left_out: tuple[tuple[str, int], ...]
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


def summarise_cohort(dataset: Dataset, options: Options, genes: list[str]) -> CohortSummary:
    return CohortSummary(
        dataset.rows_read,
        tuple(dataset.flow),
        len(dataset.case_ids),
        len(set(dataset.patient_ids)),
        dataset.feature_names,
        int((~np.isfinite(dataset.values)).sum()),
        dataset.settings.to_dict() if dataset.settings else None,
        dataset.phase,
        dataset.synthetic,
        _agreement(dataset),
        {column: site_effect(dataset, column) for column in site_columns(dataset, options)},
        content_hash(dataset, options, genes),
    )


def content_hash(dataset: Dataset, options: Options, genes: list[str]) -> str:
    used = [name for name in (options.group, options.harmonize) if name]
    arrays = (dataset.values, dataset.is_test, dataset.repeats)
    return checksum(
        [
            encode(
                [
                    dataset.case_ids,
                    dataset.patient_ids,
                    [dataset.labels[gene] for gene in genes],
                    dataset.clinical,
                ]
            ),
            [dataset.columns[name].tolist() for name in used],
            [
                hashlib.sha256(np.nan_to_num(array).tobytes()).hexdigest()
                for array in arrays
                if array is not None
            ],
        ]
    )


def _agreement(dataset: Dataset) -> Agreement | None:
    if dataset.repeats is None:
        return None
    readings = paired_readings(dataset.values, dataset.repeats)
    dice = np.empty(0) if dataset.dice is None else dataset.dice[np.isfinite(dataset.dice)]
    return Agreement(dataset.repeat_names, len(readings), dice, icc(readings))
