"""Whether another column, and not the tumour, could be what a model has learned."""

from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np

from mcmo.base import Stored, json_numbers, track
from mcmo.study.columns import is_scan_column, possible_confounders
from mcmo.study.held_out import HeldOut
from mcmo.validation import ColumnCheck, check_column, intervals_json, repeated_folds, strata_of

GAPS = "pattern of missing features"
_MOST_UNANNOUNCED = 20


@dataclass(frozen=True)
class Confounders(Stored):
    kind: ClassVar[str] = "confounders"
    checks: dict[str, ColumnCheck]
    declarable: tuple[str, ...] = ()
    """The columns among them that the user may know to describe the patient."""
    telltale_features: tuple[str, ...] = ()
    """Features with no known name that nearly give the label alone."""

    @classmethod
    def of(cls, held_out: HeldOut) -> Self | None:
        inquiry, cases, validation = held_out.inquiry, held_out.cases, held_out.validation
        folds = repeated_folds(
            cases.labels, cases.together, None, rounds=4, n_folds=5, seed=inquiry.plan.seed
        )
        columns = {}
        for name in possible_confounders(inquiry.dataset, inquiry.options, held_out.outcome):
            values = np.asarray(inquiry.dataset.variable(name, dates_as_days=True))[cases.rows]
            if strata_of(values).any():
                columns[name] = values
        progress = inquiry.workers.progress if len(columns) > _MOST_UNANNOUNCED else None
        checks = {}
        for name in track(columns, f"Checking columns against {held_out.outcome}", len(columns), progress):
            checks[name] = check_column(columns[name], validation, folds)

        # Within either of two columns, a model may still be living off the other.
        linked = [name for name, check in checks.items() if check.predicts_label and not check.explains_model]
        if len(linked) > 1:
            together = np.column_stack([strata_of(columns[name]) for name in linked])
            joint = replace(
                check_column(together, validation, folds),
                p_value=min(checks[name].p_value for name in linked),
            )
            if joint.explains_model:
                checks[" with ".join(linked)] = joint

        gaps = np.unique(~np.isfinite(cases.values), axis=1)
        gaps = gaps[:, gaps.any(axis=0) & ~gaps.all(axis=0)]
        if gaps.size:
            checks[GAPS] = check_column(gaps.astype(np.int64), validation, folds)
        for name in checks.keys() & held_out.confounders:
            checks[name] = replace(checks[name], known_to_predict=True)

        declarable = tuple(name for name in columns if not is_scan_column(inquiry.dataset, name))
        telltales = (
            () if held_out.is_test else tuple(inquiry.dataset.telltale_features.get(held_out.outcome, ()))
        )
        return cls(checks, declarable, telltales) if checks or telltales else None

    def to_json(self) -> dict[str, Any]:
        checks = {}
        for name, check in self.checks.items():
            figures = intervals_json({"alone": check.alone, "within": check.within})
            checks[name] = json_numbers(figures | {"p_value": check.p_value})
        return {"sites": checks} if checks else {}
