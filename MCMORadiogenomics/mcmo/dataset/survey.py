"""The steps from a feature table and its labels to a dataset. Row and column order change nothing."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from mcmo.base import InputError, Progress, listed
from mcmo.cohort import DEFAULT_GENES, LABEL, label_column
from mcmo.dataset.assembly import assemble
from mcmo.dataset.dataset import Dataset
from mcmo.dataset.join import Joined, is_path, join_files
from mcmo.dataset.layouts import open_feature_table
from mcmo.dataset.links import link_patients
from mcmo.dataset.names import Names, as_texts, split_names
from mcmo.dataset.outcomes import Outcome, column_outcome, gene_outcome
from mcmo.dataset.phases import plain_features
from mcmo.dataset.provenance import check_settings_give
from mcmo.dataset.reading import read_every_row
from mcmo.dataset.selection import Selection, select_rows
from mcmo.features import FeatureSettings
from mcmo.labels import (
    Sequenced,
    Sources,
    default_genes,
    no_labels,
    read_label_files,
    require_genes,
    sequenced_question,
    unique_names,
)
from mcmo.tables import Source


@dataclass(frozen=True)
class Survey:
    """A dataset as far as it can be made, and the choices that its inputs offer."""

    dataset: Dataset
    problem: str | None
    """What the user must still choose or supply before training."""
    needs_sequenced: bool
    """Whether a label file cannot say who was sequenced."""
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
    outcome: Names | Mapping[str, str] = (),
    labels: Sources = (),
    sequenced: Sequenced = None,
    features: Names | None = None,
    settings: FeatureSettings | None = None,
    group: str | None = None,
    phase: Names | None = None,
    clinical: Names = (),
    columns: Names = (),
    progress: Progress | None = None,
) -> Survey:
    """Join a table with its labels. A phase or labels still to be given are reported and not refused.

    Each `outcome` is a text such as ``grade=3,4``. It takes its column's name, or a mapping's key.
    With neither it nor `genes`, those of VHL, PBRM1 and BAP1 that have labels are used, or else ``label``.
    `group`, `clinical` and `columns` name columns of the table or a label sheet, which are never features.
    """
    definitions, genes = _definitions(outcome, as_texts(genes))
    clinical, features = as_texts(clinical), as_texts(features)
    declared = [*clinical, *as_texts(columns)]
    asked = [*as_texts(group), *declared]

    opened = open_feature_table(table, split_names([*genes, *asked, *features], ()), progress)
    in_use = [*split_names(asked, opened.header), *(column for column, _ in definitions.values())]
    named_genes = unique_names(split_names(genes, opened.header))
    possible = unique_names([*named_genes, *DEFAULT_GENES, LABEL])
    features = split_names(features, opened.header)
    to_read, their_phases = plain_features(features, opened.header)
    whole = read_every_row(opened, to_read, settings, [*possible, *in_use], progress)
    if whole.settings:
        check_settings_give(whole.source, whole.feature_names, whole.settings)
    patients = dict(zip(whole.case_ids, whole.patients, strict=True))
    files, file_notes = read_label_files(
        labels, named_genes or possible, sequenced, columns=in_use, patients=patients, progress=progress
    )
    joined = join_files(whole, files, file_notes)
    joined = link_patients(joined, list(map(joined.find, split_names(declared, joined.names))))
    selection = select_rows(joined, their_phases or as_texts(phase))

    outcomes = {gene: gene_outcome(joined, selection, gene) for gene in _genes(joined, genes, definitions)}
    for name, (column, values) in definitions.items():
        outcomes[name] = column_outcome(joined, selection, column, values)
    clinical = list(unique_names(split_names(clinical, joined.names)))
    _keep_labels_out(outcomes, [*clinical, *whole.feature_names])
    dataset = assemble(
        joined,
        selection,
        outcomes,
        named={text: tuple(split_names(text, joined.names)) for text in asked},
        declared=split_names(declared, joined.names),
        clinical=clinical,
        phased_features=features if their_phases else None,
    )
    question = _sequenced_question(joined, outcomes)
    problem = selection.phase_problem or _label_problem(joined, outcomes) or question
    return Survey(dataset, problem, bool(question), joined, selection)


def _definitions(
    outcome: Names | Mapping[str, str], genes: list[str]
) -> tuple[dict[str, tuple[str, str]], list[str]]:
    """By name, each outcome's column and positive values. One with no values joins the yes-or-no `genes`."""
    given = outcome.items() if isinstance(outcome, Mapping) else [("", text) for text in as_texts(outcome)]
    definitions: dict[str, tuple[str, str]] = {}
    yes_or_no = list(genes)
    for name, text in dict.fromkeys(given):
        column, has_values, values = map(str.strip, text.partition("="))
        if not has_values:
            yes_or_no.append(column)
        elif name or column not in (*definitions, *genes):
            definitions[name or column] = column, values
        else:
            definitions[f"{column}={values}"] = column, values
    return definitions, yes_or_no


def _genes(joined: Joined, asked: Names, definitions: Mapping[str, object]) -> tuple[str, ...]:
    genes = unique_names(split_names(asked, joined.names))
    if not genes and definitions:
        return ()
    genes = genes or default_genes(joined.names)
    require_genes(genes, joined.names, joined.file_names)
    # A sheet may be there for its clinical columns, but a MAF that gives no label is a mistake.
    variant_lists = [match.file.name for match in joined.matches if match.file.from_variants]
    if variant_lists and not any(map(joined.sources, genes)):
        require_genes(genes, (), variant_lists)
    return genes


def _keep_labels_out(outcomes: dict[str, Outcome], inputs: Sequence[str]) -> None:
    for name, outcome in outcomes.items():
        column = label_column(outcome.classes.column or name, inputs)
        if column:
            raise InputError(
                f"{column} is the label to predict, so it cannot also be a feature or a variable."
            )


def _label_problem(joined: Joined, outcomes: dict[str, Outcome]) -> str | None:
    if not outcomes:
        return no_labels(joined.file_names)
    for report in (outcome.report for outcome in outcomes.values()):
        if not report.matched:
            are_paths = any(map(is_path, report.unmatched_cases))
            advice = "Add a case_id column to the table." if are_paths else "Spell the ids alike in both."
            return (
                f"No case of {joined.table.source} is in {listed(report.sources)}. The table has ids such as "
                f"{listed(report.unmatched_cases, 3)}; the labels have "
                f"{listed(report.unmatched_labels, 3) or 'none'}. {advice}"
            )
    return None


def _sequenced_question(joined: Joined, outcomes: dict[str, Outcome]) -> str | None:
    files = [match.file for match in joined.matches]
    for gene, outcome in outcomes.items():
        question = sequenced_question(gene, files, outcome.uncovered)
        if question and outcome.classes.column is None:
            return question
    return None
