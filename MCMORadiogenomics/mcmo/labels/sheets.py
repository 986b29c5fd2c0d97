"""Label sheets: a row for each case, or a row for each gene, as portals also write them."""

from collections.abc import Sequence

import pandas as pd

from mcmo.base import InputError, Progress
from mcmo.cohort import (
    CASE_ID,
    carried_columns,
    id_candidates,
    id_columns,
    is_normal_sample,
    is_summary,
    label_column,
    read_id,
)
from mcmo.labels.label_file import LabelFile
from mcmo.tables import UNNAMED, Sheet, clean, column_key, squash

_SAMPLE_MATRIX_ID = "studyidsampleid"


def read_label_sheet(
    sheet: Sheet, genes: Sequence[str], columns: Sequence[str], progress: Progress | None
) -> tuple[LabelFile, list[str]]:
    table = _turned_round(sheet, genes, progress)
    if table is None:
        table = sheet.frame(carried_columns(sheet.header, [*genes, *columns]), progress)
    ids = id_candidates(table)
    if not ids:
        raise InputError(f"{sheet.name} has no column of ids. Name that column {CASE_ID} or patient_id.")
    notes = []
    if squash(ids[0]) == _SAMPLE_MATRIX_ID:
        table[ids[0]] = table[ids[0]].str.replace("^[^:]*:", "", regex=True)
        notes.append(
            f"{sheet.name} is cBioPortal's sample matrix, which writes 0 for an unprofiled sample "
            "and 1 for any queried alteration. Its download of mutations tells these apart."
        )
    table = table.loc[[not is_summary(text) and not is_normal_sample(text) for text in table[ids[0]]]].copy()
    _refuse_labels_without_id(sheet.name, table, ids, genes)
    for name in ids:
        table[name] = [read_id(text, f"{sheet.name}, row {row}") for row, text in table[name].items()]
    return LabelFile(sheet.name, table, ids), notes


def _turned_round(sheet: Sheet, genes: Sequence[str], progress: Progress | None) -> pd.DataFrame | None:
    """The genes of a table whose header holds the samples, with a row for each sample."""
    genes_in_header = any(label_column(gene, sheet.header) for gene in genes)
    if genes_in_header or not id_columns(sheet.header[:1], ("sampleid", "gene")):
        return None
    wanted = set(map(column_key, genes))
    rows = [cells for _, cells in sheet.table_rows(progress) if column_key(cells[0]) in wanted]
    if not rows:
        return None
    if len({column_key(cells[0]) for cells in rows}) < len(rows):
        raise InputError(f"{sheet.name} has several rows for one gene. Give a row per case, or a MAF.")
    table = pd.DataFrame({clean(cells[0]): map(clean, cells[1:]) for cells in rows}, dtype=object)
    table[CASE_ID] = table.index = pd.Index(sheet.header[1:], dtype=object)
    return table[~table.index.str.startswith(UNNAMED)]


def _refuse_labels_without_id(name: str, table: pd.DataFrame, ids: list[str], genes: Sequence[str]) -> None:
    used = list(filter(None, (label_column(gene, list(table)) for gene in genes)))
    rows = table.index[table[ids].eq("").all(axis=1) & table[used].ne("").any(axis=1)]
    if not rows.empty:
        raise InputError(f"{name}, row {rows[0]} has a label but no {ids[0]}. Fill it in, or delete the row.")
