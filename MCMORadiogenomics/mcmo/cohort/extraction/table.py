"""The feature table as extraction writes it.

Each row's checksum has three parts: the fingerprint of its inputs, a hash of its case's measured values,
and a hash of the cells that came from the list. So a later run knows what it may reuse, and what the user
has typed since.
"""

import json
from collections.abc import Iterator, Sequence
from functools import cache

import pandas as pd

from mcmo.base import FileKind
from mcmo.cohort.cases import Case
from mcmo.cohort.columns import (
    CASE_ID,
    CHECKSUM,
    DICE,
    EXCLUDE_REASON,
    MEASURED_SEGMENT,
    NOTES,
    OUTLINE_FROM,
    READER,
    SCAN,
    SETTINGS,
)
from mcmo.cohort.extraction.measuring import AS_DRAWN, Cells, Measurement, digest
from mcmo.cohort.identity import without_paths
from mcmo.cohort.readings import stability_reader
from mcmo.cohort.running import Failure
from mcmo.features import FeatureSettings, describe_feature
from mcmo.imaging import ACQUISITION_FIELDS
from mcmo.tables import find_columns

FEATURE_TABLE = FileKind("a table that mcmo extract wrote", f"(?si).*?{CHECKSUM}".encode())
FAILED = "extraction failed"
"""The `exclude_reason` of a case that could not be measured, by which the patient flow counts it."""

_MEASURED_COLUMNS = (MEASURED_SEGMENT, DICE, NOTES)
_LAST_COLUMNS = (SCAN, OUTLINE_FROM, *_MEASURED_COLUMNS, CHECKSUM, SETTINGS)


def rows_of(
    case: Case, result: Measurement | Failure | None, settings: FeatureSettings, kept: Cells
) -> Iterator[Cells]:
    """The case's row, and one for each changed contour. `kept` fills what neither it nor its list gives."""
    rows: dict[str, Cells] = {AS_DRAWN: {}}
    sums = "x-x"
    if isinstance(result, Measurement):
        rows, sums = result.rows, f"{result.fingerprint}-{values_digest(result.rows)}"
    elif result:
        rows = {AS_DRAWN: {EXCLUDE_REASON: FAILED, NOTES: without_paths(result.reason, case)}}
    stated = find_columns(ACQUISITION_FIELDS, case.columns)
    for variant, cells in rows.items():
        row = {CASE_ID: case.case_id, **case.columns, OUTLINE_FROM: case.drawn_in}
        row[SETTINGS] = json.dumps(settings.to_dict())
        row |= {name: cell for name, cell in cells.items() if name not in stated}
        if variant != AS_DRAWN:
            row[READER] = stability_reader(variant)
        row[CHECKSUM] = f"{sums}-{row_digest(row)}"
        yield row | {name: cell for name, cell in kept.items() if name not in row}


def table_of(rows: Sequence[Cells]) -> pd.DataFrame:
    """The rows as text, in an order of columns that does not depend on which were measured just now."""
    table = pd.DataFrame(rows, dtype=object)
    acquisition = [name for name in ACQUISITION_FIELDS if name in table]
    features = list(filter(_is_feature, table))
    first = table.columns.drop([*acquisition, *features, *_LAST_COLUMNS], errors="ignore")
    last = [name for name in _LAST_COLUMNS if name == NOTES or any(row.get(name) for row in rows)]
    table = table.reindex(columns=[*first, *acquisition, *features, *last]).astype(object)
    return table.where(table.notna(), "")


def features_in(row: Cells) -> list[str]:
    return [name for name, cell in row.items() if cell and _is_feature(name)]


def measured_cells(row: Cells) -> Cells:
    return {name: cell for name, cell in row.items() if _is_feature(name) or name in _MEASURED_COLUMNS}


def typed_cells(row: Cells) -> Cells:
    """The cells that a user may have filled in."""
    return {
        name: cell
        for name, cell in row.items()
        if cell and name not in _LAST_COLUMNS and not _is_feature(name) and cell != FAILED
    }


def row_digest(row: Cells) -> str:
    listed = {name: cell for name, cell in typed_cells(row).items() if name not in ACQUISITION_FIELDS}
    return digest(_as_read_back(listed))


def values_digest(rows: dict[str, Cells]) -> str:
    return digest({variant: _as_read_back(measured_cells(cells)) for variant, cells in rows.items()})


@cache
def _is_feature(name: str) -> bool:
    return describe_feature(name) is not None


def _as_read_back(cells: Cells) -> Cells:
    return {name: " ".join(cell.split()) for name, cell in cells.items() if cell}
