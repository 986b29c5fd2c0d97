"""Prediction from one patient's scans."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import compress
from typing import TYPE_CHECKING, Any

import numpy as np

from mcmo.base import Floats, InputError, Progress
from mcmo.features import Features, PhasedName, combine_phases, measure, measure_variants
from mcmo.imaging import Region
from mcmo.model.context import context_doubts, unseen_notes
from mcmo.model.predicted import PredictedCase
from mcmo.model.prediction import Prediction
from mcmo.model.scans import by_phase
from mcmo.model.scoring import explained, predict_rows, with_nudged_outlines
from mcmo.model.variables import parse_columns
from mcmo.tables import loose_name

if TYPE_CHECKING:
    from mcmo.model.model import Model


@dataclass(frozen=True, repr=False)
class CaseResult:
    model: "Model"
    regions: dict[str, Region]
    """By phase. A model of one phase has one region, under an empty name."""
    features: Features
    clinical: dict[str, float | str]
    predictions: dict[str, Prediction]
    notes: tuple[str, ...]

    def __repr__(self) -> str:
        return f"<CaseResult: {list(self.predictions.values())}>"

    @property
    def region(self) -> Region:
        """The first on which the outline was drawn, and not carried from another phase."""
        return min(self.regions.values(), key=lambda region: region.carried_mm is not None)

    def named(self, case_id: str, scan: Mapping[str, str] | None = None) -> PredictedCase:
        return PredictedCase(case_id, self.predictions, dict(scan or {}), self.region.contour_hash())

    def to_json(self, case_id: str) -> list[dict[str, Any]]:
        return self.named(case_id).to_json(self.model.checksum)


def predict_regions(
    model: "Model",
    given: Region | Mapping[str, Region],
    clinical: Mapping[str, object],
    phase: str | None,
    progress: Progress | None,
) -> CaseResult:
    settings, regions = model.scan_settings(), by_phase(model, given)
    if isinstance(given, Mapping) and len(given) == 1:
        (phase,) = given
    first = next(iter(regions.values()))
    facts: dict[str, list[object]] = {}
    for name, value in (*first.acquisition.items(), *clinical.items()):
        if value != "" or name not in facts:  # an empty cell of a list does not hide what the CT says
            facts[name] = [value]
    columns = parse_columns(model.clinical, facts)
    measured = {name: measure(region, settings, progress) for name, region in regions.items()}
    features = _side_by_side(measured)
    row = _model_row(model, features)
    nudged_rows = _nudged_rows(model, regions, measured, progress)

    notes = (*model.notes, *features.notes, *unseen_notes(model, facts))
    doubts = []
    for segment_name in dict.fromkeys(region.segment_name for region in regions.values()):
        doubts += context_doubts(model, segment_name, phase)
    predictions = {}
    for outcome, gene in model.genes.items():
        (prediction,) = predict_rows(model, outcome, row[None], columns)
        prediction = explained(prediction, gene.predictor, model.feature_names, row, columns)
        prediction = with_nudged_outlines(prediction, gene.predictor, nudged_rows, columns)
        predictions[outcome] = replace(prediction, notes=notes).doubted(doubts)
    used = {name: column.item() for name, column in columns.items()}
    return CaseResult(model, regions, features, used, predictions, notes)


def _nudged_rows(
    model: "Model", regions: Mapping[str, Region], drawn: Mapping[str, Features], progress: Progress | None
) -> dict[str, Floats]:
    """The model's features under each nudge of the outline. Only those that move a score are measured."""
    used = np.any([gene.predictor.feature_usage.any(axis=0) for gene in model.genes.values()], axis=0)
    wanted = [PhasedName.parse(name).feature for name in compress(model.feature_names, used)]
    by_nudge: dict[str, dict[str, Features]] = {}
    for phase, region in regions.items():
        for nudge, features in measure_variants(region, model.settings, progress, only=wanted).items():
            by_nudge.setdefault(nudge, {})[phase] = Features({**drawn[phase], **features})
    rows = {}
    for nudge, measured in by_nudge.items():
        if len(measured) == len(regions):
            rows[nudge] = _model_row(model, _side_by_side(measured))
    return rows


def _side_by_side(measured: Mapping[str, Features]) -> Features:
    first = next(iter(measured.values()))
    if len(measured) == 1:
        return first
    shared = [note for note in first.notes if all(note in other.notes for other in measured.values())]
    rows, notes = {}, list(shared)
    for phase, features in measured.items():
        rows[phase] = np.array([features[name] for name in first])
        notes += [f"In the {phase} phase: {note}" for note in features.notes if note not in shared]
    row, names = combine_phases(rows, list(first))
    return Features(dict(zip(names, row, strict=True)), notes)


def _model_row(model: "Model", features: Features) -> Floats:
    measured = {loose_name(name): value for name, value in features.items()}
    missing = [name for name in model.feature_names if loose_name(name) not in measured]
    if missing:
        raise InputError(
            f"The extraction settings in {model.name} do not produce {len(missing)} of its features, such as "
            f"{missing[0]}. Train it again with the settings that made its table, or predict from a table."
        )
    return np.array([measured[loose_name(name)] for name in model.feature_names])
