"""Where and how the analysed patients were scanned, as the methods must state it."""

from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np

from mcmo.base import Stored
from mcmo.cohort import PHASE
from mcmo.study.columns import site_columns
from mcmo.study.held_out import HeldOut


@dataclass(frozen=True)
class Setting(Stored):
    kind: ClassVar[str] = "setting"
    phases: dict[str, int]
    """Patients by contrast phase."""
    sources: dict[str, int]
    """For each column of sites or scanners, how many values it has."""
    from_new_sources: dict[str, int]
    """For those columns in a test set, the patients with a value that training never had."""
    harmonised: int | None
    """Of a test set's patients, those whose features ComBat changed. None without ComBat."""
    missing_values: int

    @classmethod
    def of(cls, held_out: HeldOut) -> Self:
        dataset, cases = held_out.inquiry.dataset, held_out.cases
        phases = held_out.patients_by(held_out.text(PHASE)) if PHASE in dataset.columns else {}
        sources, from_new_sources = {}, {}
        for column in site_columns(dataset, held_out.inquiry.options):
            names = held_out.text(column)
            sources[column] = len(set(names) - {""})
            if sources[column] and held_out.seen.get(column):
                is_new = ~np.isin(names, ["", *held_out.seen[column]])
                from_new_sources[column] = len(set(cases.patients[is_new]))
        missing_values = int((~np.isfinite(cases.values)).sum())
        return cls(phases, sources, from_new_sources, _harmonised(held_out), missing_values)

    def to_json(self) -> dict[str, Any]:
        return {}


def _harmonised(held_out: HeldOut) -> int | None:
    preparation = held_out.predictor and held_out.predictor.preparation
    if not (held_out.is_test and preparation and preparation.combat and preparation.batch_column):
        return None
    known = np.isin(held_out.cases.columns[preparation.batch_column], preparation.combat.batches)
    return len(set(held_out.cases.patients[known]))
