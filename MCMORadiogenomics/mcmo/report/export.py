"""A study's figures, tables and held-out predictions as files."""

import re
from pathlib import Path
from typing import Any

import pandas as pd

from mcmo.base import FileKind, Progress, StrPath, atomic_path, check_outputs, track
from mcmo.report.parts import Picture, Table
from mcmo.report.section import parts_of
from mcmo.study import Evaluation, Study, Survival
from mcmo.tables import write_csv

_FIGURE = FileKind("a figure that mcmo drew", rb"(?s).{0,2000}(MCMO Radiogenomics|<dc:format>image/svg)")


def export_study(study: Study, folder: StrPath, progress: Progress | None = None) -> None:
    """Write each figure as SVG and as PNG at 300 dpi, and each table and the held-out predictions as CSV."""
    from mcmo.report.drawing import as_file, draw  # matplotlib is slow to import

    tables = {Path(folder, "held-out-predictions.csv"): held_out_predictions(study)}
    pictures = {}
    for part in parts_of(study):
        if isinstance(part, Table) and part.body:
            tables[Path(folder, f"{part.key}.csv")] = part.to_frame()
        elif isinstance(part, Picture):
            pictures[Path(folder, f"{part.key}.svg"), Path(folder, f"{part.key}.png")] = part
    outputs = [(path, _kind_of(frame)) for path, frame in tables.items()] + [
        (path, _FIGURE) for pair in pictures for path in pair
    ]
    check_outputs(outputs, [file.path for file in study.inputs])
    for path, frame in tables.items():
        write_csv(path, frame)
    for paths, picture in track(pictures.items(), "Exporting", len(pictures), progress):
        figure = draw(picture)
        for path in paths:
            with atomic_path(path) as draft:
                draft.write_bytes(as_file(figure, path.suffix[1:]))


def held_out_predictions(study: Study) -> pd.DataFrame:
    """A row per outcome, round and case, with all that the report's statistics are computed from."""
    parts = []
    for outcome, whole in study.items():
        sets = {"external" if study.tested_model else "cross-validation": whole, "test": whole.test_set}
        for name, evaluation in sets.items():
            if evaluation is None:
                continue
            for round_ in range(evaluation.validation.folds.rounds):
                heading = {"case_id": evaluation.case_ids, "gene": outcome, "set": name, "round": round_ + 1}
                parts.append(pd.DataFrame(heading | _round_columns(evaluation, round_)))
    return pd.concat(parts, ignore_index=True)


def _round_columns(evaluation: Evaluation, round_: int) -> dict[str, Any]:
    result = evaluation.validation
    columns = {
        "fold": result.folds.assignment[round_] + 1,
        "label": result.folds.labels.astype(int),
        "score": result.scores[round_],
        "probability": result.probabilities[round_],
        "unlike_training": result.unlike[round_].astype(int),
        "patient_id": evaluation.patient_ids,
    }
    for name, rival in evaluation.rivals.items():
        columns[f"score_{name}"] = rival.scores[round_]
        if rival.probabilities is not None:
            columns[f"probability_{name}"] = rival.probabilities[round_]
    survival = evaluation.finding(Survival)
    if survival:
        columns |= {"time": survival.times, "event": survival.events, "cube_root_of_size": survival.sizes}
    return columns


def _kind_of(frame: pd.DataFrame) -> FileKind:
    """An exported table is known by its first column's name."""
    return FileKind("this table from an earlier export", re.escape(f"{frame.columns[0]},").encode())
