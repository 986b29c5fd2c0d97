"""Label sheets: a row for each case, or a row for each gene, as portals also write them."""

from collections import Counter
from collections.abc import Sequence

import pandas as pd

from mcmo.base import InputError, Progress
from mcmo.cohort import (
    CASE_ID,
    ID_NAMES,
    RESERVED,
    id_candidates,
    id_columns,
    is_normal_sample,
    is_summary,
    label_column,
    read_id,
)
from mcmo.labels.label_file import LabelFile
from mcmo.tables import UNNAMED, Table, loose_name

_SAMPLE_MATRIX_ID = "studyidsampleid"


def read_label_sheet(
    sheet: Table, genes: Sequence[str], columns: Sequence[str], progress: Progress | None
) -> tuple[LabelFile, list[str]]:
    table = _turned_round(sheet, genes, progress)
    if table is None:
        needed = set(map(loose_name, (*RESERVED, *ID_NAMES, *genes, *columns)))
        counts = Counter(sheet.header)  # a name that recurs is refused only if it matters
        table = sheet.read(
            [name for name in counts if counts[name] == 1 or loose_name(name) in needed], progress=progress
        )
    ids = id_candidates(table)
    if not ids:
        raise InputError(f"{sheet.name} has no column of ids. Name that column {CASE_ID} or patient_id.")
    notes = []
    if loose_name(ids[0]) == _SAMPLE_MATRIX_ID:
        table[ids[0]] = table[ids[0]].str.replace("^[^:]*:", "", regex=True)
        notes.append(
            f"{sheet.name} is cBioPortal's sample matrix, which writes 0 for an unprofiled sample "
            "and 1 for any queried alteration. Its download of mutations tells these apart."
        )
    table = table.loc[[not is_summary(text) and not is_normal_sample(text) for text in table[ids[0]]]].copy()
    _refuse_labels_without_id(sheet.name, table, ids, genes)
    for name in ids:
        table[name] = [read_id(text, f"{sheet.name}, row {row}") for row, text in table[name].items()]
    return LabelFile(sheet.name, table, ids, sheet.notation), notes


def _turned_round(sheet: Table, genes: Sequence[str], progress: Progress | None) -> pd.DataFrame | None:
    """The genes of a table whose header holds the samples, with a row for each sample."""
    genes_in_header = any(label_column(gene, sheet.header) for gene in genes)
    if genes_in_header or not id_columns(sheet.header[:1], ("sampleid", "gene")):
        return None
    wanted = set(map(loose_name, genes))
    rows = pd.concat(
        chunk[chunk.iloc[:, 0].map(loose_name).isin(wanted)]
        for chunk in sheet.chunks(sheet.header, progress=progress)
    )
    if rows.empty:
        return None
    if rows.iloc[:, 0].map(loose_name).duplicated().any():
        raise InputError(f"{sheet.name} has several rows for one gene. Give a row per case, or a MAF.")
    table = rows.set_index(sheet.header[0]).T.rename_axis(columns=None)
    return table.assign(**{CASE_ID: table.index})[~table.index.str.startswith(UNNAMED)]


def _refuse_labels_without_id(name: str, table: pd.DataFrame, ids: list[str], genes: Sequence[str]) -> None:
    used = list(filter(None, (label_column(gene, list(table)) for gene in genes)))
    rows = table.index[table[ids].eq("").all(axis=1) & table[used].ne("").any(axis=1)]
    if not rows.empty:
        raise InputError(f"{name}, row {rows[0]} has a label but no {ids[0]}. Fill it in, or delete the row.")
