"""The one form to which every kind of label file is brought, and the labels that it gives."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

import pandas as pd

from mcmo.base import Floats, InputError, listed
from mcmo.cohort import join_key, label_column, read_label, sample_type
from mcmo.labels.calls import is_counted
from mcmo.tables import Notation, fold


@dataclass(frozen=True)
class LabelFile:
    name: str
    table: pd.DataFrame
    """Text, with "" for an empty cell, indexed by the row numbers that a refusal names."""
    id_columns: Sequence[str]
    """The columns that may say whose row it is, the likeliest first."""
    notation: Notation = field(default_factory=Notation)
    from_variants: bool = False
    only_fills: bool = False
    """Whether its labels apply only where no other file gives one."""
    is_cut_down: bool = False
    """Whether the patients that it lacks may be wild types, and nothing says who was sequenced."""
    is_sample_matrix: bool = False
    """Whether its wild types may be unsequenced, and nothing says who was."""

    def keys(self, id_column: str) -> "pd.Series[str]":
        return self.table[id_column].map(join_key)

    def labels(self, gene: str, id_column: str, only: Collection[str] | None = None) -> "pd.Series[float]":
        """A gene's labels by `join_key`, NaN where missing. With `only`, other ids' rows may hold anything.

        Rows that disagree are refused, unless they are of different tumour samples: a mutation in any counts.
        """
        column = label_column(gene, list(self.table))
        if column is None:
            return pd.Series(dtype=float)
        samples = self.table[id_column].map(sample_type).astype(float)
        rows = pd.DataFrame({"key": self.keys(id_column), "sample": samples})
        is_used = (rows["key"] != "") & (only is None or rows["key"].isin(only))
        cells = self.table[column]
        # Any row's plus says what a dash means.
        rows["label"] = read_label_column(self.name, cells.where(is_used | (cells == "+"), ""))
        if not self.from_variants:
            self._refuse_conflicts(gene, rows[is_used])
        return rows[is_used].groupby("key")["label"].max()

    def _refuse_conflicts(self, gene: str, rows: pd.DataFrame) -> None:
        if rows["key"].is_unique:
            return
        claims = rows.drop_duplicates().reset_index(names="row")
        pairs = claims[claims["label"] == 1].merge(claims[claims["label"] == 0], on="key")
        of_two_samples = (pairs["sample_x"] - pairs["sample_y"]).abs() > 0
        if not of_two_samples.all():
            clash = pairs[~of_two_samples].iloc[0]
            raise InputError(
                f"{self.name}: {clash['key']} is mutant for {gene} in row {clash['row_x']} but wild type "
                f"in row {clash['row_y']}. Correct or delete one of them."
            )


def read_label_column(source: str, cells: "pd.Series[str]") -> Floats:
    """A column's labels. The cells are indexed by row number, which a refusal names."""
    meanings = {text: _meaning(text) for text in cells.unique()}
    if "+" in meanings:
        meanings["-"] = 0.0  # alone, a dash may as well mean "not tested"
    stated = {text for text in meanings if meanings[text] in (0, 1)}
    boxes = {text for text in stated if fold(text) in ("checked", "unchecked")}
    if boxes != stated:  # beside other words these are not REDCap's, and may as well mean "tested"
        meanings |= dict.fromkeys(boxes)
    strays = cells[cells.isin([text for text in meanings if meanings[text] is None])]
    if not strays.empty:
        raise InputError(
            f"{source}, row {strays.index[0]}, column {cells.name}: {listed([repr(strays.iloc[0])])} is "
            "not a label. Write 1 for mutant and 0 for wild type, and leave the cell empty if it is unknown."
        )
    return cells.map(meanings).to_numpy(dtype=float)


def _meaning(text: str) -> float | None:
    """A cell may also hold a variant's class, as an oncoplot's table does."""
    label = read_label(text)
    return is_counted(text) if label is None else label


def agreed_labels(gene: str, calls: Sequence[tuple[LabelFile, "pd.Series[float]"]]) -> "pd.Series[float]":
    """The one label that the files give each case, or NaN. All labels have the same index, of case ids."""
    cases = calls[0][1].index
    by_file = pd.DataFrame({at: labels.to_numpy(dtype=float) for at, (_, labels) in enumerate(calls)})
    stated = by_file.loc[:, [not file.only_fills for file, _ in calls]]
    clashes = stated[stated.max(axis=1) > stated.min(axis=1)]
    if not clashes.empty:
        clash = clashes.iloc[0]
        mutant_in, wild_type_in = calls[int(clash.idxmax())][0], calls[int(clash.idxmin())][0]
        raise InputError(
            f"{cases[clashes.index[0]]} is mutant for {gene} in {mutant_in.name} but wild type in "
            f"{wild_type_in.name}. Correct one of them, or give only one of these files."
        )
    return by_file.max(axis=1).set_axis(cases)
