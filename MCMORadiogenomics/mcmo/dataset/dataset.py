"""A feature table and its labels as the arrays that training uses. Row and column order change nothing."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from mcmo.base import Bools, Floats, InputError, Progress, listed
from mcmo.cohort import CASE_ID, DEFAULT_GENES, LABEL, PATIENT_ID, without_folders
from mcmo.dataset.join import Joined, join_files
from mcmo.dataset.leaks import check_features, join_copies
from mcmo.dataset.outcomes import JoinReport, gene_labels, join_note
from mcmo.dataset.provenance import check_settings_give
from mcmo.dataset.repeats import other_readings
from mcmo.dataset.selection import Selection, select_rows
from mcmo.dataset.table import read_every_row
from mcmo.dataset.variables import Clinical, clinical_variable, text_column
from mcmo.features import FEATURE_NAMES, FeatureSettings
from mcmo.labels import (
    Sequenced,
    Sources,
    default_genes,
    label_column,
    no_labels,
    read_label_files,
    require_genes,
    unique_names,
)
from mcmo.tables import Source, categories, column_key

Names = str | Iterable[str]


@dataclass(frozen=True)
class Dataset:
    """One row per tumour, sorted by case id. Rows of one patient share a patient id, and maybe a case id."""

    case_ids: tuple[str, ...]
    patient_ids: tuple[str, ...]
    feature_names: tuple[str, ...]
    values: Floats
    labels: dict[str, Floats]
    """By gene: 1, 0, or NaN where missing."""
    is_test: Bools
    columns: pd.DataFrame
    """Text, with "" where missing: the table's other columns, and those asked for under the name asked."""
    clinical: dict[str, Clinical]
    repeats: Floats | None
    """Cases by other readings by features, with NaN where a case lacks that reading."""
    repeat_names: tuple[str, ...]
    dice: Floats | None
    settings: FeatureSettings | None
    phase: str | None
    synthetic: bool
    flow: tuple[tuple[str, int], ...]
    """Why rows were left out, and how many. With the cases, these add up to `rows_read`."""
    rows_read: int
    join: dict[str, JoinReport]
    notes: tuple[str, ...]


@dataclass(frozen=True)
class Survey:
    """A dataset as far as it can be made, and the choices that its inputs offer."""

    dataset: Dataset
    problem: str | None
    """What the user must still choose or supply before training."""
    joined: Joined
    selection: Selection


def load_dataset(table: Source, genes: Names = (), **options: Any) -> Dataset:
    """The dataset of `survey_dataset`, with the same options, refused unless it is ready for training."""
    survey = survey_dataset(table, genes, **options)
    if survey.problem:
        raise InputError(survey.problem)
    return survey.dataset


