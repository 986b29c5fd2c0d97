"""The study report as a page, and its figures and tables as files."""

import re
from pathlib import Path

import pandas as pd

from mcmo.base import Progress, StrPath, atomic_path, check_outputs, track
from mcmo.report.checklists import checklist_table
from mcmo.report.figures import Picture, gene_figures
from mcmo.report.methods import Methods
from mcmo.report.pages import write_page
from mcmo.report.tables import Table, cohort_tables, gene_tables
from mcmo.report.verdicts import cohort_findings, verdict
from mcmo.study import Study
from mcmo.tables import write_csv


def write_report(study: Study, path: StrPath, progress: Progress | None = None) -> None:
    """Write what `mcmo.evaluate` returned as one self-contained HTML page."""
    genes = [
        {
            "name": gene,
            "verdict": verdict(gene, evaluation),
            "tone": "bad" if evaluation.confounders else "good" if evaluation.beats_chance else "warning",
            "figures": gene_figures(study, evaluation),
            "tables": gene_tables(study, evaluation),
            "selection": evaluation.selection,
        }
        for gene, evaluation in track(study.items(), "Drawing figures", len(study), progress)
    ]
    write_page(
        path,
        "study.html",
        study=study,
        synthetic=study.cohort.synthetic,
        genes=genes,
        findings=cohort_findings(study),
        tables=cohort_tables(study),
        methods=Methods(study),
        checklists=checklist_table(study),
    )


def export_study(study: Study, folder: StrPath, progress: Progress | None = None) -> None:
    """Write each figure as SVG, and each table and the held-out predictions as CSV."""
    tables = {
        table.key: _as_frame(table) for table in (*cohort_tables(study).values(), checklist_table(study))
    }
    tables["held-out-predictions"] = held_out_predictions(study)
    figures: dict[str, Picture] = {}
    for place, (gene, evaluation) in enumerate(track(study.items(), "Exporting", len(study), progress), 1):
        # A label's name is the user's text, which may not be a file's name.
        stem = gene if re.fullmatch(r"\w{1,60}", gene) else f"label-{place}"
        tables |= {f"{stem}-{key}": _as_frame(table) for key, table in gene_tables(study, evaluation).items()}
        figures |= {f"{stem}-{key}": picture for key, picture in gene_figures(study, evaluation).items()}

    check_outputs((Path(folder, f"{name}.csv") for name in tables), [file.path for file in study.inputs])
    for name, frame in tables.items():
        write_csv(Path(folder, f"{name}.csv"), frame)
    for name, picture in figures.items():
        with atomic_path(Path(folder, f"{name}.svg")) as draft:
            draft.write_bytes(picture.svg)


def held_out_predictions(study: Study) -> pd.DataFrame:
    """A row per gene, round and case, with the rivals' scores beside the model's."""
    parts = []
    for gene, evaluation in study.items():
        own = "external" if study.tested_model else "cross-validation"
        sets = [(own, evaluation.case_ids, evaluation.validation, evaluation.rivals)]
        if evaluation.test:
            sets.append(("test", evaluation.test_case_ids, evaluation.test, {}))
        for name, case_ids, result, rivals in sets:
            for round_ in range(result.folds.rounds):
                columns = {
                    "case_id": case_ids,
                    "gene": gene,
                    "set": name,
                    "round": round_ + 1,
                    "fold": result.folds.assignment[round_] + 1,
                    "label": result.folds.labels.astype(int),
                    "score": result.scores[round_],
                    "probability": result.probabilities[round_],
                    "unlike_training": result.unlike[round_].astype(int),
                }
                parts.append(
                    pd.DataFrame(columns | {f"score_{n}": r.scores[round_] for n, r in rivals.items()})
                )
    return pd.concat(parts, ignore_index=True)


def _as_frame(table: Table) -> pd.DataFrame:
    return pd.DataFrame(table.rows[1:], columns=table.rows[0])
