"""The chosen rows of a joined table, gathered into a dataset."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from mcmo.base import Floats, listed
from mcmo.cohort import CASE_ID, PATIENT_ID, PHASE, Role, label_column, role_by_name, without_folders
from mcmo.dataset.dataset import Dataset
from mcmo.dataset.join import Joined
from mcmo.dataset.leaks import telltale_features
from mcmo.dataset.links import fold_notes, link_copies, link_folds
from mcmo.dataset.outcomes import Outcome, join_note
from mcmo.dataset.repeats import Readings, other_readings
from mcmo.dataset.roles import column_roles, tumour_size
from mcmo.dataset.selection import Selection
from mcmo.dataset.split import held_out
from mcmo.dataset.table import FeatureTable
from mcmo.dataset.variables import categories_of, clinical_variable, tumour_values
from mcmo.features import FEATURE_NAMES, combine_phases
from mcmo.tables import name_words


def assemble(
    joined: Joined,
    selection: Selection,
    outcomes: dict[str, Outcome],
    *,
    named: dict[str, tuple[str, ...]],
    declared: Sequence[str],
    clinical: Sequence[str],
    phased_features: Sequence[str] | None,
) -> Dataset:
    """`named` holds the columns that the user asked for. Those `declared` are known not to link rows."""
    table, cases = joined.table, selection.cases
    names, values, readings = _features(table, selection, phased_features)
    columns = _columns(joined, selection, [name for names in named.values() for name in names])
    is_test, split_notes = held_out(joined, selection)
    patients, copy_notes = link_copies(cases, values, is_test)
    folds = link_folds(patients, values, columns.drop(columns=list(declared)), is_test)
    size_name, size = tumour_size(names, values, columns)

    notes = [*joined.notes, *split_notes, *selection.notes, *copy_notes]
    notes += fold_notes(folds, patients)
    telltale, sources = {}, []
    for name, outcome in outcomes.items():
        telltale[name] = telltale_features(name, outcome.labels, names, values)
        sources.append(label_column(outcome.classes.column or name, list(columns)) or "")
        notes += _outcome_notes(name, outcome, telltale[name])
    return Dataset(
        case_ids=tuple(cases[CASE_ID]),
        patient_ids=patients,
        fold_groups=folds.groups,
        chance_links=folds.chance_links,
        feature_names=names,
        values=values,
        labels={name: outcome.labels for name, outcome in outcomes.items()},
        classes={name: outcome.classes for name, outcome in outcomes.items()},
        telltale_features=telltale,
        is_test=is_test,
        tied_to_training=folds.tied_to_training,
        columns=columns,
        roles=column_roles(columns, sources, clinical),
        size_name=size_name,
        size=size,
        named=named,
        clinical={name: clinical_variable(joined, selection, name) for name in clinical},
        repeats=readings.values,
        repeat_names=readings.names,
        dice=readings.dice,
        settings=table.settings,
        phase=selection.phase,
        phases=selection.phases_used,
        synthetic=table.synthetic,
        left_out=selection.left_out,
        rows_read=len(table.columns),
        join={name: outcome.report for name, outcome in outcomes.items()},
        notes=tuple(dict.fromkeys(without_folders(note, joined.file_names) for note in notes)),
    )


def _features(
    table: FeatureTable, selection: Selection, wanted: Sequence[str] | None
) -> tuple[tuple[str, ...], Floats, Readings]:
    """The features' names and values, and their other readings. Several phases lie side by side."""
    plain = sorted(table.feature_names, key=_feature_order)
    phases = list(selection.scans)
    rows = pd.Index(selection.scans.to_numpy().T.ravel())
    values = table.values_at(rows, plain)
    readings = other_readings(table, selection.rows, rows, plain)
    if len(phases) == 1:
        return tuple(plain), values, readings

    def side_by_side(stacked: Floats) -> tuple[Floats, tuple[str, ...]]:
        return combine_phases(dict(zip(phases, np.split(stacked, len(phases)), strict=True)), plain, wanted)

    values, names = side_by_side(values)
    if readings.values is not None:
        dice = None if readings.dice is None else np.fmin.reduce(np.split(readings.dice, len(phases)))
        readings = Readings(side_by_side(readings.values)[0], readings.names, dice)
    return names, values, readings


def _feature_order(name: str) -> tuple[int, str, str]:
    """Our own features keep their usual order, and others are sorted by name."""
    place = FEATURE_NAMES.index(name) if name in FEATURE_NAMES else len(FEATURE_NAMES)
    return place, "_".join(name_words(name)), name


def _columns(joined: Joined, selection: Selection, asked: Sequence[str]) -> pd.DataFrame:
    column_of = {name: joined.find(name) for name in asked}
    unasked = set(joined.columns) - {CASE_ID, PATIENT_ID, *column_of.values()}
    column_of |= {name: name for name in sorted(unasked)}
    columns = {}
    for name, column in column_of.items():
        if role_by_name(column) in (Role.PATIENT, Role.OUTCOME):
            columns[name] = list(tumour_values(joined, selection, column))
            continue
        cells = categories_of(joined, column)
        columns[name] = list(cells[selection.used])
        for phase, rows in selection.scans.iloc[:, 1:].items():  # each scan has its own kernel
            if column != PHASE and list(cells[rows]) != columns[name]:
                columns[f"{name} ({phase})"] = list(cells[rows])
    return pd.DataFrame(columns, index=range(len(selection.used)), dtype=object)


def _outcome_notes(name: str, outcome: Outcome, telltale: Sequence[str]) -> list[str]:
    notes = list(outcome.notes)
    if telltale:
        notes.append(f"{listed(telltale)} alone nearly gives {name}. Check that it is an image feature.")
    if outcome.report.missing or outcome.report.unmatched_labels:
        notes.append(join_note(name, outcome.report, outcome.classes))
    return notes
