"""One gene's label for each row that trains, and an account of how the labels matched."""

import math
from dataclasses import dataclass

import numpy as np

from mcmo.base import Floats, InputError, counted, listed
from mcmo.cohort import near_misses
from mcmo.dataset.join import Joined
from mcmo.dataset.selection import Selection
from mcmo.labels import label_column, read_label, read_label_column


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


def gene_labels(joined: Joined, selection: Selection, gene: str) -> tuple[Floats, JoinReport, list[str]]:
    """Labels from the label files if any names the gene, or else from the table, with notes."""
    table, rows, sources = joined.table, selection.rows, joined.sources(gene)
    column = label_column(gene, list(table.columns))
    notes: list[str] = []
    if sources:
        values, found = joined.file_labels(gene)
        labels = _by_tumour(joined, selection, gene, values)
        matched = found[rows] | ~np.isnan(labels)
        if column:
            notes.append(_replacement_note(joined, selection, column, labels))
    else:
        labels = _by_tumour(joined, selection, gene, _own_labels(joined, str(column)))
        matched = np.ones(len(rows), dtype=bool)
        if joined.matches:
            notes.append(f"No label file names {gene}, so its labels come from {table.source}.")
    report = JoinReport(
        sources=tuple(match.file.name for match in sources) or (table.source,),
        matched=int(matched.sum()),
        mutant=int((labels == 1).sum()),
        wild_type=int((labels == 0).sum()),
        missing=int(np.isnan(labels).sum()),
        unmatched_cases=tuple(table.case_ids[row] for row in np.array(rows)[~matched]),
        unmatched_labels=tuple(sorted({name for match in sources for name in match.unmatched})),
    )
    if alike := near_misses(report.unmatched_cases, report.unmatched_labels):
        notes.append(
            "Ids join only when spelled alike, so these did not: "
            f"{listed([f'{ours} and {theirs}' for ours, theirs in alike], 4)}. "
            "A spreadsheet drops leading zeros unless the column is formatted as text."
        )
    return labels, report, notes


def join_note(gene: str, report: JoinReport) -> str:
    """The report in a sentence, with the first unmatched ids of both sides."""
    note = f"{gene}: {report.mutant} mutant, {report.wild_type} wild type, {report.missing} with no label."
    if report.unmatched_cases:
        note += f" Not in the label files: {listed(report.unmatched_cases, 5)}."
    if report.unmatched_labels:
        note += f" Not in the table: {listed(report.unmatched_labels, 5)}."
    return note


def _own_labels(joined: Joined, column: str) -> Floats:
    """An excluded row may hold anything, such as "not clear cell"."""
    table = joined.table
    usable = [not reason for reason in table.left_out]
    return read_label_column(table.source, table.columns[column].where(usable, ""))


def _by_tumour(joined: Joined, selection: Selection, gene: str, values: Floats) -> Floats:
    """A label on any phase or reading of a tumour holds for all of them."""
    known: dict[tuple[str, str], float] = {}
    for tumour, value in zip(selection.tumours, values.tolist(), strict=True):
        if not math.isnan(value) and known.setdefault(tumour, value) != value:
            raise InputError(
                f"{tumour[1] or tumour[0]} is mutant for {gene} in one row of {joined.table.source} and wild "
                "type in another. Correct one of them."
            )
    return np.array([known.get(selection.tumours[row], math.nan) for row in selection.rows])


def _replacement_note(joined: Joined, selection: Selection, column: str, labels: Floats) -> str:
    cells = joined.table.text(column)
    old = np.array([read_label(cells[row]) for row in selection.rows], dtype=float)
    had, has = ~np.isnan(old), ~np.isnan(labels)
    return (
        f"The label files replace the table's {column} column: "
        f"{counted(int((had & has & (old != labels)).sum()), 'label')} changed, "
        f"{(has & ~had).sum()} gained and {(had & ~has).sum()} lost."
    )
