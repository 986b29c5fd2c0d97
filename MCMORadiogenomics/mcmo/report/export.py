"""A study's figures, tables and held-out predictions as files."""

import re
from pathlib import Path

import pandas as pd

from mcmo.base import FileKind, Progress, StrPath, atomic_path, check_outputs, track
from mcmo.report.parts import Picture, Table
from mcmo.report.section import parts_of
from mcmo.study import Study
from mcmo.tables import write_csv

_FIGURE = FileKind("a figure that mcmo drew", rb"(?s).{0,2000}(MCMO Radiogenomics|<dc:format>image/svg)")


def export_study(study: Study, folder: StrPath, progress: Progress | None = None) -> None:
    """Write each figure as SVG, and each table and the held-out predictions as CSV."""
    from mcmo.report.drawing import as_file, draw  # matplotlib is slow to import

    tables = {Path(folder, "held-out-predictions.csv"): held_out_predictions(study)}
    pictures = {}
    for part in parts_of(study):
        if isinstance(part, Table) and part.body:
            tables[Path(folder, f"{part.key}.csv")] = part.to_frame()
        elif isinstance(part, Picture):
            pictures[Path(folder, f"{part.key}.svg")] = part
    outputs = [(path, _kind_of(frame)) for path, frame in tables.items()] + [
        (path, _FIGURE) for path in pictures
    ]
    check_outputs(outputs, [file.path for file in study.inputs])
    for path, frame in tables.items():
        write_csv(path, frame)
    for path, picture in track(pictures.items(), "Exporting", len(pictures), progress):
        with atomic_path(path) as draft:
            draft.write_bytes(as_file(draw(picture), "svg"))


def held_out_predictions(study: Study) -> pd.DataFrame:
    """A row per gene, round and case, with the rivals' scores beside the model's."""
    parts = []
    for gene, whole in study.items():
        sets = {"external" if study.tested_model else "cross-validation": whole, "test": whole.test_set}
        for name, evaluation in sets.items():
            if evaluation is None:
                continue
            result = evaluation.validation
            for round_ in range(result.folds.rounds):
                columns = {
                    "case_id": evaluation.case_ids,
                    "gene": gene,
                    "set": name,
                    "round": round_ + 1,
                    "fold": result.folds.assignment[round_] + 1,
                    "label": result.folds.labels.astype(int),
                    "score": result.scores[round_],
                    "probability": result.probabilities[round_],
                    "unlike_training": result.unlike[round_].astype(int),
                }
                for rival_name, rival in evaluation.rivals.items():
                    columns[f"score_{rival_name}"] = rival.scores[round_]
                parts.append(pd.DataFrame(columns))
    return pd.concat(parts, ignore_index=True)


def _kind_of(frame: pd.DataFrame) -> FileKind:
    """An exported table is known by its first column's name."""
    return FileKind("this table from an earlier export", re.escape(f"{frame.columns[0]},").encode())
