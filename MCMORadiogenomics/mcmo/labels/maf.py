"""Lists of variants, one to a row: a MAF, or cBioPortal's data_mutations.txt and table of mutations."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from mcmo.base import InputError, Progress, listed
from mcmo.cohort import id_columns, is_normal_sample, join_key, read_id
from mcmo.tables import MAX_ROWS, Table, loose_name, too_large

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
_SEQUENCED_TITLE = re.compile(r"^#sequenced_samples:(.*)", re.MULTILINE)
_MOST_NAMES = 2 * MAX_ROWS


@dataclass(frozen=True, eq=False)
class Variants:
    name: str
    mutant: pd.DataFrame
    """A row for each patient known to be sequenced, and a column for each wanted gene that the file names."""
    genes: frozenset[str]
    """Every gene that the file names."""


def lists_variants(sheet: Table) -> bool:
    return all(id_columns(sheet.header, names) for names in (_GENE, _CLASS, _SAMPLE))


def read_variants(sheet: Table, genes: Sequence[str], progress: Progress | None = None) -> Variants:
    """Reads a part at a time, so memory grows with the samples and not with the variants."""
    columns = [id_columns(sheet.header, names)[0] for names in (_GENE, _CLASS, _SAMPLE)]
    wanted = {loose_name(gene): gene for gene in genes}
    symbols: dict[str, str | None] = {}
    ids: dict[str, str] = {}
    mutants: dict[str, set[str]] = {}
    for chunk in sheet.chunks(columns, required=columns, progress=progress):
        variants = chunk.set_axis(["gene", "class", "sample"], axis=1)
        for symbol in set(variants["gene"].unique()).difference(symbols):
            symbols[symbol] = wanted.get(loose_name(symbol))
        for row, sample in variants["sample"].drop_duplicates().items():
            ids[sample] = read_id(sample, f"{sheet.name}, row {row}")
        if max(len(symbols), len(ids)) > _MOST_NAMES:
            raise too_large(sheet.name, f"{_MOST_NAMES:,} samples or genes")
        ours = variants[variants["gene"].isin([symbol for symbol in symbols if symbols[symbol]])]
        for row, symbol, kind, sample in ours.drop_duplicates().itertuples():
            samples = mutants.setdefault(str(symbols[symbol]), set())
            if _counts(f"{sheet.name}, row {row}", kind, ids[sample]):
                samples.add(ids[sample])

    titles = "\n".join(" ".join(cells) for _, cells in sheet.titles)
    samples = {*ids.values(), *" ".join(_SEQUENCED_TITLE.findall(titles)).split()}
    tumours = pd.Index([name for name in samples if name and not is_normal_sample(name)], dtype=object)
    mutant = pd.DataFrame({gene: tumours.isin(mutants[gene]) for gene in sorted(mutants)}, index=tumours)
    return Variants(sheet.name, mutant.groupby(join_key).any(), frozenset(symbols))


def pool_single_patients(lists: list[Variants]) -> list[Variants]:
    """The GDC gives one file per patient, and such a file names a gene only if it is mutated."""
    single = [variants for variants in lists if len(variants.mutant) == 1]
    if len(single) < 2:
        return lists
    mutant = pd.concat(variants.mutant for variants in single).eq(True).groupby(level=0).any()
    genes = frozenset().union(*(variants.genes for variants in single))
    pooled = Variants(f"The set of {len(single)} single-patient files", mutant, genes)
    return [pooled, *(variants for variants in lists if variants not in single)]


def _counts(where: str, classification: str, sample: str) -> bool:
    if not sample:
        raise InputError(f"{where} names no sample. Fill it in, or delete the row.")
    kind = loose_name(classification).removesuffix("mutation")
    if kind not in _COUNTED and kind not in _NOT_COUNTED:
        raise InputError(
            f"{where}: {listed([repr(classification)])} is not a variant class of the MAF format. "
            "Write one such as Missense_Mutation or Silent."
        )
    return kind in _COUNTED
