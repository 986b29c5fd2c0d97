"""Lists of variants, one to a row: a MAF, or the tables of mutations that cBioPortal and Xena offer."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence

import pandas as pd

from mcmo.base import InputError, Progress, listed
from mcmo.cohort import id_columns, is_normal_sample, join_key, read_id
from mcmo.labels.calls import Call, has_failed, is_counted, is_uncertain, is_withdrawn
from mcmo.labels.variants import Variants
from mcmo.tables import MAX_ROWS, Table, loose_name, too_large

# The names of each column as `loose_name` spells them, the likeliest first. VEP's Gene is Ensembl's id.
_NEEDED = {
    "gene": ("hugosymbol", "genesymbol", "symbol", "gene"),
    "class": ("variantclassification", "mutationtype", "effect", "consequence", "oneconsequence"),
    "sample": ("tumorsamplebarcode", "sampleid", "caseid", "sample", "patientid", "ind"),
}
_OPTIONAL = {
    "status": ("mutationstatus", "ms"),
    "validation": ("validationstatus", "vs"),
    "filter": ("filter",),
    "gdc_filter": ("gdcfilter",),
}
HEADINGS = (*_NEEDED["gene"], *_NEEDED["class"])
_SEQUENCED_TITLE = re.compile(r"^#sequenced_samples:(.*)", re.MULTILINE)
_MOST_NAMES = 2 * MAX_ROWS


def lists_variants(sheet: Table) -> bool:
    return all(id_columns(sheet.header, names) for names in _NEEDED.values())


def read_variants(
    sheet: Table, genes: Sequence[str], progress: Progress | None = None, left_out: Collection[str] = ()
) -> Variants:
    """Each patient's call in these genes. `left_out` are further classes that do not count."""
    rows, samples, symbols = _rows_of_genes(sheet, genes, progress)
    unnamed = rows.index[rows["sample"] == ""]
    if not unnamed.empty:
        raise InputError(f"{sheet.name}, row {unnamed[0]} names no sample. Fill it in, or delete the row.")
    titles = "\n".join(" ".join(cells) for _, cells in sheet.titles)
    declared = " ".join(_SEQUENCED_TITLE.findall(titles)).split()
    tumours = [name for name in (*samples, *declared) if name and not is_normal_sample(name)]
    keys = {name: join_key(read_id(name, sheet.name)) for name in tumours}
    rows["call"] = [
        _call(f"{sheet.name}, row {at}", row, left_out) for at, row in rows.to_dict("index").items()
    ]
    rows["key"] = rows["sample"].map(keys.get)

    calls = rows.groupby(["key", "gene"])["call"].max().unstack()
    calls = calls.reindex(index=sorted(set(keys.values())), columns=sorted(set(rows["gene"])))
    return Variants(
        name=sheet.name,
        calls=calls.fillna(Call.WILD_TYPE).astype(int),
        genes=frozenset(symbols - {""}),
        usual_count=float(pd.Series(samples, dtype=float).median()),
        names_sequenced=bool(declared),
    )


def _columns(header: Sequence[str]) -> dict[str, str]:
    """By its name in the header, what each column that matters holds."""
    names = _NEEDED | _OPTIONAL
    if id_columns(header, ["effect"]):  # Xena's row for a sample with no variant has no barcode
        names["sample"] = ("sample", *names["sample"])
    return {id_columns(header, names[role])[0]: role for role in names if id_columns(header, names[role])}


def _rows_of_genes(
    sheet: Table, genes: Sequence[str], progress: Progress | None
) -> tuple[pd.DataFrame, Counter[str], set[str]]:
    """These genes' distinct rows, each sample's count of rows, and every gene. The rest is not held."""
    roles = _columns(sheet.header)
    needed = [name for name in roles if roles[name] in _NEEDED]
    wanted = {loose_name(gene): gene for gene in genes}
    symbols: set[str] = set()
    spelled: dict[str, str] = {}
    samples: Counter[str] = Counter()
    rows = pd.DataFrame(columns=list(roles.values()), dtype=object)
    for chunk in sheet.chunks(list(roles), required=needed, progress=progress):
        chunk = chunk.rename(columns=roles)
        for symbol in set(chunk["gene"].unique()) - symbols:
            symbols.add(symbol)
            if loose_name(symbol) in wanted:
                spelled[symbol] = wanted[loose_name(symbol)]
        samples.update(chunk["sample"].value_counts().to_dict())
        rows = pd.concat([rows, chunk[chunk["gene"].isin(spelled)]]).drop_duplicates()
        if max(len(symbols), len(samples)) > _MOST_NAMES:
            raise too_large(sheet.name, f"{_MOST_NAMES:,} samples or genes")
    rows = rows.reindex(columns=[*_NEEDED, *_OPTIONAL], fill_value="")
    return rows.assign(gene=rows["gene"].map(spelled)), samples, symbols


def _call(where: str, row: Mapping[str, str], left_out: Collection[str]) -> Call:
    counts = is_counted(row["class"], row["gene"])
    if counts is None:
        raise InputError(
            f"{where}: {listed([repr(row['class'])])} is not a variant class of the MAF format or a "
            "consequence of VEP. Write one such as Missense_Mutation or Silent."
        )
    if not counts or row["class"] in left_out:
        return Call.WILD_TYPE
    if is_withdrawn(row["status"]) or loose_name(row["validation"]) == "redacted":
        return Call.WITHDRAWN
    if has_failed(f"{row['filter']},{row['gdc_filter']}") or loose_name(row["validation"]) == "invalid":
        return Call.FAILED
    return Call.LIKELY_MUTANT if is_uncertain(row["class"]) else Call.MUTANT
