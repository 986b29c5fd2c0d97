"""Lists of variants, one to a row: a MAF, or cBioPortal's data_mutations.txt and table of mutations."""

import csv
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

from mcmo.base import InputError, Progress, listed
from mcmo.cohort import id_columns, is_normal_sample, read_id
from mcmo.tables import (
    MAX_ROWS,
    WHOLE,
    Sheet,
    Source,
    clean,
    column_key,
    open_grids,
    read_sheet,
    squash,
    too_large,
)

_GENE = ("hugosymbol", "gene", "genesymbol")
_CLASS = ("variantclassification", "mutationtype")
_SAMPLE = ("tumorsamplebarcode", "sampleid", "caseid", "sample", "patientid")
_COUNTED = frozenset(
    {
        *("missense", "nonsense", "nonstop", "frameshift", "frameshiftdel", "frameshiftins", "inframe"),
        *("inframedel", "inframeins", "splicesite", "translationstartsite"),
        *("startcodonsnp", "startcodondel", "startcodonins", "stopcodondel", "stopcodonins"),
    }
)
_NOT_COUNTED = frozenset(
    {
        *("silent", "synonymous", "intron", "3utr", "5utr", "3flank", "5flank", "igr", "rna", "lincrna"),
        *("spliceregion", "targetedregion", "denovostartinframe", "denovostartoutofframe", "fusion"),
    }
)
_SEQUENCED_TITLE = "#sequenced_samples:"
_CASE_LIST = "case_list_ids:"


@dataclass(frozen=True)
class Variants:
    name: str
    samples: frozenset[str]
    """Every tumour sample that is known to be sequenced."""
    mutants: dict[str, frozenset[str]]
    """For each wanted gene that the file names, the samples with a variant that changes the protein."""
    genes: frozenset[str]


def lists_variants(sheet: Sheet) -> bool:
    return all(id_columns(sheet.header, names) for names in (_GENE, _CLASS, _SAMPLE))


def read_variants(sheet: Sheet, genes: Sequence[str], progress: Progress | None = None) -> Variants:
    """Reads row by row, so memory grows with the samples and not with the variants."""
    at = sheet.positions(id_columns(sheet.header, names)[0] for names in (_GENE, _CLASS, _SAMPLE))
    gene_at, class_at, sample_at = at
    wanted = set(map(column_key, genes))
    is_wanted: dict[str, bool] = {}
    first_rows: dict[str, int] = {}
    changed: dict[str, set[str]] = {}
    for number, cells in sheet.rows(progress, needed=max(at) + 1, leading=max(at) + 1):
        gene, sample = cells[gene_at], cells[sample_at]
        if gene not in is_wanted or sample not in first_rows:
            is_wanted[gene] = column_key(gene) in wanted
            first_rows.setdefault(sample, number)
            if max(len(is_wanted), len(first_rows)) > 2 * MAX_ROWS:
                raise too_large(sheet.name, f"{2 * MAX_ROWS:,} samples or genes")
        if is_wanted[gene]:
            samples = changed.setdefault(column_key(gene), set())
            if _counts(f"{sheet.name}, row {number}", clean(cells[class_at]), clean(sample)):
                samples.add(sample)

    ids = {text: read_id(clean(text), f"{sheet.name}, row {row}") for text, row in first_rows.items()}
    titles = (" ".join(cells) for _, cells in sheet.titles)
    declared = [name for title in titles for name in _names_after(_SEQUENCED_TITLE, title)]
    tumours = frozenset(name for name in (*ids.values(), *declared) if name and not is_normal_sample(name))
    mutants = {
        gene: tumours.intersection(ids[sample] for sample in changed[column_key(gene)])
        for gene in genes
        if column_key(gene) in changed
    }
    return Variants(sheet.name, tumours, mutants, frozenset(is_wanted))


def read_sequenced(source: Source) -> list[str]:
    """The samples in cBioPortal's cases_sequenced.txt, in a plain list, or in a table's id column."""
    with open_grids(source) as grids:
        lines = (" ".join(cells) for _, cells in islice(grids[0].rows(None, WHOLE), 20)) if grids else ()
        with suppress(csv.Error):
            if names := [name for line in lines for name in _names_after(_CASE_LIST, line)]:
                return names
    table = read_sheet(source)
    if named := id_columns(list(table)):
        return list(table[named[0]])
    if len(table.columns) == 1 or table.empty:  # no header: the first line holds ids too
        return [*table.columns, *table.to_numpy().ravel()]
    raise InputError(f"{source} is not a list of samples. Give one id on each line, or a case_id column.")


def _names_after(prefix: str, line: str) -> list[str]:
    return line.removeprefix(prefix).split() if line.startswith(prefix) else []


def _counts(where: str, classification: str, sample: str) -> bool:
    if not sample:
        raise InputError(f"{where} names no sample. Fill it in, or delete the row.")
    kind = squash(classification).removesuffix("mutation")
    if kind not in _COUNTED and kind not in _NOT_COUNTED:
        raise InputError(
            f"{where}: {listed([repr(classification)])} is not a variant class of the MAF format. "
            "Write one such as Missense_Mutation or Silent."
        )
    return kind in _COUNTED
