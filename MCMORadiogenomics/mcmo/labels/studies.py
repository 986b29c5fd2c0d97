"""A cBioPortal study's folder: its variants, the samples that it sequenced, and each one's gene panel."""

import glob
import os
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd
from bs4 import UnicodeDammit

from mcmo.base import InputError, Progress, StrPath
from mcmo.cohort import PATIENT_ID, id_columns, is_normal_sample, join_key, open_case_table
from mcmo.labels.calls import Call
from mcmo.labels.maf import HEADINGS, lists_variants, read_variants
from mcmo.labels.variants import Variants
from mcmo.tables import find_columns, is_missing, loose_name

_MUTATIONS = ("data_mutations.txt", "data_mutations_extended.txt", "data_mutations.txt.gz")
_CASE_LISTS = ("case_lists/*_sequenced.txt", "cases_sequenced.txt")
_PANEL_MATRICES = ("data_gene_panel_matrix.txt", "data_gene_matrix.txt")
_WHOLE_EXOME = frozenset({"wxs", "wgs", "wxswgs", "wes"})
_MOST_BYTES = 10**7
_PROPERTY = re.compile(r"^[ \t]*(\w+)[ \t]*:(.*)", re.MULTILINE)


def read_properties(path: StrPath) -> dict[str, str]:
    """The `name: value` lines of cBioPortal's meta files, case lists and panels."""
    try:
        with Path(path).open("rb") as file:
            start = file.read(_MOST_BYTES)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror or error}.") from error
    text = UnicodeDammit(start + b"\n", user_encodings=["utf-8", "latin-1"]).unicode_markup
    return {name: value.strip() for name, value in _PROPERTY.findall(str(text).replace("\r", "\n"))}


def study_mutations(path: Path) -> Path | None:
    """The list of variants of a study, given its folder, or that file where panels lie beside it."""
    if path.name in _MUTATIONS and not _panels(path.parent).empty:
        return path
    return _data_file(path, "MUTATION_EXTENDED", _MUTATIONS) if os.path.isdir(path) else None  # noqa: PTH112


def read_study(mutations: Path, genes: Sequence[str], progress: Progress | None) -> Variants:
    folder = mutations.parent
    meta = _meta(folder, "MUTATION_EXTENDED")
    sheet = open_case_table(mutations, HEADINGS, progress)
    if not lists_variants(sheet):
        raise InputError(f"{mutations} lacks a gene, a variant class or a sample column. Download it again.")
    left_out = re.split(r"\s*,\s*", meta.get("variant_classification_filter", ""))
    variants = read_variants(sheet, genes, progress, left_out)

    case_list = _first(folder, _CASE_LISTS)
    samples = read_properties(case_list).get("case_list_ids", "").split() if case_list else []
    panels = _panels(folder)
    sequenced = [join_key(name) for name in samples if not is_normal_sample(name)] + list(panels.index)
    calls = variants.calls.reindex(
        sorted({*variants.calls.index, *sequenced}), fill_value=Call.WILD_TYPE.value
    )
    others = pd.Series(meta.get("gene_panel", "WXS"), index=calls.index.difference(panels.index))
    return replace(
        variants,
        calls=_within_panels(calls, pd.concat([panels, others]), _gene_lists(folder)),
        names_sequenced=variants.names_sequenced or bool(sequenced),
        names_panels=not panels.empty or "gene_panel" in meta,
        patient_of=_sample_column(_first(folder, ["data_clinical_sample.txt"]), PATIENT_ID).to_dict(),
    )


def _within_panels(
    calls: pd.DataFrame, panels: "pd.Series[str]", gene_lists: dict[str, set[str]]
) -> pd.DataFrame:
    """Studies seldom ship their panels' genes. A panel without them covers those in which it made a call."""
    calls = calls.copy()
    for gene in calls:
        called = calls.index[calls[gene] > Call.WILD_TYPE]
        covering = set(panels[panels.index.isin(called)]) - set(gene_lists)
        covering |= {panel for panel in gene_lists if loose_name(gene) in gene_lists[panel]}
        is_covered = panels.isin(covering) | panels.map(loose_name).isin(_WHOLE_EXOME)
        is_unknown = ~calls.index.isin(panels.index[is_covered]) & (calls[gene] < Call.FAILED)
        calls.loc[is_unknown, gene] = Call.NOT_ON_PANEL.value
    return calls


def _panels(folder: Path) -> "pd.Series[str]":
    """By sample, its panel. NA is no panel: the sample had an exome if it was sequenced at all."""
    matrix = _data_file(folder, "GENE_PANEL_MATRIX", _PANEL_MATRICES)
    return _sample_column(matrix, _meta(folder, "MUTATION_EXTENDED").get("stable_id", "mutations"))


def _gene_lists(folder: Path) -> dict[str, set[str]]:
    lists = {}
    for path in sorted([*folder.glob("*panel*.txt"), *folder.glob("*panel*/*.txt")]):
        panel = read_properties(path)
        if "stable_id" in panel and "gene_list" in panel:
            lists[panel["stable_id"]] = set(map(loose_name, panel["gene_list"].split()))
    return lists


def _sample_column(path: Path | None, name: str) -> "pd.Series[str]":
    """A column's filled cells by sample, or none if there is no such file or column."""
    sheet = open_case_table(path, [name]) if path else None
    header = sheet.header if sheet else []
    columns = [*id_columns(header, ["sampleid"]), *find_columns([name], header).values()]
    if sheet is None or len(columns) < 2:
        return pd.Series(dtype=object)
    cells = sheet.read(columns).set_index(columns[0])[columns[1]]
    is_used = [
        bool(sample) and not is_normal_sample(sample) and not is_missing(cell)
        for sample, cell in cells.items()
    ]
    return cells.loc[is_used].rename(join_key)


def _meta(folder: Path, alteration_type: str) -> dict[str, str]:
    for path in sorted(folder.glob("meta_*.txt")):
        meta = read_properties(path)
        is_uncalled = meta.get("stable_id", "").endswith("uncalled")
        if meta.get("genetic_alteration_type") == alteration_type and not is_uncalled:
            return meta
    return {}


def _data_file(folder: Path, alteration_type: str, usual_names: Sequence[str]) -> Path | None:
    named = Path(_meta(folder, alteration_type).get("data_filename", "")).name
    return _first(folder, [glob.escape(named), *usual_names] if named else usual_names)


def _first(folder: Path, patterns: Sequence[str]) -> Path | None:
    for pattern in patterns:
        found = min(folder.glob(pattern), default=None)
        if found:
            return found
    return None