def survey_dataset(
    table: Source,
    genes: Names = (),
    *,
    labels: Sources = (),
    sequenced: Sequenced = None,
    features: Names | None = None,
    settings: FeatureSettings | None = None,
    group: str | None = None,
    phase: str | None = None,
    clinical: Names = (),
    columns: Names = (),
    progress: Progress | None = None,
) -> Survey:
    """Join a table with its labels. A phase or labels still to be given are reported and not refused.

    With no `genes`, those of VHL, PBRM1 and BAP1 that have labels are used, or else a ``label`` column.
    `group`, `clinical` and `columns` name columns of the table or a label sheet, which are never features.
    """
    genes, clinical = unique_names(genes), unique_names(clinical)
    asked = list(dict.fromkeys([*unique_names(group), *clinical, *unique_names(columns)]))
    possible = unique_names([*genes, *DEFAULT_GENES, LABEL])
    picked = [features] if isinstance(features, str) else list(() if features is None else features)
    whole = read_every_row(table, picked, settings, [*possible, *asked], progress)
    files, file_notes = read_label_files(labels, genes or possible, sequenced, asked, progress)
    joined = join_files(whole, files)
    whole, selection = joined.table, select_rows(joined.table, joined.patients, phase)
    if whole.settings:
        check_settings_give(whole.source, whole.feature_names, whole.settings)

    sources = [whole.source, *(file.name for file in files if not file.only_fills)]
    genes = genes or default_genes(joined.names)
    require_genes(genes, joined.names, sources)
    if unused := _unused_variant_lists(joined, genes):
        require_genes(genes, (), unused)
    _keep_labels_out(genes, clinical, whole.feature_names)
    outcomes = {gene: gene_labels(joined, selection, gene) for gene in genes}

    rows = selection.rows
    order = sorted(range(len(whole.feature_names)), key=lambda at: _place(whole.feature_names[at]))
    names, values = tuple(whole.feature_names[at] for at in order), whole.values[np.ix_(rows, order)]
    case_ids, patients = (tuple(ids[row] for row in rows) for ids in (whole.case_ids, joined.patients))
    repeats, repeat_names, dice = other_readings(whole, joined.patients, selection, order)

    patients, copy_notes = join_copies(case_ids, patients, values, selection.is_test)
    notes = [*whole.notes, *file_notes, *selection.notes, *copy_notes]
    for gene, (known, report, gene_notes) in outcomes.items():
        notes += [*gene_notes, *check_features(gene, known, names, values)]
        if report.missing or report.unmatched_labels:
            notes.append(join_note(gene, report))
    reports = {gene: report for gene, (_, report, _) in outcomes.items()}
    dataset = Dataset(
        case_ids=case_ids,
        patient_ids=patients,
        feature_names=names,
        values=values,
        labels={gene: known for gene, (known, _, _) in outcomes.items()},
        is_test=selection.is_test,
        columns=_text_columns(joined, rows, asked),
        clinical={name: clinical_variable(joined, selection, name) for name in clinical},
        repeats=repeats,
        repeat_names=repeat_names,
        dice=dice,
        settings=whole.settings,
        phase=selection.phase,
        synthetic=whole.synthetic,
        flow=selection.flow,
        rows_read=len(whole.case_ids),
        join=reports,
        notes=tuple(dict.fromkeys(without_folders(note, sources) for note in notes)),
    )
    return Survey(dataset, selection.phase_problem or _label_problem(reports, sources), joined, selection)


def _text_columns(joined: Joined, rows: list[int], asked: Sequence[str]) -> pd.DataFrame:
    table = joined.table
    own = [name for name in sorted(table.columns) if name not in (CASE_ID, PATIENT_ID)]
    texts = {name: categories(table.text(name)) for name in own}
    texts |= {name: text_column(joined, name) for name in asked}
    kept = {name: [cells[row] for row in rows] for name, cells in texts.items()}
    return pd.DataFrame(kept, index=range(len(rows)), dtype=object)


def _place(name: str) -> tuple[int, str, str]:
    """Our own features keep their usual order, and others are sorted by name."""
    return (
        FEATURE_NAMES.index(name) if name in FEATURE_NAMES else len(FEATURE_NAMES),
        column_key(name),
        name,
    )


def _unused_variant_lists(joined: Joined, genes: Sequence[str]) -> list[str]:
    """A sheet may be there for its clinical columns, but a MAF that gives no label is a mistake."""
    if any(map(joined.sources, genes)):
        return []
    return [match.file.name for match in joined.matches if match.file.from_variants]


def _keep_labels_out(genes: Sequence[str], clinical: Sequence[str], features: Sequence[str]) -> None:
    for gene in genes:
        if column := label_column(gene, clinical) or label_column(gene, features):
            raise InputError(
                f"{column} is the label to predict, so it cannot also be a feature or a variable."
            )


def _label_problem(reports: dict[str, JoinReport], sources: Sequence[str]) -> str | None:
    if not reports:
        return no_labels(sources)
    for report in reports.values():
        if not report.matched:
            return (
                f"No case of {sources[0]} is in {listed(report.sources)}. The table has ids such as "
                f"{listed(report.unmatched_cases, 3)}; the labels have "
                f"{listed(report.unmatched_labels, 3) or 'none'}. Spell the ids alike in both."
            )
    return None
