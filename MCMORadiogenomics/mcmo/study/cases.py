"""One gene's labelled cases, as arrays."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from mcmo.base.arrays import Bools, Floats, Ints
from mcmo.model.clinical import Columns
from mcmo.study.options import Options

if TYPE_CHECKING:  # workers start sooner without pandas
    from mcmo.cohort.dataset import Dataset


@dataclass(frozen=True)
class Cases:
    feature_names: tuple[str, ...]
    rows: Ints
    """Where each case is in the dataset."""
    values: Floats
    labels: Bools
    patients: Ints
    columns: Columns
    repeats: Floats | None

    def take(self, index: Ints) -> "Cases":
        return replace(
            self,
            rows=self.rows[index],
            values=self.values[index],
            labels=self.labels[index],
            patients=numbered(self.patients[index]),
            columns={name: column[index] for name, column in self.columns.items()},
            repeats=None if self.repeats is None else self.repeats[index],
        )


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


def numbered(names: ArrayLike) -> Ints:
    return np.unique(names, return_inverse=True)[1].astype(np.int64)


def row_hashes(rows: Iterable[Floats]) -> list[str]:
    """A short hash of each case's features, at a precision that survives a spreadsheet."""
    texts = (",".join(map("{:.4g}".format, row.tolist())) for row in rows)
    return [hashlib.sha256(text.encode()).hexdigest()[:12] for text in texts]
