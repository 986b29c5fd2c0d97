"""The steps that need more than the features: second readings, and each case's scanner."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from mcmo.base import Bools, Floats, InputError, Stored, option
from mcmo.learning.cases import Cases, Columns, Scorer
from mcmo.learning.plan import Plan
from mcmo.learning.steps.agreement import icc, paired_readings
from mcmo.learning.steps.combat import ComBat, fit_combat

_FEWEST_REREAD = 5


@dataclass(frozen=True)
class Preparation(Stored):
    kept: Bools
    """The features that agreed well enough between readings."""
    batch_column: str | None = None
    combat: ComBat | None = None

    def __call__(self, values: Floats, columns: Columns) -> Floats:
        kept = values[:, self.kept]
        if self.combat is None or self.batch_column is None:
            return kept
        return self.combat.transform(kept, columns[self.batch_column].tolist())

    def before(self, score: Callable[[Floats], Floats]) -> Scorer:
        """A scorer of measured features, from one of prepared features."""
        return lambda values, columns: score(self(values, columns))

    def on_all_features(self, usage: Floats) -> Floats:
        """Spread per-classifier values for the kept features over all the measured ones."""
        spread = np.zeros((len(usage), len(self.kept)))
        spread[:, self.kept] = usage
        return spread


def fit_preparation(cases: Cases, plan: Plan) -> Preparation:
    kept = _reproducible_features(cases, plan.min_icc)
    if plan.harmonize is None:
        return Preparation(kept)
    combat = fit_combat(cases.values[:, kept], cases.columns[plan.harmonize].tolist(), cases.patients)
    return Preparation(kept, plan.harmonize, combat)


def _reproducible_features(cases: Cases, min_icc: float | None) -> Bools:
    if min_icc is None:
        return np.ones(len(cases.feature_names), dtype=bool)
    readings = np.empty(0) if cases.repeats is None else paired_readings(cases.values, cases.repeats)
    if len(readings) < _FEWEST_REREAD:
        raise InputError(
            f"{option('min_icc')} needs a second reading of at least {_FEWEST_REREAD} cases in every "
            f"training fold, and one has {len(readings)}. Add a second reader, or extract the cohort "
            f"with {option('stability')}."
        )
    kept = icc(readings) >= min_icc
    if not kept.any():
        raise InputError(
            f"No feature has an ICC of {min_icc:g} or more in one training fold. Lower {option('min_icc')}."
        )
    return kept
