"""Survival by held-out prediction. No model is trained on it."""

from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd

from mcmo.base import Floats, InputError, Stored, json_numbers, option
from mcmo.dataset import Dataset
from mcmo.study.held_out import HeldOut
from mcmo.validation import Interval, Prognosis, assess_prognosis

_FEWEST_EVENTS = 2


@dataclass(frozen=True)
class Survival(Stored):
    kind: ClassVar[str] = "survival"
    times: Floats
    """This and the next two have a value per case, which is NaN where it is missing."""
    events: Floats
    sizes: Floats
    """As Cox's model takes them: the cube root of a volume."""
    prognosis: Prognosis | None
    """None where too few of these patients had an event."""

    @classmethod
    def of(cls, held_out: HeldOut) -> Self | None:
        dataset, columns, rows = (
            held_out.inquiry.dataset,
            held_out.inquiry.options.survival,
            held_out.cases.rows,
        )
        if not columns:
            return None
        times, events = (column[rows] for column in survival_columns(dataset, columns))
        sizes = np.full(len(rows), np.nan) if dataset.size is None else np.cbrt(dataset.size[rows])
        patients = cls(times, events, sizes, None).by_patient(
            held_out.patient_ids, held_out.validation.scores
        )
        if patients["event"].sum() < _FEWEST_EVENTS:
            return cls(times, events, sizes, None) if len(patients) or not held_out.is_test else None
        return cls(times, events, sizes, assess_prognosis(*(patients[name].to_numpy() for name in patients)))

    def by_patient(self, patient_ids: Any, scores: Floats) -> pd.DataFrame:
        """Those with a follow-up: the time, the event, the mean held-out score and the largest tumour."""
        cases = pd.DataFrame(
            {"time": self.times, "event": self.events, "score": scores.mean(axis=0), "size": self.sizes}
        )
        rules = {"time": "max", "event": "max", "score": "mean", "size": "max"}
        patients = cases.groupby(np.asarray(patient_ids)).agg(rules).dropna(subset=["time", "event"])
        return patients.astype({"event": bool})

    def to_json(self) -> dict[str, Any]:
        if self.prognosis is None:
            return {"survival": None}
        figures = {}
        for name, value in vars(self.prognosis).items():
            figures[name] = value.to_json() if isinstance(value, Interval) else value
        return {"survival": json_numbers(figures)}


def survival_columns(dataset: Dataset, names: tuple[str, ...]) -> tuple[Floats, Floats]:
    """Every row's time and event, or a refusal."""
    if len(names) != 2:
        raise InputError(
            f"{option('survival')} takes two columns, the time and the event, such as os_days,os_event."
        )
    time, event = names
    times, events = np.asarray(dataset.variable(time)), dataset.events(event)
    if times.dtype.kind != "f" or np.nanmin(times, initial=0) < 0 or np.isinf(times).any():
        raise InputError(
            f"{time} must hold the time to the event or to the last visit, as numbers of 0 or more."
        )
    known = pd.DataFrame({time: times, event: events}).groupby(np.array(dataset.patient_ids)).nunique()
    for name in names:
        if known[name].max() > 1:
            raise InputError(f"Patient {known[name].idxmax()} has two values of {name}. Correct one.")
    if not (np.isfinite(times) & np.isfinite(events)).any():
        raise InputError(f"No patient has both {time} and {event}.")
    return times, events
