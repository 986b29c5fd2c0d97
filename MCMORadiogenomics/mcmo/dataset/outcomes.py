"""An outcome's label for each row that trains, and an account of how the labels matched."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from mcmo.base import Bools, Floats, InputError, counted, listed
from mcmo.cohort import (
    CASE_ID,
    DEFAULT_GENES,
    LABEL,
    Role,
    label_column,
    near_misses,
    read_label,
    role_by_name,
)
from mcmo.dataset.classes import Classes
from mcmo.dataset.join import Joined, Match
from mcmo.dataset.roles import GENOTYPE_WORDS
from mcmo.dataset.selection import Selection
from mcmo.dataset.table import cells_of
from mcmo.dataset.two_classes import absent_values, sort_values
from mcmo.dataset.variables import categories_of
from mcmo.labels import agreed_labels, read_label_column
from mcmo.tables import find_columns, fold, loose_name

_GENE_SYMBOL = re.compile(r"[A-Z]{2,}[A-Z\d]*\d[A-Z\d]*")


@dataclass(frozen=True)
class JoinReport:
    """`mutant`, `wild_type` and `missing` add up to the cases. The first two are any outcome's classes."""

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
    classes: Classes
    report: JoinReport
    notes: list[str]
    uncovered: tuple[str, ...] = ()
    """The cases that neither a label file has nor the table labels."""


def gene_outcome(joined: Joined, selection: Selection, gene: str) -> Outcome:
    """A yes-or-no label. Label files override the table's column for the patients whom they label."""
    table, rows, sources = joined.table, selection.rows, joined.sources(gene)
    column = label_column(gene, list(table.columns))
    from_files = _by_tumour(joined, selection, gene, _file_labels(gene, sources, rows))
    # An excluded row may hold anything, such as "not clear cell".
    own_cells = cells_of(table.columns, column or "").where((rows["unusable"] == "") & from_files.isna(), "")
    own = _by_tumour(joined, selection, gene, read_label_column(table.source, own_cells))
    labels = from_files.fillna(own)[selection.used].to_numpy(copy=True)

    report = _report(joined, selection, sources, labels, from_files[selection.used].notna().to_numpy())
    notes = _near_miss_notes(report)
    if sources and column:
        notes.insert(0, _override_note(table.columns[column][selection.used], from_files[selection.used]))
    elif joined.matches and not sources:
        notes.append(f"No label file names {gene}, so its labels come from {table.source}.")
    unlabelled = set(selection.cases.loc[np.isnan(labels), CASE_ID])
    uncovered = tuple(case for case in report.unmatched_cases if case in unlabelled)
    classes = Classes() if _is_gene(joined, gene) else Classes("positive", "negative", is_gene=False)
    return Outcome(labels, classes, report, notes, uncovered)


def column_outcome(joined: Joined, selection: Selection, name: str, positive_values: str) -> Outcome:
    column = joined.find(name)
    cells = categories_of(joined, column).where(selection.rows["unusable"] == "", "")
    sources = [match for match in joined.matches if find_columns([column], match.file.table)]
    if sources and cells.eq("").all():  # the report says which ids did not join
        none = np.full(len(selection.used), np.nan)
        report = _report(joined, selection, sources, none, ~np.isnan(none))
        if not report.matched:
            return Outcome(none, Classes("positive", "negative", is_gene=False, column=column), report, [])
    classes, label_of = sort_values(column, positive_values, cells)
    by_row = cells.map(label_of).to_numpy(dtype=float)
    labels = _by_tumour(joined, selection, column, by_row)[selection.used].to_numpy(copy=True)
    report = _report(joined, selection, sources, labels, ~np.isnan(labels))

    groups = {
        "positive": [value for value, label in label_of.items() if label == 1],
        "negative": list(classes.negative_values),
        "unknown": sorted(set(cells) - {"", *label_of}),
    }
    sorting = "; ".join(f"{kind}: {listed(values, 12)}" for kind, values in groups.items() if values)
    notes = [f"The values of {column} are taken as {sorting}.", *_near_miss_notes(report)]
    absent = absent_values(classes, label_of)
    if absent:
        notes.append(f"No case has {column} {listed(absent)}. Check the spelling.")
    return Outcome(labels, classes, report, notes)


