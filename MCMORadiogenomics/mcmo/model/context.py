"""Doubts that the features cannot raise: another organ, another contrast phase, another scanner."""

from typing import TYPE_CHECKING

from mcmo.imaging import named_like_organ
from mcmo.learning import Columns
from mcmo.tables import read_category

if TYPE_CHECKING:
    from mcmo.model.model import Model


def context_doubts(model: "Model", segment_name: str | None, phase: str | None) -> list[str]:
    doubts = []
    if segment_name and named_like_organ(segment_name):
        doubts.append(f"The segment '{segment_name}' is named like an organ, not a tumour.")
    if model.phase and read_category(phase, [model.phase]) not in ("", model.phase):
        doubts.append(f"The model was trained on the {model.phase} phase, and this scan is {phase}.")
    return doubts


def unseen_batch_notes(model: "Model", columns: Columns) -> list[str]:
    notes: dict[str, None] = {}
    for gene in model.genes.values():
        column, combat = gene.predictor.preparation.batch_column, gene.predictor.preparation.combat
        if column and combat:
            for batch in sorted(set(columns[column].tolist()) - set(combat.batches)):
                note = f"Training had too few cases of {column} '{batch or 'unknown'}' to harmonise it"
                notes[f"{note}, so its features are used as measured."] = None
    return list(notes)
