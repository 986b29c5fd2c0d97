"""A feature table's measured tumours, as prediction takes them."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from mcmo.base import InputError, Progress, counted, listed
from mcmo.cohort import (
    CASE_ID,
    EXCLUDE_REASON,
    PATIENT_ID,
    PHASE,
    READER,
    primary_rows,
)
from mcmo.dataset.layouts import open_feature_table
from mcmo.dataset.phases import pair_phases, plain_features
from mcmo.dataset.reading import read_every_row
from mcmo.dataset.table import CHANGED_CONTOUR, FeatureTable, cells_of
from mcmo.features import FeatureSettings, combine_phases
from mcmo.tables import (
    Source,
    read_category,
)


def read_feature_table(
    table: Source,
    *,
    features: Sequence[str] | None = None,
    settings: FeatureSettings | None = None,
    not_features: Collection[str] = (),
    progress: Progress | None = None,
) -> FeatureTable:
    """The measured tumours of a file or DataFrame: no row that is excluded, empty or a changed contour.

    With `features`, the values come in that order. `settings` that differ from the table's are refused.
    Features of several phases give one row for each tumour, from its primary readings.
    """
    opened = open_feature_table(table, [*not_features, *(features or ())], progress)
    to_read, phases = plain_features(features or (), opened.header)
    whole = read_every_row(opened, to_read, settings, not_features, progress)
    reasons = whole.why_left_out(cells_of(whole.columns, EXCLUDE_REASON))
    kept = reasons == ""
    if not kept.any():
        raise InputError(f"Every row of {whole.source} is excluded or has no feature values.")
    skipped = list(whole.columns.loc[~kept & (reasons != CHANGED_CONTOUR), CASE_ID])
    notes = whole.notes
    if skipped:
        notes += (f"Left out {counted(len(skipped), 'row')}, excluded or empty: {listed(skipped)}.",)
    measured = replace(whole, features=whole.features[kept], columns=whole.columns[kept], notes=notes)
    return _side_by_side(measured, phases, features) if phases else measured


def _side_by_side(table: FeatureTable, phases: list[str], features: Sequence[str] | None) -> FeatureTable:
    rows = pd.DataFrame({"case": table.case_ids, "patient": list(table.patients), "phase": table.text(PHASE)})
    primaries = primary_rows(table.case_ids, list(table.patients), table.text(PHASE), table.text(READER))
    rows = rows[[primary == row for row, primary in enumerate(primaries)]]
    pairs = pair_phases(list(rows["case"]), list(rows["patient"]), list(rows["phase"]), phases)
    if not pairs:
        raise InputError(
            f"No tumour in {table.source} has the phases {listed(phases)}, which the model needs. Give a row "
            f"for each, with a {PHASE} column and the same {PATIENT_ID}."
        )
    scans = dict(zip(phases, rows.index.to_numpy()[np.transpose(pairs)], strict=True))
    by_phase = {phase: table.values[positions] for phase, positions in scans.items()}
    values, names = combine_phases(by_phase, table.feature_names, features)
    first, *others = (table.columns.iloc[positions] for positions in scans.values())
    for other in others:
        first = first.mask(first == "", other.to_numpy())
    unused = rows.drop(index=np.concatenate(list(scans.values())))
    is_wanted = [read_category(phase, phases) in phases for phase in unused["phase"]]
    has_no_pair = ~unused["patient"].isin(table.patients[first.index])
    lacking = sorted(set(unused.loc[has_no_pair | np.array(is_wanted, dtype=bool), "case"]))
    notes = table.notes
    if lacking:
        notes += (f"Left out, as they lack one of the phases {listed(phases)}: {listed(lacking)}.",)
    combined = pd.DataFrame(values, index=first.index, columns=list(names))
    return replace(table, features=combined, columns=first.assign(**{PHASE: ",".join(phases)}), notes=notes)
