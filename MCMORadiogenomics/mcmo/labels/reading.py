"""Mutation labels by case, from any mix of label files."""

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TypeAlias

import pandas as pd

from mcmo.base import InputError, Progress, track
from mcmo.cohort import CASE_ID, DEFAULT_GENES, LABEL, join_key
from mcmo.labels.genes import default_genes, no_labels, require_genes, unique_names
from mcmo.labels.label_file import LabelFile, agreed_labels
from mcmo.labels.maf import HEADINGS, lists_variants, read_variants
from mcmo.labels.sequenced import Sequenced, sequenced_question, with_sequenced
from mcmo.labels.sheets import open_label_table, read_label_sheet
from mcmo.labels.studies import read_study, study_mutations
from mcmo.labels.variants import pool_single_patients
from mcmo.tables import Source, as_text

Sources: TypeAlias = Source | Iterable[Source]

_DEPTHS = ("*", "*/*", "*/*/*", "*/*/*/*")


def read_labels(
    paths: Sources,
    genes: str | Sequence[str] = (),
    sequenced: Sequenced = None,
    *,
    patients: Iterable[str] = (),
    progress: Progress | None = None,
) -> pd.DataFrame:
    """Labels by case id, a column per gene: 1 for mutant, 0 for wild type and NaN for missing.

    `paths` are spreadsheets, MAF files, or downloads from cBioPortal, the GDC or Xena. TCGA's and CPTAC's
    sample ids become patient ids. With no `genes`, those of VHL, PBRM1 and BAP1 that the files name.
    `sequenced` lists the samples, or names a file of them, that are wild type although a MAF lacks them.
    With `patients`, the rows are theirs alone, and ``sequenced="all"`` stands for them.
    Notes are in ``.attrs["notes"]``.
    """
    asked = unique_names(genes)
    keys = {name: join_key(as_text(name)) for name in ([patients] if isinstance(patients, str) else patients)}
    files, notes = read_label_files(
        paths, asked or (*DEFAULT_GENES, LABEL), sequenced, patients=keys, progress=progress
    )
    names = [name for file in files for name in file.table]
    sources = [file.name for file in files if not file.only_fills]
    found = asked or default_genes(names)
    if not found:
        raise InputError(no_labels(sources))
    require_genes(found, names, sources)
    wanted = set(keys.values())
    columns = {}
    for gene in found:
        labels = [file.labels(gene, file.id_columns[0], only=wanted or None) for file in files]
        ids = sorted(set().union(*(by_id.index for by_id in labels)))
        question = sequenced_question(gene, files, wanted.difference(ids))
        if question:
            raise InputError(question)
        columns[gene] = agreed_labels(
            gene, [(file, by_id.reindex(ids)) for file, by_id in zip(files, labels, strict=True)]
        )
    table = pd.DataFrame(columns, dtype=float).sort_index()
    if keys:
        table = table.reindex(keys.values()).set_axis(list(keys))
    table = table.rename_axis(CASE_ID)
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
    """The files, and notes. `columns` help to find a sheet's header, and `patients` are by case id."""
    given = [paths] if isinstance(paths, str | os.PathLike | pd.DataFrame) else paths
    sources = [found for source in given for found in _unfolded(source)]
    files, lists = [], []
    notes: list[str] = []
    progress_by_file = progress if len(sources) > 1 else None
    for source in track(sources, "Reading the label files", len(sources), progress_by_file):
        mutations = study_mutations(source) if isinstance(source, Path) else None
        if mutations:
            lists.append(read_study(mutations, genes, progress))
            continue
        sheet = open_label_table(source, genes, [*HEADINGS, *columns], progress)
        notes += sheet.notes
        if lists_variants(sheet):
            lists.append(read_variants(sheet, genes, progress))
        else:
            files.append(read_label_sheet(sheet, genes, columns, progress))
    lists = pool_single_patients(lists)
    for variants in lists:
        files.append(variants.label_file())
        notes += variants.notes()
    matrices = [file.name for file in files if file.is_sample_matrix]
    for name in matrices:
        notes.append(f"{name} has 1 for any alteration that was queried, changes of copy number included.")
    if sequenced is not None and (lists or matrices):
        files = with_sequenced(files, lists, sequenced, patients or {})
    elif sequenced is not None:
        notes.append("The list of sequenced samples was not used, as no label file is a MAF.")
    return files, notes


def _unfolded(source: Source) -> Sequence[Source]:
    """A folder is a cBioPortal study, or holds one, or holds MAF files as the GDC delivers them."""
    if isinstance(source, pd.DataFrame):
        return [source]
    folder = Path(source)
    if not os.path.isdir(folder) or study_mutations(folder):  # noqa: PTH112 (never raises)
        return [folder]
    studies = [path for path in sorted(folder.glob("*/")) if path.is_dir() and study_mutations(path)]
    if len(studies) == 1:
        return studies
    paths = [path for depth in _DEPTHS for path in sorted(folder.glob(f"{depth}.maf*"))]
    mafs = [
        path for path in paths if path.name.endswith((".maf", ".maf.gz")) and not path.name.startswith(".")
    ]
    if not mafs:
        raise InputError(
            f"{folder} holds no .maf or .maf.gz file, and is not one cBioPortal study with its "
            "data_mutations.txt. Unpack the download, or give the label file itself."
        )
    return mafs
