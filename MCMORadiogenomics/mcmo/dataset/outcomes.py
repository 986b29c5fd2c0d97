"""One gene's label for each row that trains, and an account of how the labels matched."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from mcmo.base import Floats, InputError, counted, listed
from mcmo.cohort import CASE_ID, label_column, near_misses, read_label
from mcmo.dataset.join import Joined, Match
from mcmo.dataset.selection import Selection
from mcmo.labels import agreed_labels, read_label_column


@dataclass(frozen=True)
class JoinReport:
    """`mutant`, `wild_type` and `missing` add up to the rows that train or test."""

    sources: tuple[str, ...]
    matched: int
    """Rows whose id the labels' source has, even if its label there is missing."""
    mutant: int
    wild_type: int
    missing: int
    unmatched_cases: tuple[str, ...]
    """The table's cases that no label file has."""
    unmatched_labels: tuple[str, ...]
    """The label files' ids that the table lacks."""


@dataclass(frozen=True)
class Outcome:
    labels: Floats
    report: JoinReport
    notes: list[str]


def gene_outcome(joined: Joined, selection: Selection, gene: str) -> Outcome:
    """Labels from the label files if any names the gene, or else from the table."""
    table, rows, sources = joined.table, selection.rows, joined.sources(gene)
    column = label_column(gene, list(table.columns))
    notes = []
    if sources:
        labels = _by_tumour(joined, selection, gene, _file_labels(gene, sources, rows))
        is_covered = pd.concat([match.keys != "" for match in sources], axis=1).any(axis=1)
        is_matched = is_covered[selection.used].to_numpy() | ~np.isnan(labels)
        if column:
            notes.append(_replacement_note(table.columns.loc[selection.used, column], labels))
    else:
        # An excluded row may hold anything, such as "not clear cell".
        own = read_label_column(table.source, table.columns[column].where(rows["unusable"] == "", ""))
        labels = _by_tumour(joined, selection, gene, own)
        is_matched = np.ones(len(labels), dtype=bool)
        if joined.matches:
            notes.append(f"No label file names {gene}, so its labels come from {table.source}.")
    report = JoinReport(
        sources=tuple(match.file.name for match in sources) or (table.source,),
        matched=int(is_matched.sum()),
        mutant=int((labels == 1).sum()),
        wild_type=int((labels == 0).sum()),
        missing=int(np.isnan(labels).sum()),
        unmatched_cases=tuple(selection.cases.loc[~is_matched, CASE_ID]),
        unmatched_labels=tuple(sorted(set().union(*(match.unmatched for match in sources)))),
    )
    return Outcome(labels, report, notes + _near_miss_notes(report))


def join_note(gene: str, report: JoinReport) -> str:
    """The report in a sentence, with the first unmatched ids of both sides."""
    note = f"{gene}: {report.mutant} mutant, {report.wild_type} wild type, {report.missing} with no label."
    if report.unmatched_cases:
        note += f" Not in the label files: {listed(report.unmatched_cases, 5)}."
    if report.unmatched_labels:
        note += f" Not in the table: {listed(report.unmatched_labels, 5)}."
    return note


def _file_labels(gene: str, sources: list[Match], rows: pd.DataFrame) -> Floats:
    calls = []
    for match in sources:
        by_key = match.file.labels(gene, match.id_column, only=set(match.keys))
        calls.append((match.file, by_key.reindex(match.keys).set_axis(rows[CASE_ID])))
    return agreed_labels(gene, calls).to_numpy(dtype=float)


def _by_tumour(joined: Joined, selection: Selection, gene: str, values: Floats) -> Floats:
    """A label on any phase or reading of a tumour holds for all of them."""
    rows = selection.rows
    shares = pd.Series(values, rows.index).groupby(rows["tumour"]).transform("mean")
    disputed = rows.loc[(shares > 0) & (shares < 1), CASE_ID]
    if len(disputed):
        raise InputError(
            f"{disputed.min()} is mutant for {gene} in one row of {joined.table.source} and wild type in "
            "another row of that tumour. Correct one of them."
        )
    return shares[selection.used].to_numpy(copy=True)


def _replacement_note(cells: "pd.Series[str]", labels: Floats) -> str:
    old = np.array([read_label(cell) for cell in cells], dtype=float)
    had, has = ~np.isnan(old), ~np.isnan(labels)
    return (
        f"The label files replace the table's {cells.name} column: "
        f"{counted(int((had & has & (old != labels)).sum()), 'label')} changed, "
        f"{(has & ~had).sum()} gained and {(had & ~has).sum()} lost."
    )


def _near_miss_notes(report: JoinReport) -> list[str]:
    alike = near_misses(report.unmatched_cases, report.unmatched_labels)
    pairs = [f"{ours} and {theirs}" for ours, theirs in alike]
    note = (
        f"Ids join only when spelled alike, so these did not: {listed(pairs, 4)}. "
        "A spreadsheet drops leading zeros unless the column is formatted as text."
    )
    return [note] if pairs else []
