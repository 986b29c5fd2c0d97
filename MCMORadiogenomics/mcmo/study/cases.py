"""One gene's labelled cases, as arrays."""

import hashlib
from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np

from mcmo.base import Bools, Floats, numbered
from mcmo.learning import Cases
from mcmo.study.old_options import Options

if TYPE_CHECKING:  # workers start sooner without pandas
    from mcmo.dataset import Dataset


def labelled_cases(dataset: "Dataset", gene: str, options: Options, among: Bools) -> Cases:
    columns = {name: np.asarray(column) for name, column in dataset.clinical.items()}
    if options.harmonize:
        columns[options.harmonize] = text_column(dataset, options.harmonize)
    everyone = Cases(
        dataset.feature_names,
        np.arange(len(dataset.case_ids)),
        dataset.values,
        dataset.labels[gene] == 1,
        numbered(dataset.patient_ids),
        columns,
        None if options.min_icc is None else dataset.repeats,
    )
    return everyone.take(np.flatnonzero(among & np.isfinite(dataset.labels[gene])))


def text_column(dataset: "Dataset", name: str) -> np.typing.NDArray[np.str_]:
    return dataset.columns[name].to_numpy(dtype=str)


def row_hashes(rows: Iterable[Floats]) -> list[str]:
    """A short hash of each case's features, at a precision that survives a spreadsheet."""
    texts = (",".join(map("{:.4g}".format, row.tolist())) for row in rows)
    return [hashlib.sha256(text.encode()).hexdigest()[:12] for text in texts]
