"""The steps from a feature table and its labels to a dataset. Row and column order change nothing."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from mcmo.base import InputError, Progress, listed
from mcmo.cohort import (
    CASE_ID,
    DEFAULT_GENES,
    LABEL,
    PATIENT_ID,
    PHASE,
    label_column,
    open_case_table,
    without_folders,
)
from mcmo.dataset.dataset import Dataset
from mcmo.dataset.join import Joined, join_files, table_patients
from mcmo.dataset.leaks import telltale_features
from mcmo.dataset.links import fold_groups, fold_notes, link_copies, link_patients
from mcmo.dataset.outcomes import JoinReport, gene_outcome, join_note
from mcmo.dataset.provenance import check_settings_give
from mcmo.dataset.repeats import other_readings
from mcmo.dataset.roles import column_roles, tumour_size
from mcmo.dataset.selection import Selection, select_rows
from mcmo.dataset.split import held_out
from mcmo.dataset.table import read_every_row
from mcmo.dataset.variables import Names, as_texts, categories_of, clinical_variable, split_names
from mcmo.features import FEATURE_NAMES, FeatureSettings
from mcmo.labels import (
    Sequenced,
    Sources,
    default_genes,
    no_labels,
    read_label_files,
    require_genes,
    unique_names,
)
from mcmo.tables import Source, name_words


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
    genes, clinical, features = as_texts(genes), as_texts(clinical), as_texts(features)
    asked = [*as_texts(group), *clinical, *as_texts(columns)]
    opened = open_case_table(table, split_names([*genes, *asked, *features], ()), progress)
    own_genes, own_asked, features = (split_names(texts, opened.header) for texts in (genes, asked, features))
    possible = unique_names([*own_genes, *DEFAULT_GENES, LABEL])
    whole = read_every_row(opened, features, settings, [*possible, *own_asked], progress)
    if whole.settings:
        check_settings_give(whole.source, whole.feature_names, whole.settings)
    files, file_notes = read_label_files(
        labels,
        unique_names(own_genes) or possible,
        sequenced,
        columns=own_asked,
        patients=dict(zip(whole.case_ids, table_patients(whole), strict=True)),
        progress=progress,
    )
    joined = join_files(whole, files)
    declared = split_names([*clinical, *as_texts(columns)], joined.names)
    joined, link_notes = link_patients(joined, set(map(joined.find, declared)) - {PATIENT_ID})
    selection = select_rows(joined, phase)
    is_test, split_notes = held_out(joined, selection)

    sources = [whole.source, *(file.name for file in files if not file.only_fills)]
    named = {text: tuple(split_names(text, joined.names)) for text in asked}
    clinical = unique_names(split_names(clinical, joined.names))
    outcomes = {gene: gene_outcome(joined, selection, gene) for gene in _genes(joined, genes, sources)}
    _keep_labels_out(list(outcomes), clinical, whole.feature_names)

    names = sorted(whole.feature_names, key=_feature_order)
    values = np.ascontiguousarray(whole.features.loc[selection.used, names])
    readings = other_readings(whole, selection.rows, selection.used, names)
    case_ids = tuple(selection.cases[CASE_ID])
    patients, copy_notes = link_copies(selection.cases, values, is_test)
    texts = _columns(joined, selection, split_names(asked, joined.names))
    groups, chance_links = fold_groups(patients, values, texts.drop(columns=declared))
    tied = is_test & np.isin(groups, groups[~is_test])
    telltale = {
        gene: telltale_features(gene, outcome.labels, names, values) for gene, outcome in outcomes.items()
    }
    label_columns = [label_column(gene, list(texts)) or "" for gene in outcomes]
    size_name, size = tumour_size(names, values, texts)

    notes = [*whole.notes, *file_notes, *link_notes, *split_notes, *selection.notes, *copy_notes]
    notes += fold_notes(chance_links, patients, tied)
    for gene, outcome in outcomes.items():
        notes += outcome.notes
        if telltale[gene]:
            notes.append(
                f"{listed(telltale[gene])} alone nearly gives {gene}. Check that it is an image feature."
            )
        if outcome.report.missing or outcome.report.unmatched_labels:
            notes.append(join_note(gene, outcome.report))
    dataset = Dataset(
        case_ids=case_ids,
        patient_ids=patients,
        feature_names=tuple(names),
        values=values,
        labels={gene: outcome.labels for gene, outcome in outcomes.items()},
        is_test=is_test,
        fold_groups=groups,
        chance_links=chance_links,
        tied_to_training=tied,
        telltale_features=telltale,
        columns=texts,
        roles=column_roles(texts, label_columns, clinical),
        size_name=size_name,
        size=size,
        phases=dict(
            selection.cases[selection.cases[PHASE] != ""].groupby(PHASE)[PATIENT_ID].nunique().items()
        ),
        left_out=selection.left_out,
        named=named,
        clinical={name: clinical_variable(joined, selection, name) for name in clinical},
        repeats=readings.values,
        repeat_names=readings.names,
        dice=readings.dice,
        settings=whole.settings,
        phase=selection.phase,
        synthetic=whole.synthetic,
        flow=selection.flow,
        rows_read=len(whole.columns),
        join={gene: outcome.report for gene, outcome in outcomes.items()},
        notes=tuple(dict.fromkeys(without_folders(note, sources) for note in notes)),
    )
    problem = selection.phase_problem or _label_problem(dataset.join, sources)
    return Survey(dataset, problem, joined, selection)


def _genes(joined: Joined, asked: Names, sources: Sequence[str]) -> tuple[str, ...]:
    genes = unique_names(split_names(asked, joined.names)) or default_genes(joined.names)
    require_genes(genes, joined.names, sources)
    # A sheet may be there for its clinical columns, but a MAF that gives no label is a mistake.
    variant_lists = [match.file.name for match in joined.matches if match.file.from_variants]
    if variant_lists and not any(map(joined.sources, genes)):
        require_genes(genes, (), variant_lists)
    return genes


def _columns(joined: Joined, selection: Selection, asked: Sequence[str]) -> pd.DataFrame:
    column_of = {name: joined.find(name) for name in asked}
    unasked = set(joined.columns) - {CASE_ID, PATIENT_ID, *column_of.values()}
    column_of |= {name: name for name in sorted(unasked)}
    cells = {name: categories_of(joined, column) for name, column in column_of.items()}
    return (
        pd.DataFrame(cells, index=joined.columns.index, dtype=object)
        .loc[selection.used]
        .reset_index(drop=True)
    )


def _feature_order(name: str) -> tuple[int, str, str]:
    """Our own features keep their usual order, and others are sorted by name."""
    place = FEATURE_NAMES.index(name) if name in FEATURE_NAMES else len(FEATURE_NAMES)
    return place, "_".join(name_words(name)), name


def _keep_labels_out(genes: Sequence[str], clinical: Sequence[str], features: Sequence[str]) -> None:
    for gene in genes:
        column = label_column(gene, clinical) or label_column(gene, features)
        if column:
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
