"""From a table and its labels to one outcome's labelled cases, as arrays."""

import hashlib
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from mcmo.base import Bools, Floats, InputError, Progress, numbered
from mcmo.dataset import Dataset, load_dataset
from mcmo.features import find_mean
from mcmo.learning import Cases, Plan
from mcmo.study.options import StudyOptions
from mcmo.tables import Source


def read_dataset(
    table: Source | None, options: StudyOptions, progress: Progress | None
) -> tuple[Dataset, StudyOptions]:
    """The dataset, and the options with each column under the name that it has there."""
    if table is None:
        raise InputError("Give a feature table, or a study record to reopen.")
    described = [*options.by, *options.survival, *filter(None, [options.harmonize])]
    dataset = load_dataset(table, **options.for_dataset(), columns=described, progress=progress)
    resolved: dict[str, Any] = {}
    for keyword in ("clinical", "by", "survival"):
        resolved[keyword] = [name for text in getattr(options, keyword) for name in dataset.named[text]]
    return dataset, replace(options, **resolved)


def labelled_cases(dataset: Dataset, outcome: str, plan: Plan, among: Bools) -> Cases:
    columns = {name: np.asarray(column) for name, column in dataset.clinical.items()}
    if plan.harmonize:
        columns[plan.harmonize] = dataset.columns[plan.harmonize].to_numpy(dtype=str)
    everyone = Cases(
        feature_names=dataset.feature_names,
        rows=np.arange(len(dataset.case_ids)),
        values=dataset.values,
        labels=dataset.labels[outcome] == 1,
        patients=numbered(dataset.patient_ids),
        columns=columns,
        repeats=None if plan.min_icc is None else dataset.repeats,
        fold_groups=dataset.fold_groups,
        size_feature=_place(dataset.size_name, dataset.feature_names),
        mean_feature=find_mean(dataset.feature_names),
    )
    return everyone.take(np.flatnonzero(among & np.isfinite(dataset.labels[outcome])))


def row_hashes(rows: Iterable[Floats]) -> list[str]:
    """A short hash of each case's features, at a precision that survives a spreadsheet."""
    hashes = []
    for row in rows:
        text = ",".join(map("{:.4g}".format, row.tolist()))
        hashes.append(hashlib.sha256(text.encode()).hexdigest()[:12])
    return hashes


def _place(name: str | None, names: tuple[str, ...]) -> int | None:
    return names.index(name) if name in names else None