def join_note(name: str, report: JoinReport, classes: Classes) -> str:
    """The report in a sentence, with the first unmatched ids of both sides."""
    positive, negative = ("mutant", "wild type") if classes.is_gene else ("positive", "negative")
    note = (
        f"{name}: {report.mutant} {positive}, {report.wild_type} {negative}, {report.missing} with no label."
    )
    if report.unmatched_cases:
        note += f" Not in the label files: {listed(report.unmatched_cases, 5)}."
    if report.unmatched_labels:
        note += f" Not in the table: {listed(report.unmatched_labels, 5)}."
    return note


def _report(
    joined: Joined, selection: Selection, sources: list[Match], labels: Floats, has_their_label: Bools
) -> JoinReport:
    is_matched = has_their_label | (not sources)
    for match in sources:
        is_matched |= (match.keys[selection.used] != "").to_numpy()
    return JoinReport(
        sources=tuple(match.file.name for match in sources) or (joined.table.source,),
        matched=int(is_matched.sum()),
        mutant=int((labels == 1).sum()),
        wild_type=int((labels == 0).sum()),
        missing=int(np.isnan(labels).sum()),
        unmatched_cases=tuple(selection.cases.loc[~is_matched, CASE_ID]),
        unmatched_labels=tuple(sorted(set().union(*(match.unmatched for match in sources)))),
    )


def _is_gene(joined: Joined, name: str) -> bool:
    """Whether the label comes from a list of variants, or is named or worded as a gene's is."""
    if name.upper() in DEFAULT_GENES or any(match.file.from_variants for match in joined.sources(name)):
        return True
    column = label_column(name, list(joined.columns)) or name
    is_worded_so = not GENOTYPE_WORDS.isdisjoint(map(fold, set(cells_of(joined.columns, column))))
    role = role_by_name(column)
    is_named_so = role == Role.OUTCOME and loose_name(column) != LABEL
    return is_worded_so or is_named_so or (role == Role.UNKNOWN and bool(_GENE_SYMBOL.fullmatch(column)))


def _file_labels(gene: str, sources: list[Match], rows: pd.DataFrame) -> Floats:
    if not sources:
        return np.full(len(rows), np.nan)
    calls = []
    for match in sources:
        by_key = match.file.labels(gene, match.id_column, only=set(match.keys))
        calls.append((match.file, by_key.reindex(match.keys).set_axis(rows[CASE_ID])))
    return agreed_labels(gene, calls).to_numpy(dtype=float)


def _by_tumour(joined: Joined, selection: Selection, name: str, values: Floats) -> "pd.Series[float]":
    """A label on any phase or reading of a tumour holds for all of them."""
    rows = selection.rows
    shares = pd.Series(values, rows.index).groupby(rows["tumour"]).transform("mean")
    disputed = rows.loc[(shares > 0) & (shares < 1), CASE_ID]
    if len(disputed):
        first, second = ("mutant", "wild type") if _is_gene(joined, name) else ("positive", "negative")
        raise InputError(
            f"{disputed.min()} is {first} for {name} in one row of {joined.table.source} and {second} in "
            "another row of that tumour. Correct one of them."
        )
    return shares


def _override_note(cells: "pd.Series[str]", from_files: "pd.Series[float]") -> str:
    own = np.array([read_label(cell) for cell in cells], dtype=float)
    had, has = ~np.isnan(own), from_files.notna()
    return (
        f"The label files override the table's {cells.name} column where they give a label: "
        f"{counted(int((had & has & (own != from_files)).sum()), 'label')} changed, "
        f"{(has & ~had).sum()} gained and {(had & ~has).sum()} kept."
    )


def _near_miss_notes(report: JoinReport) -> list[str]:
    alike = near_misses(report.unmatched_cases, report.unmatched_labels)
    pairs = [f"{ours} and {theirs}" for ours, theirs in alike]
    note = (
        f"Ids join only when spelled alike, so these did not: {listed(pairs, 4)}. "
        "A spreadsheet drops leading zeros unless the column is formatted as text."
    )
    return [note] if pairs else []
