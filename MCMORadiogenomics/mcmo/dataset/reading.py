"""A table's columns sorted into features, which become numbers, and others, which stay text."""

from collections import Counter
from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd

from mcmo.base import InputError, Progress, listed, option
from mcmo.cohort import (
    CASE_ID,
    RESERVED,
    SETTINGS,
    SYNTHETIC,
    Role,
    id_candidates,
    id_columns,
    is_bookkeeping,
    is_summary,
    read_id,
    role_by_name,
)
from mcmo.dataset.feature_columns import candidate_features, feature_spelling, looks_measured, picked_features
from mcmo.dataset.provenance import check_pyradiomics_settings, table_settings
from mcmo.dataset.table import FeatureTable, cells_of, has_values
from mcmo.features import FeatureSettings, describe_feature, find_volume
from mcmo.tables import (
    Table,
    as_text,
    clean,
    is_set,
    loose_name,
    read_numbers,
    with_points,
)


def read_every_row(
    table: Table,
    features: Sequence[str] | None,
    settings: FeatureSettings | None,
    not_features: Collection[str],
    progress: Progress | None,
) -> FeatureTable:
    if features:
        picked, are_certain = picked_features(table.name, table.header, features, not_features), True
    else:
        candidates, are_certain = candidate_features(table.header, not_features)
        picked = {column: feature_spelling(column) for column in candidates}
    if len(set(picked.values())) < len(picked):
        raise InputError(f"{table.name} has one feature under two spellings. Keep one column.")
    others = _other_columns(table.header, picked, not_features)
    cells = table.read([*picked, *others], numeric=list(picked), progress=progress)
    notes = list(table.notes)
    cells = _without_summaries(table, cells, notes)

    numbers = _feature_values(table, cells[list(picked)], are_certain)
    columns = _text_columns(table, cells.drop(columns=numbers.columns))
    if features:
        columns = columns.drop(columns=_other_features(table.header, columns, not_features))
    unused = [] if features else _unused_numbers(columns, not_features)
    if unused:
        notes.append(f"Numeric columns that are not used as features: {listed(unused, 30)}.")

    is_measured = has_values(numbers)
    columns[CASE_ID] = _case_ids(table.name, columns, is_measured, notes)
    check_pyradiomics_settings(table.name, columns[is_measured], settings)
    return FeatureTable(
        source=table.name,
        features=numbers.rename(columns=picked),
        columns=columns,
        settings=table_settings(table.name, cells_of(columns, SETTINGS)[is_measured], settings),
        synthetic=any(map(is_set, cells_of(columns, SYNTHETIC))),
        notes=tuple(notes),
    )


def _other_columns(header: Sequence[str], features: Collection[str], asked: Collection[str]) -> list[str]:
    """A name that is there twice is passed over, unless it is needed; reading it is then refused."""
    volume = find_volume(header)
    sizes = [] if volume is None or header.count(header[volume]) > 1 else [header[volume]]
    needed = set(map(loose_name, (*asked, *RESERVED, *id_columns(header), *sizes)))
    others = []
    for name, count in Counter(header).items():
        is_spare = count > 1 or describe_feature(name)
        if name not in features and (loose_name(name) in needed or not is_spare):
            others.append(name)
    return others


def _without_summaries(table: Table, cells: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    first = cells_of(cells, table.header[0]).map(as_text)
    ids = cells_of(cells, next(iter(id_columns(table.header)), ""))
    titles = ids.where(ids != "", first)
    summaries = titles[[is_summary(title) for title in titles]]
    for number, title in summaries.items():
        notes.append(f"Row {number} of {table.name} is a summary ({title}), and was left out.")
    if len(summaries) == len(cells):
        raise InputError(f"{table.name} has no rows below its header.")
    return cells.drop(index=summaries.index) if len(summaries) else cells


def _feature_values(table: Table, cells: pd.DataFrame, are_certain: bool) -> pd.DataFrame:
    """The columns as floats. Unless they `are_certain` to be features, only those that hold measurements."""
    is_parsed = np.array([dtype.kind in "fiu" for dtype in cells.dtypes], dtype=bool)
    unparsed = {}
    for name in cells.columns[~is_parsed]:
        unparsed[name] = read_numbers(cells[name].to_numpy(dtype=object, na_value=None), table.notation)
    floats = cells.copy(deep=False)
    for name, numbers in unparsed.items():
        floats[name] = numbers.values
    features = pd.DataFrame(floats.to_numpy(float, na_value=np.nan), cells.index, cells.columns, copy=False)
    if not are_certain:
        words = {name for name, numbers in unparsed.items() if not numbers.is_numeric}
        is_measured = [looks_measured(column) for column in features.to_numpy().T]
        features = features.loc[:, ~features.columns.isin(words) & np.array(is_measured, dtype=bool)]
    if features.columns.empty:
        raise InputError(
            f"{table.name} has no feature columns. Give a table that mcmo extract or pyradiomics wrote, "
            f"or name its features with {option('features')}."
        )
    for name, numbers in unparsed.items():
        if numbers.faults and name in features:
            position = min(numbers.faults)
            where = f"{table.name}, row {cells.index[position]}, column {name}"
            raise InputError(f"{where}: {numbers.faults[position]}")
    return features


def _text_columns(table: Table, cells: pd.DataFrame) -> pd.DataFrame:
    texts = {}
    for name, column in cells.items():
        values = column.to_numpy(dtype=object, na_value=None)
        texts[name] = [cell if isinstance(cell, str) else clean(as_text(cell)) for cell in values]
        if not id_columns([name]) and column.dtype.kind not in "fiu":
            texts[name] = with_points(texts[name], table.notation)
    return pd.DataFrame(texts, index=cells.index, dtype=object)


def _other_features(header: Sequence[str], columns: pd.DataFrame, not_features: Collection[str]) -> list[str]:
    """Columns that would be features but for the user's choice. A size stays, as the baseline."""
    candidates, are_certain = candidate_features(header, not_features)
    others = []
    for name in () if are_certain else columns.columns.intersection(candidates):
        numbers = read_numbers(columns[name])
        if numbers.is_numeric and looks_measured(numbers.values) and role_by_name(name) != Role.PATIENT:
            others.append(name)
    return others


def _unused_numbers(columns: pd.DataFrame, not_features: Collection[str]) -> list[str]:
    """Columns that a user may have expected to be features."""
    expected = set(map(loose_name, not_features))
    free = [name for name in columns if not is_bookkeeping(name) and loose_name(name) not in expected]
    return sorted(name for name in free if read_numbers(columns[name]).is_numeric)


def _case_ids(source: str, columns: pd.DataFrame, is_measured: pd.Series, notes: list[str]) -> pd.Series:
    candidates = id_candidates(columns)
    if not candidates:
        notes.append(f"{source} has no {CASE_ID} column, so each row counts as a patient of its own.")
        return pd.Series([f"row {number}" for number in columns.index], columns.index, dtype=object)
    name = candidates[0]
    if not id_columns([name]):
        notes.append(f"{source} has no {CASE_ID} column, so the column {name} names its cases.")
    nameless = columns.index[is_measured & (columns[name] == "")]
    if len(nameless):
        raise InputError(f"{source}, row {nameless[0]} has no {name}. Fill it in, or delete the row.")
    ids = [read_id(text, f"{source}, row {row}") or f"row {row}" for row, text in columns[name].items()]
    return pd.Series(ids, columns.index, dtype=object)
