"""Mutation labels by case, from any mix of label files."""

import math
from collections.abc import Collection, Iterable, Sequence
from difflib import get_close_matches

import pandas as pd

from mcmo.base import InputError, Progress, listed
from mcmo.cohort import CASE_ID, DEFAULT_GENES, LABEL, join_key, sample_type
from mcmo.labels.label_files import LabelFile, Sequenced, Sources, read_label_files
from mcmo.labels.label_words import label_column, read_label_column
from mcmo.tables import column_key

CLASS_NAMES = {1.0: "mutant", 0.0: "wild type"}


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
    names = [name for file in files for name in file.columns]
    sources = [file.name for file in files if not file.only_fills]
    if not (found := asked or default_genes(names)):
        raise InputError(no_labels(sources))
    require_genes(found, names, sources)
    columns = {}
    for gene in found:
        calls = [(file, labels_by_id(file, next(iter(file.ids)), gene)) for file in files]
        ids = sorted({name for _, labels in calls for name in labels})
        columns[gene] = {
            name: agreed_label(gene, name, [(file, labels.get(name, math.nan)) for file, labels in calls])
            for name in ids
        }
    table = pd.DataFrame(columns, dtype=float).sort_index().rename_axis(CASE_ID)
    table.attrs["notes"] = tuple(notes)
    return table


def unique_names(names: str | Iterable[str] | None) -> tuple[str, ...]:
    """One name or several, each once whatever its letter case."""
    spelled: dict[str, str] = {}
    for name in [names] if isinstance(names, str) else (() if names is None else names):
        spelled.setdefault(column_key(name), name.strip())
    return tuple(name for name in spelled.values() if name)


def default_genes(columns: Sequence[str]) -> tuple[str, ...]:
    genes = tuple(gene for gene in DEFAULT_GENES if label_column(gene, columns))
    return genes or ((LABEL,) if label_column(LABEL, columns) else ())


def no_labels(sources: Sequence[str]) -> str:
    return (
        f"Found no labels for {listed(DEFAULT_GENES)} in {listed(sources) or 'no files'}. "
        "Give a label file with --labels, or name the label's column with --gene."
    )


def require_genes(genes: Sequence[str], columns: Sequence[str], sources: Sequence[str]) -> None:
    """Refuse a gene that no source names. Counting everyone as wild type would hide a misspelling."""
    for gene in genes:
        if not label_column(gene, columns):
            alike = get_close_matches(gene.upper(), [name.upper() for name in columns], n=1)
            raise InputError(
                f"{gene} is not named in {listed(sources)}, so it is probably misspelt or was not sequenced. "
                + (
                    f"Did you mean {alike[0]}?"
                    if alike
                    else "Check the spelling, or give a file that has it."
                )
            )


def labels_by_id(
    file: LabelFile, id_column: str, gene: str, only: Collection[str] | None = None
) -> dict[str, float]:
    """A file's labels by `join_key`, NaN where missing. Rows that disagree on an id in `only` are refused.

    Different kinds of tumour sample of a TCGA patient may differ: as in a MAF, a mutation in any counts.
    """
    column = label_column(gene, list(file.columns))
    if column is None:
        return {}
    values = read_label_column(file.name, file.columns[column])
    labels: dict[str, float] = {}
    claims: dict[str, list[tuple[object, int | None, float]]] = {}
    for row, text, value in zip(file.columns.index, file.ids[id_column], values.tolist(), strict=True):
        if not (key := join_key(text)):
            continue
        labels.setdefault(key, value)
        if math.isnan(value) or (only is not None and key not in only):
            continue
        kind = sample_type(text)
        for other_row, other_kind, other in claims.setdefault(key, []):
            if other != value and (kind == other_kind or None in (kind, other_kind)):
                raise InputError(
                    f"{file.name}: {key} is {CLASS_NAMES[other]} for {gene} in row {other_row} but "
                    f"{CLASS_NAMES[value]} in row {row}. Correct or delete one of them."
                )
        if not any(claim[1:] == (kind, value) for claim in claims[key]):
            claims[key].append((row, kind, value))
        labels[key] = max(claim[2] for claim in claims[key])
    return labels


def agreed_label(gene: str, case: str, calls: Sequence[tuple[LabelFile, float]]) -> float:
    """The one label that the files give a case, or NaN. Files that disagree are refused."""
    known = [(file, value) for file, value in calls if not math.isnan(value)]
    named_by = {value: file.name for file, value in known if not file.only_fills}
    if len(named_by) > 1:
        raise InputError(
            f"{case} is mutant for {gene} in {named_by[1.0]} but wild type in {named_by[0.0]}. "
            "Correct one of them, or give only one of these files."
        )
    return next(iter(named_by), known[0][1] if known else math.nan)
