"""Who was sequenced. A list of variants lacks the samples with none, and a sample matrix writes 0 for any."""

import os
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import TypeAlias

import pandas as pd

from mcmo.base import InputError, counted, option
from mcmo.cohort import (
    PATIENT_ID,
    id_columns,
    is_normal_sample,
    join_key,
    label_column,
    near_misses,
    open_case_table,
    read_id,
)
from mcmo.labels.label_file import LabelFile
from mcmo.labels.studies import read_properties
from mcmo.labels.variants import Variants
from mcmo.tables import Source, as_text, clean

Sequenced: TypeAlias = Source | Iterable[str] | None


def sequenced_question(gene: str, files: Sequence[LabelFile], uncovered: Collection[str]) -> str | None:
    """What to ask before a gene's labels can be used. `uncovered` are the cases that nothing labels."""
    for file in files:
        if not label_column(gene, list(file.table)):
            continue
        if file.is_sample_matrix:
            cause = "is cBioPortal's sample matrix, which writes 0 for an unprofiled sample too"
        elif file.is_cut_down and uncovered:
            cause = f"has few genes and lacks {counted(len(set(uncovered)), 'case')} of yours"
        else:
            continue
        return (
            f"{file.name} {cause}, so it cannot say who was sequenced. Give {option('sequenced')} a file "
            "that lists the sequenced samples, or the word all if every patient was sequenced."
        )
    return None


def with_sequenced(
    files: Sequence[LabelFile],
    lists: Sequence[Variants],
    sequenced: Source | Iterable[str],
    patients: Mapping[str, str],
) -> list[LabelFile]:
    """The files once it is known who was sequenced, and then the wild types that the lists lack."""
    is_all = isinstance(sequenced, str | os.PathLike) and os.fspath(sequenced).casefold() == "all"
    listed = _all_patients(lists, patients) if is_all else _listed_ids(sequenced)
    settled = []
    for file in files:
        table = file.table
        if file.is_sample_matrix and not is_all:
            unlisted = ~file.keys(file.id_columns[0]).isin(listed)
            table = table.mask(table.eq("0").mul(unlisted, axis=0), "")
        settled.append(replace(file, table=table, is_cut_down=False, is_sample_matrix=False))
    if lists:
        settled.append(_wild_types(sorted(listed), PATIENT_ID if is_all else "id", lists, patients))
    return settled


def _wild_types(
    ids: list[str], id_column: str, lists: Sequence[Variants], patients: Mapping[str, str]
) -> LabelFile:
    """Those whom a list has keep its call. So do those of a separate cohort, whose file lacks the gene."""
    table = pd.DataFrame({id_column: ids}, dtype=object)
    for gene in sorted(set().union(*(variants.calls for variants in lists))):
        covered = set().union(*(variants.ids for variants in lists if gene in variants.calls))
        separate = [variants.ids for variants in lists if covered.isdisjoint(variants.ids)]
        has_call = table[id_column].isin(_under_either_id(covered.union(*separate), patients))
        table[gene] = has_call.map({True: "", False: "0"}).astype(object)
    return LabelFile("the list of sequenced samples", table, [id_column], from_variants=True, only_fills=True)


def _all_patients(lists: Sequence[Variants], patients: Mapping[str, str]) -> set[str]:
    """A patient whose id is misspelt is absent from a list too, and must not become wild type."""
    known = _under_either_id(set().union(*(variants.ids for variants in lists)), patients)
    ours = {*patients, *patients.values()}
    if known.isdisjoint(patients.values()):
        return set()
    misspelt = {name for name, _ in near_misses(ours - known, known - ours)}
    return set(patients.values()) - _under_either_id(misspelt, patients)


def _under_either_id(ids: set[str], patients: Mapping[str, str]) -> set[str]:
    pairs = [{join_key(case), patient} for case, patient in patients.items()]
    return ids.union(*(pair for pair in pairs if not pair.isdisjoint(ids)))


def _listed_ids(sequenced: Source | Iterable[str]) -> set[str]:
    names = _read_samples(sequenced) if isinstance(sequenced, str | os.PathLike | pd.DataFrame) else sequenced
    ids = [read_id(clean(as_text(name)), "The list of sequenced samples") for name in names]
    return {join_key(text) for text in ids if text and not is_normal_sample(text)}


def _read_samples(source: Source) -> list[str]:
    """The samples in cBioPortal's cases_sequenced.txt, in a plain list, or in a table's id column."""
    properties = {} if isinstance(source, pd.DataFrame) else read_properties(source)
    if "case_list_ids" in properties:
        return properties["case_list_ids"].split()
    table = open_case_table(source).read()
    named = id_columns(list(table))
    if named:
        return list(table[named[0]])
    if len(table.columns) == 1 or table.empty:  # no header: the first line holds ids too
        return [*table.columns, *table.to_numpy().ravel()]
    raise InputError(f"{source} is not a list of samples. Give one id on each line, or a case_id column.")
