"""Label sheets: a row for each case, or a row for each gene, as portals also write them."""

from collections import Counter
from collections.abc import Sequence

import pandas as pd

from mcmo.base import InputError, Progress
from mcmo.cohort import (
    CASE_ID,
    DEFAULT_GENES,
    ID_NAMES,
    RESERVED,
    id_candidates,
    id_columns,
    is_normal_sample,
    is_summary,
    label_column,
    open_case_table,
    read_id,
)
from mcmo.labels.label_file import LabelFile
from mcmo.tables import UNNAMED, Source, Table, loose_name, open_table

_SAMPLE_MATRIX_ID = "studyidsampleid"
_COLUMN_TYPES = ["NUM", "BIN", "CAT", "ORD"]
_ABOUT_THE_GENE = ("entrezgeneid", "geneid", "locusid", "cytoband")


def open_label_table(
    source: Source, genes: Sequence[str], others: Sequence[str], progress: Progress | None
) -> Table:
    """Genes and the other expected names mark the header, unless the genes are in rows below it."""
    sheet = open_case_table(source, [*genes, *others], progress)
    starts_with_gene = loose_name(sheet.header[0]) in map(loose_name, (*genes, *DEFAULT_GENES))
    if starts_with_gene and len(sheet.titles) > 1 and not id_columns(sheet.header):
        return open_table(source, progress=progress)
    return sheet


def read_label_sheet(
    sheet: Table, genes: Sequence[str], columns: Sequence[str], progress: Progress | None
) -> LabelFile:
    if _has_genes_in_rows(sheet, genes, progress):
        table = _turned_round(sheet, genes, progress)
    else:
        needed = set(map(loose_name, (*RESERVED, *ID_NAMES, *genes, *columns)))
        counts = Counter(sheet.header)  # a name that recurs is refused only if it matters
        names = [name for name in counts if counts[name] == 1 or loose_name(name) in needed]
        table = _without_types(sheet.read(names, progress=progress))
    labelled = list(filter(None, (label_column(gene, list(table)) for gene in genes)))
    ids = id_candidates(table.drop(columns=labelled))
    if not ids:
        raise InputError(f"{sheet.name} has no column of ids. Name that column {CASE_ID} or patient_id.")
    is_sample_matrix = loose_name(ids[0]) == _SAMPLE_MATRIX_ID
    if is_sample_matrix:
        table[ids[0]] = [text.partition(":")[2] or text for text in table[ids[0]]]
    table = table.loc[[not is_summary(text) and not is_normal_sample(text) for text in table[ids[0]]]].copy()
    unnamed = table.index[table[ids].eq("").all(axis=1) & table[labelled].ne("").any(axis=1)]
    if not unnamed.empty:
        raise InputError(
            f"{sheet.name}, row {unnamed[0]} has a label but no {ids[0]}. Fill it in, or delete the row."
        )
    for name in ids:
        table[name] = [read_id(text, f"{sheet.name}, row {row}") for row, text in table[name].items()]
    return LabelFile(sheet.name, table, ids, sheet.notation, is_sample_matrix=is_sample_matrix)


def _has_genes_in_rows(sheet: Table, genes: Sequence[str], progress: Progress | None) -> bool:
    """The corner cell cannot tell: Xena writes `sample` above the genes."""
    if id_columns(sheet.header[1:]) or any(label_column(gene, sheet.header) for gene in genes):
        return False
    return any(_is_of(genes, chunk).any() for chunk in sheet.chunks(sheet.header[:1], progress=progress))


def _turned_round(sheet: Table, genes: Sequence[str], progress: Progress | None) -> pd.DataFrame:
    """The genes of a table whose header holds the samples, with a row for each sample."""
    corner, *others = sheet.header
    samples = [
        name for name in others if not name.startswith(UNNAMED) and loose_name(name) not in _ABOUT_THE_GENE
    ]
    rows = pd.concat(
        chunk[_is_of(genes, chunk)] for chunk in sheet.chunks([corner, *samples], progress=progress)
    )
    if rows[corner].map(loose_name).duplicated().any():
        raise InputError(f"{sheet.name} has several rows for one gene. Give a row per case, or a MAF.")
    return rows.set_index(corner).T.rename_axis(columns=None).assign(**{CASE_ID: samples})


def _is_of(genes: Sequence[str], rows: pd.DataFrame) -> "pd.Series[bool]":
    return rows.iloc[:, 0].map(loose_name).isin(set(map(loose_name, genes)))


def _without_types(table: pd.DataFrame) -> pd.DataFrame:
    """CPTAC's sheets state each column's type below the header."""
    first = table.iloc[:1, 1:]
    states_types = first.shape[1] > 1 and first.isin(_COLUMN_TYPES).all(axis=None)
    return table.iloc[1:] if states_types else table
