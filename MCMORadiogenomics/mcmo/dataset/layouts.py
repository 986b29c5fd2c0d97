"""Tables that hold a feature in each row and a case in each column, as SlicerRadiomics writes them."""

from collections.abc import Sequence
from dataclasses import replace

from mcmo.base import InputError, Progress
from mcmo.cohort import CASE_ID, id_columns, open_case_table
from mcmo.features import describe_feature
from mcmo.tables import UNNAMED, Source, Table, loose_name

_NAME_PARTS = ("imagetype", "inputimagetype", "featureclass", "featurename")


def open_feature_table(source: Source, expected: Sequence[str], progress: Progress | None) -> Table:
    """The table, turned round if its features are in rows."""
    table = open_case_table(source, [*expected, *_NAME_PARTS], progress)
    naming = [name for name in table.header if loose_name(name) in _NAME_PARTS]
    if len(naming) == 3:
        return _turned(table, naming, progress)
    in_first_column = [cells[0] for _, cells in table.sample if describe_feature(cells[0].strip())]
    if len(in_first_column) > 1 and not any(map(describe_feature, table.header)):
        return _turned(table, table.header[:1], progress)
    return table


def _turned(table: Table, naming: list[str], progress: Progress | None) -> Table:
    cells = table.read(progress=progress)
    names = cells[naming].agg("_".join, axis=1)
    if names.duplicated().any():
        raise InputError(
            f"{table.name} has its features in rows, and {names[names.duplicated()].iloc[0]} in several. "
            "Give a row for each case, and a column for each feature."
        )
    cases = cells.drop(columns=naming).set_axis(names).T
    if not id_columns(list(names)):
        cases.insert(0, CASE_ID, [name.removeprefix(UNNAMED) for name in cases.index])
    turned = open_case_table(cases.reset_index(drop=True))
    note = f"{table.name} has its features in rows, so each of its columns was read as a case."
    return replace(turned, name=table.name, notation=table.notation, notes=(*table.notes, note))
