"""A feature table: which case each row is, its features as numbers, and its other columns as text."""

import sys
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress

import numpy as np
import pandas as pd

from mcmo.base import Bools, Floats, InputError, Progress, counted, listed
from mcmo.cohort import (
    CASE_ID,
    EXCLUDE_REASON,
    MAX_OFFERED_COLUMNS,
    READER,
    SETTINGS,
    SYNTHETIC,
    candidate_features,
    carried_columns,
    feature_spelling,
    id_candidates,
    id_columns,
    is_stability,
    is_summary,
    looks_measured,
    numeric_columns_left_out,
    picked_features,
    read_id,
)
from mcmo.dataset.provenance import check_pyradiomics_settings, pyradiomics_columns, table_settings
from mcmo.features import FeatureSettings
from mcmo.tables import (
    NumberReader,
    Sheet,
    Source,
    as_text,
    clean,
    decimal_mark,
    is_set,
    open_sheet,
    text_frame,
)

CHANGED_CONTOUR = "changed contour"


@dataclass(frozen=True)
class FeatureTable:
    """Rows in the file's order. `columns` is indexed by row number, and holds "" for an empty cell."""

    source: str
    case_ids: tuple[str, ...]
    feature_names: tuple[str, ...]
    values: Floats
    columns: pd.DataFrame
    settings: FeatureSettings | None
    synthetic: bool
    notes: tuple[str, ...]

    def text(self, name: str) -> list[str]:
        """A column's cells, all empty if the table lacks it."""
        return list(self.columns[name]) if name in self.columns else [""] * len(self.case_ids)

    @cached_property
    def left_out(self) -> list[str]:
        """For each row, why it is not a measured tumour, or ""."""
        rows = zip(self.text(EXCLUDE_REASON), _measured(self.values), self.text(READER), strict=True)
        return [_why_left_out(*row) for row in rows]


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
    """
    whole = read_every_row(table, features, settings, not_features, progress)
    keep = [not reason for reason in whole.left_out]
    if not any(keep):
        raise InputError(f"Every row of {whole.source} is excluded or has no feature values.")
    notes = whole.notes
    if skipped := [
        case
        for case, why in zip(whole.case_ids, whole.left_out, strict=True)
        if why not in ("", CHANGED_CONTOUR)
    ]:
        notes += (f"Left out {counted(len(skipped), 'row')}, excluded or empty: {listed(skipped)}.",)
    case_ids = tuple(compress(whole.case_ids, keep))
    return replace(
        whole, case_ids=case_ids, values=whole.values[keep], columns=whole.columns[keep], notes=notes
    )


def read_every_row(
    table: Source,
    features: Sequence[str] | None,
    settings: FeatureSettings | None,
    not_features: Collection[str],
    progress: Progress | None,
) -> FeatureTable:
    with open_sheet(table, [*not_features, *(features or ())]) as sheet:
        if features:
            picked, certain = picked_features(sheet.name, sheet.header, features, not_features), True
        else:
            candidates, certain = candidate_features(sheet.header, not_features)
            picked = {feature_spelling(name): name for name in candidates}
            if len(picked) < len(candidates):
                sheet.positions(candidates)
                raise InputError(f"{sheet.name} has one feature under two spellings. Keep one column.")
        taken = set(picked.values())
        carried = carried_columns([name for name in sheet.header if name not in taken], not_features)
        reader, columns, notes = _read_rows(
            sheet, list(picked.values()), carried + pyradiomics_columns(sheet.header), progress
        )

    used = list(range(len(picked)))
    if not certain:
        used, columns = _set_aside_unmeasured(reader, columns)
    if not used:
        raise InputError(
            f"{sheet.name} has no feature columns. Give a table that mcmo extract or pyradiomics wrote, "
            "or name its features with --feature."
        )
    reader.check(used)
    values = reader.values if len(used) == len(picked) else reader.values[:, used]
    names = tuple(np.array(list(picked), dtype=object)[used])
    if not features and (
        left_out := numeric_columns_left_out(sheet, {picked[name] for name in names}, not_features)
    ):
        notes.append(f"Numeric columns that are not used as features: {listed(left_out, 30)}.")

    measured = _measured(values)
    case_ids = _case_ids(sheet.name, columns, measured, notes)
    check_pyradiomics_settings(sheet.name, columns[measured], settings)
    if SETTINGS in columns:
        settings = table_settings(sheet.name, columns.loc[measured, SETTINGS], settings)
    synthetic = SYNTHETIC in columns and any(map(is_set, columns[SYNTHETIC]))
    return FeatureTable(sheet.name, case_ids, names, values, columns, settings, synthetic, tuple(notes))


def _read_rows(
    sheet: Sheet, numeric: list[str], carried: list[str], progress: Progress | None
) -> tuple[NumberReader, pd.DataFrame, list[str]]:
    numbers_at, texts_at = sheet.positions(numeric), sheet.positions(carried)
    (id_at,) = sheet.positions(id_columns(sheet.header)[:1] or sheet.header[:1])
    reader = NumberReader(sheet.name, numeric, decimal_mark(sheet))
    texts, notes = {}, list(sheet.notes)
    for number, cells in sheet.table_rows(progress, needed=max(numbers_at, default=-1) + 1):
        if is_summary(title := clean(cells[id_at]) or clean(cells[0])):
            notes.append(f"Row {number} of {sheet.name} is a summary ({title}), and was left out.")
            continue
        reader.read(number, [cells[at] for at in numbers_at])
        texts[number] = [sys.intern(clean(cells[at])) for at in texts_at]
    if not texts:
        raise InputError(f"{sheet.name} has no rows below its header.")
    return reader, text_frame(texts, carried), notes


def _set_aside_unmeasured(reader: NumberReader, columns: pd.DataFrame) -> tuple[list[int], pd.DataFrame]:
    """Of columns whose names prove nothing, which hold measurements; the others become text columns."""
    used = []
    others: dict[str, list[str]] = {}
    for column, numbers in enumerate(reader.values.T if reader.names else ()):
        words = reader.words.get(column, {})
        if looks_measured(numbers, len(words)):
            used.append(column)
        elif len(others) < MAX_OFFERED_COLUMNS:
            cells = zip(columns.index, numbers, strict=True)
            others[reader.names[column]] = [words.get(row) or as_text(number) for row, number in cells]
    return used, columns.join(pd.DataFrame(others, index=columns.index, dtype=object))


def _case_ids(source: str, columns: pd.DataFrame, measured: Bools, notes: list[str]) -> tuple[str, ...]:
    candidates = id_candidates(columns)
    if not candidates:
        notes.append(f"{source} has no {CASE_ID} column, so each row counts as a patient of its own.")
        return tuple(f"row {number}" for number in columns.index)
    name = candidates[0]
    if name not in id_columns([name]):
        notes.append(f"{source} has no {CASE_ID} column, so the column {name} names its cases.")
    ids = []
    for (number, text), has_features in zip(columns[name].items(), measured, strict=True):
        if has_features and not text:
            raise InputError(f"{source}, row {number} has no {name}. Fill it in, or delete the row.")
        ids.append(read_id(text, f"{source}, row {number}") or f"row {number}")
    return tuple(ids)


def _why_left_out(exclude_reason: str, is_measured: bool, reader: str) -> str:
    if is_set(exclude_reason):
        return f"excluded: {exclude_reason}"
    if not is_measured:
        return "no feature values"
    return CHANGED_CONTOUR if is_stability(reader) else ""


def _measured(values: Floats) -> Bools:
    return np.asarray(~np.isnan(values).all(axis=1))
