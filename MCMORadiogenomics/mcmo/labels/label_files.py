"""Every kind of label file, brought to one form: rows of text, each with the id of a sample or patient."""

import os
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

import pandas as pd

from mcmo.base import InputError, Progress, listed
from mcmo.cohort import (
    CASE_ID,
    carried_columns,
    id_candidates,
    id_columns,
    is_normal_sample,
    is_summary,
    join_key,
    read_id,
)
from mcmo.labels.label_words import label_column
from mcmo.labels.maf import Variants, lists_variants, read_sequenced, read_variants
from mcmo.tables import UNNAMED, Sheet, Source, as_text, clean, column_key, open_sheet, squash

Sources: TypeAlias = Source | Iterable[Source]
Sequenced: TypeAlias = Source | Iterable[str] | None

_SAMPLE_MATRIX_ID = "studyidsampleid"
_EXOME_GENES = 1500
"""A cohort's exomes name more genes than this, and the largest panels fewer."""


@dataclass(frozen=True)
class LabelFile:
    name: str
    ids: dict[str, list[str]]
    """By id column, the likeliest first, each row's id."""
    columns: pd.DataFrame
    from_variants: bool = False
    only_fills: bool = False
    """Whether its labels apply only where no other file gives one."""


def read_label_files(
    paths: Sources,
    genes: Sequence[str],
    sequenced: Sequenced = None,
    columns: Collection[str] = (),
    progress: Progress | None = None,
) -> tuple[list[LabelFile], list[str]]:
    """The files, each with at least these genes and columns if it has them, and notes."""
    files, lists = [], []
    notes: list[str] = []
    for source in [paths] if isinstance(paths, str | os.PathLike | pd.DataFrame) else paths:
        if not isinstance(source, pd.DataFrame) and (Path(source) / "data_mutations.txt").is_file():
            source, sequenced = Path(source) / "data_mutations.txt", _study_samples(Path(source), sequenced)
        with open_sheet(source, [*genes, *columns]) as sheet:
            notes += sheet.notes
            if lists_variants(sheet):
                lists.append(read_variants(sheet, genes, progress))
            else:
                files.append(_read_label_sheet(sheet, genes, columns, progress, notes))
    lists = _pool_single_patients(lists)
    files += [_variant_labels(variants) for variants in lists]
    notes += [
        f"{variants.name} names only {len(variants.genes):,} genes, like a panel or a filtered file. Its "
        f"samples with no variant count as wild type, so check that all were sequenced for "
        f"{listed(list(variants.mutants))}. Samples that it lacks are missing, unless --sequenced names them."
        for variants in lists
        if variants.mutants and len(variants.genes) < _EXOME_GENES
    ]
    if sequenced is not None and lists:
        files.append(_sequenced_labels(sequenced, lists))
    elif sequenced is not None:
        notes.append("The list of sequenced samples was not used, as no label file is a MAF.")
    return files, notes


def _study_samples(folder: Path, given: Sequenced) -> Sequenced:
    found = (folder / "case_lists" / "cases_sequenced.txt", folder / "cases_sequenced.txt")
    return next(filter(Path.is_file, found), None) if given is None else given


def _read_label_sheet(
    sheet: Sheet, genes: Sequence[str], columns: Collection[str], progress: Progress | None, notes: list[str]
) -> LabelFile:
    table = None
    if not any(label_column(gene, sheet.header) for gene in genes):
        table = _genes_in_rows(sheet, genes, progress)
    if table is None:
        table = sheet.frame(carried_columns(sheet.header, [*genes, *columns]), progress)
    names = id_candidates(table)
    if not names:
        raise InputError(f"{sheet.name} has no column of ids. Name that column {CASE_ID} or patient_id.")
    if squash(names[0]) == _SAMPLE_MATRIX_ID:
        table[names[0]] = [text.partition(":")[2] or text for text in table[names[0]]]
        notes.append(
            f"{sheet.name} is cBioPortal's sample matrix, which writes 0 for an unprofiled sample "
            "and 1 for any queried alteration. Its download of mutations tells these apart."
        )
    table = table.loc[[not is_summary(text) and not is_normal_sample(text) for text in table[names[0]]]]
    used = [column for gene in genes if (column := label_column(gene, list(table)))]
    for row in table.index[table[names].eq("").all(axis=1) & table[used].ne("").any(axis=1)]:
        raise InputError(
            f"{sheet.name}, row {row} has a label but no {names[0]}. Fill it in, or delete the row."
        )
    ids = {
        name: [read_id(text, f"{sheet.name}, row {row}") for row, text in table[name].items()]
        for name in names
    }
    return LabelFile(sheet.name, ids, table)


