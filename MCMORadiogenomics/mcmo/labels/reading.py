"""Mutation labels by case, from any mix of label files."""

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TypeAlias

import pandas as pd

from mcmo.base import InputError, Progress, listed, option
from mcmo.cohort import CASE_ID, DEFAULT_GENES, LABEL, open_case_table
from mcmo.labels.genes import default_genes, no_labels, require_genes, unique_names
from mcmo.labels.label_file import LabelFile, agreed_labels
from mcmo.labels.maf import Variants, lists_variants, pool_single_patients, read_variants
from mcmo.labels.sequenced import Sequenced, sequenced_labels
from mcmo.labels.sheets import read_label_sheet
from mcmo.tables import Source

Sources: TypeAlias = Source | Iterable[Source]

_EXOME_GENES = 1500
"""A cohort's exomes name more genes than this, and the largest panels fewer."""


def read_labels(
    paths: Sources,
    genes: str | Sequence[str] = (),
    sequenced: Sequenced = None,
    *,
    progress: Progress | None = None,
) -> pd.DataFrame:
    """Labels by case id, a column per gene: 1 for mutant, 0 for wild type and NaN for missing.

    `paths` are spreadsheets, MAF files or cBioPortal's files. `sequenced` lists the samples, or names a file
    of them, that are wild type although a MAF lacks them. TCGA barcodes become patient ids.
    With no `genes`, those of VHL, PBRM1 and BAP1 that the files name. Notes are in ``.attrs["notes"]``.
    """
    asked = unique_names(genes)
    files, notes = read_label_files(paths, asked or (*DEFAULT_GENES, LABEL), sequenced, progress=progress)
    names = [name for file in files for name in file.table]
    sources = [file.name for file in files if not file.only_fills]
    found = asked or default_genes(names)
    if not found:
        raise InputError(no_labels(sources))
    require_genes(found, names, sources)
    columns = {}
    for gene in found:
        by_file = pd.concat(
            [file.labels(gene, file.id_columns[0]) for file in files], axis=1, ignore_index=True
        )
        columns[gene] = agreed_labels(gene, [(file, by_file[at]) for at, file in enumerate(files)])
    table = pd.DataFrame(columns, dtype=float).sort_index().rename_axis(CASE_ID)
    table.attrs["notes"] = tuple(notes)
    return table


def read_label_files(
    paths: Sources,
    genes: Sequence[str],
    sequenced: Sequenced = None,
    *,
    columns: Sequence[str] = (),
    patients: Mapping[str, str] | None = None,
    progress: Progress | None = None,
) -> tuple[list[LabelFile], list[str]]:
    """The files, and notes. `columns` are names that help to find a sheet's header."""
    files, lists = [], []
    notes: list[str] = []
    for source in [paths] if isinstance(paths, str | os.PathLike | pd.DataFrame) else paths:
        if not isinstance(source, pd.DataFrame) and (Path(source) / "data_mutations.txt").is_file():
            source, sequenced = Path(source) / "data_mutations.txt", _study_samples(Path(source), sequenced)
        sheet = open_case_table(source, [*genes, *columns], progress)
        notes += sheet.notes
        if lists_variants(sheet):
            lists.append(read_variants(sheet, genes, progress))
        else:
            file, sheet_notes = read_label_sheet(sheet, genes, columns, progress)
            files.append(file)
            notes += sheet_notes
    lists = pool_single_patients(lists)
    for variants in lists:
        table = variants.mutant.astype(int).astype(str).assign(id=variants.mutant.index)
        files.append(LabelFile(variants.name, table, ["id"], from_variants=True))
        if not variants.mutant.empty and len(variants.genes) < _EXOME_GENES:
            notes.append(_panel_note(variants))
    if sequenced is not None and lists:
        files.append(sequenced_labels(sequenced, lists))
    elif sequenced is not None:
        notes.append("The list of sequenced samples was not used, as no label file is a MAF.")
    return files, notes


def _study_samples(folder: Path, given: Sequenced) -> Sequenced:
    found = (folder / "case_lists" / "cases_sequenced.txt", folder / "cases_sequenced.txt")
    return next(filter(Path.is_file, found), None) if given is None else given


def _panel_note(variants: Variants) -> str:
    return (
        f"{variants.name} names only {len(variants.genes):,} genes, like a panel or a filtered file. Its "
        "samples with no variant count as wild type, so check that all were sequenced for "
        f"{listed(list(variants.mutant))}. Samples that it lacks are missing, unless "
        f"{option('sequenced')} names them."
    )
