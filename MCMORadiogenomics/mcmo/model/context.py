"""What the features cannot show: another organ, another contrast phase, another scanner."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from mcmo.imaging import named_like_organ
from mcmo.learning import Columns
from mcmo.tables import loose_name, read_category

if TYPE_CHECKING:
    from mcmo.model.model import Model


def context_doubts(model: "Model", segment_name: str | None, phase: str | None) -> list[str]:
    doubts = []
    if segment_name and named_like_organ(segment_name):
        doubts.append(f"The segment '{segment_name}' is named like an organ, not a tumour.")
    if len(model.phases) == 1 and read_category(phase, model.phases) not in ("", *model.phases):
        doubts.append(f"The model was trained on the {model.phase} phase, and this scan is {phase}.")
    return doubts


def unseen_notes(model: "Model", given: Mapping[str, Sequence[object]] | Columns) -> list[str]:
    """On each scanner, site or category among these columns that training did not learn from."""
    by_name = {loose_name(name): values for name, values in given.items()}
    seen = {variable.name: variable.categories for variable in model.clinical if variable.categories}
    notes = []
    for column, categories in (seen | model.scanners).items():
        for value in dict.fromkeys(by_name.get(loose_name(column), ())):
            name = read_category(value, categories)
            notes.append(_unseen_note(model, column, name, is_new=name not in ("", *categories)))
    return list(filter(None, dict.fromkeys(notes)))


def _unseen_note(model: "Model", column: str, name: str, *, is_new: bool) -> str:
    training = "Training never saw" if is_new else "Training had too few patients with"
    for gene in model.genes.values():
        preparation = gene.predictor.preparation
        if (
            preparation.combat
            and preparation.batch_column == column
            and name not in preparation.combat.batches
        ):
            return f"{training} {column} '{name or 'unknown'}', so it is not harmonised but used as measured."
        for encoding in gene.predictor.encodings:
            if encoding.name == column and encoding.categories and name not in ("", *encoding.categories):
                return f"{training} {column} '{name}', so it counts as unknown."
    if is_new and column in model.scanners:
        return f"{training} {column} '{name}'. The model may do worse on its scans."
    return ""
