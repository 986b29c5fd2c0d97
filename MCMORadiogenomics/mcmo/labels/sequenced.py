"""Who was sequenced: the samples that are wild type although a list of variants lacks them."""

import os
from collections.abc import Iterable, Sequence
from itertools import islice
from typing import TypeAlias

import pandas as pd

from mcmo.base import InputError
from mcmo.cohort import id_columns, is_normal_sample, join_key, open_case_table, read_id
from mcmo.labels.label_file import LabelFile
from mcmo.labels.maf import Variants
from mcmo.tables import Source, as_text, clean

Sequenced: TypeAlias = Source | Iterable[str] | None

_CASE_LIST = "case_list_ids:"


def sequenced_labels(sequenced: Source | Iterable[str], lists: Sequence[Variants]) -> LabelFile:
    """Wild type for the listed samples, except those of a separate cohort whose file lacks the gene."""
    names = _read_samples(sequenced) if isinstance(sequenced, str | os.PathLike | pd.DataFrame) else sequenced
    ids = [read_id(clean(as_text(name)), "The list of sequenced samples") for name in names]
    patients = sorted({join_key(text) for text in ids if text and not is_normal_sample(text)})
    table = pd.DataFrame({"id": patients}, index=patients, dtype=object)
    tables = [variants.mutant for variants in lists]
    for gene in set().union(*tables):
        covered = set().union(*(mutant.index for mutant in tables if gene in mutant))
        table[gene] = "0"
        for mutant in tables:
            if covered.isdisjoint(mutant.index):
                table.loc[table.index.isin(mutant.index), gene] = ""
    return LabelFile("the list of sequenced samples", table, ["id"], from_variants=True, only_fills=True)


def _read_samples(source: Source) -> list[str]:
    """The samples in cBioPortal's cases_sequenced.txt, in a plain list, or in a table's id column."""
    sheet = open_case_table(source)
    for _, cells in islice(sheet.grid.rows(), 20):
        if cells[0].startswith(_CASE_LIST):
            return " ".join(cells).removeprefix(_CASE_LIST).split()
    table = sheet.read()
    named = id_columns(list(table))
    if named:
        return list(table[named[0]])
    if len(table.columns) == 1 or table.empty:  # no header: the first line holds ids too
        return [*table.columns, *table.to_numpy().ravel()]
    raise InputError(f"{source} is not a list of samples. Give one id on each line, or a case_id column.")