def _genes_in_rows(sheet: Sheet, genes: Sequence[str], progress: Progress | None) -> pd.DataFrame | None:
    """cBioPortal's transposed download, turned round: its header holds the samples."""
    if not id_columns(sheet.header[:1], ("sampleid", "gene")):
        return None
    wanted = set(map(column_key, genes))
    rows = [cells for _, cells in sheet.table_rows(progress) if column_key(cells[0]) in wanted]
    if not rows:
        return None
    if len({column_key(cells[0]) for cells in rows}) < len(rows):
        raise InputError(f"{sheet.name} has several rows for one gene. Give a row per case, or a MAF.")
    table = pd.DataFrame({clean(cells[0]): map(clean, cells[1:]) for cells in rows}, dtype=object)
    table[CASE_ID] = table.index = pd.Index(sheet.header[1:], dtype=object)
    return table.loc[[not name.startswith(UNNAMED) for name in table.index]]


def _pool_single_patients(lists: list[Variants]) -> list[Variants]:
    """The GDC gives one file per patient, and such a file names a gene only if it is mutated."""
    single = [v for v in lists if len(set(map(join_key, v.samples))) == 1]
    if len(single) < 2:
        return lists
    mutants: dict[str, frozenset[str]] = {}
    for variants in single:
        for gene, samples in variants.mutants.items():
            mutants[gene] = samples.union(mutants.get(gene, ()))
    samples = frozenset().union(*(variants.samples for variants in single))
    genes = frozenset().union(*(variants.genes for variants in single))
    pooled = Variants(f"The set of {len(single)} single-patient files", samples, mutants, genes)
    return [pooled, *(variants for variants in lists if variants not in single)]


def _variant_labels(variants: Variants) -> LabelFile:
    ids = sorted(set(map(join_key, variants.samples)))
    mutant = {gene: set(map(join_key, samples)) for gene, samples in variants.mutants.items()}
    columns = {gene: ["1" if name in mutant[gene] else "0" for name in ids] for gene in mutant}
    return LabelFile(
        variants.name, {"id": ids}, pd.DataFrame(columns, index=ids, dtype=object), from_variants=True
    )


def _sequenced_labels(sequenced: Source | Iterable[str], lists: list[Variants]) -> LabelFile:
    """Wild type for the listed samples, except those of a separate cohort whose file lacks the gene."""
    names = (
        read_sequenced(sequenced) if isinstance(sequenced, str | os.PathLike | pd.DataFrame) else sequenced
    )
    texts = (read_id(clean(as_text(name)), "The list of sequenced samples") for name in names)
    ids = sorted({join_key(text) for text in texts if text and not is_normal_sample(text)})
    patients = [set(map(join_key, variants.samples)) for variants in lists]
    columns = {}
    for gene in {gene for variants in lists for gene in variants.mutants}:
        covered = set().union(*(p for p, v in zip(patients, lists, strict=True) if gene in v.mutants))
        uncovered = set().union(*(p for p in patients if p.isdisjoint(covered)))
        columns[gene] = ["" if name in uncovered else "0" for name in ids]
    table = pd.DataFrame(columns, index=ids, dtype=object)
    return LabelFile("the list of sequenced samples", {"id": ids}, table, only_fills=True)
