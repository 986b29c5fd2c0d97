"""Prediction from one scan."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from mcmo.base import Floats, InputError, Progress, StrPath
from mcmo.features import Features, measure, measure_variants, region_for
from mcmo.imaging import Region
from mcmo.model.context import context_doubts, unseen_batch_notes
from mcmo.model.predicted import PredictedCase
from mcmo.model.prediction import Prediction, explained, predict_rows
from mcmo.model.variables import parse_columns
from mcmo.tables import loose_name

if TYPE_CHECKING:
    import SimpleITK as sitk

    from mcmo.model.model import Model


@dataclass(frozen=True)
class CaseResult:
    model: "Model"
    region: Region
    features: Features
    clinical: dict[str, float | str]
    predictions: dict[str, Prediction]
    notes: tuple[str, ...]

    def named(self, case_id: str, scan: Mapping[str, str] | None = None) -> PredictedCase:
        return PredictedCase(case_id, self.predictions, dict(scan or {}), self.region.contour_hash())

    def to_json(self, case_id: str) -> list[dict[str, Any]]:
        return self.named(case_id).to_json(self.model.checksum)


def predict_scan(
    model: "Model",
    image: "StrPath | sitk.Image",
    mask: "StrPath | sitk.Image",
    segment: str | int | None = None,
    *,
    clinical: Mapping[str, object] | None = None,
    phase: str | None = None,
    context_mm: float = 0.0,
    progress: Progress | None = None,
) -> CaseResult:
    """``context_mm`` keeps that much of the CT around the tumour, for a picture."""
    region = region_for(image, mask, segment, model.scan_settings(), context_mm=context_mm)
    return predict_region(model, region, clinical or {}, phase, progress)


def predict_region(
    model: "Model",
    region: Region,
    clinical: Mapping[str, object],
    phase: str | None,
    progress: Progress | None,
) -> CaseResult:
    settings = model.scan_settings()
    given = {name: [value] for name, value in {**region.acquisition, **clinical}.items()}
    columns = parse_columns(model.clinical, given)
    features = measure(region, settings)
    row = _model_row(model, features)

    variants = measure_variants(region, settings, progress)
    contour_rows = {name: _model_row(model, variant) for name, variant in variants.items()}
    notes = (*model.notes, *features.notes, *unseen_batch_notes(model, columns))

    doubts = context_doubts(model, region.segment_name, phase)
    predictions = {}
    for name, gene in model.genes.items():
        (prediction,) = predict_rows(gene, row[None], columns, notes)
        prediction = explained(prediction, gene, model.feature_names, row, columns, contour_rows)
        predictions[name] = prediction.doubted(doubts)
    used = {name: column.item() for name, column in columns.items()}
    return CaseResult(model, region, features, used, predictions, notes)


def _model_row(model: "Model", features: Features) -> Floats:
    measured = {loose_name(name): value for name, value in features.items()}
    missing = [name for name in model.feature_names if loose_name(name) not in measured]
    if missing:
        raise InputError(
            f"The extraction settings in {model.name} do not produce {len(missing)} of its features, such as "
            f"{missing[0]}. Train it again with the settings that made its table, or predict from a table."
        )
    return np.array([measured[loose_name(name)] for name in model.feature_names])
