"""Features of several contrast phases side by side, and the change in intensity between them.

A name carries all that is needed to compute it again:

    intensity_mean@arterial                               as measured in one phase
    intensity_mean_change@arterial@venous                 venous less arterial
    intensity_mean_enhancement@unenhanced@arterial        arterial less unenhanced
    intensity_mean_washout@unenhanced@arterial@venous     the share of that enhancement lost again
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Self

import numpy as np

from mcmo.base import Floats, InputError
from mcmo.tables import name_words

_AT = "@"
_PHASE_COUNTS = {"change": 2, "enhancement": 2, "washout": 3}
_LEAST_ENHANCEMENT_HU = 10.0  # less is within a scanner's drift, and dividing by it would only magnify noise

# Patterns on a phase's loosened name, in the order of the scans after an injection.
_UNENHANCED = (
    r"(^|_)(un|non|not|no|pre|without|wo|w_o)_?(contrast|con(_|$)|enhanc)|(^|_)(nativ|plain|sans_|ohne_|sin_)"
    r"|^(ct_|phase_)?(pre|nc|ncp|ncct|nect|ne|un|unenh|ue|up|pcp|none|without|baseline|basale?|平扫|単純)"
    r"(_ct|_phase|_scan|期)?$"
)
_TIMELINE = (
    _UNENHANCED,
    r"arteri|cortico|^(art|ap|cm|cmp)(_phase)?$",
    r"ven[oö]|portal|^(ven|vp|pv|pvp)(_phase)?$",
    r"nephro|parenchym|^(np|ng|ngp)(_phase)?$",
    r"delay|excret|urogra|late|^(dp|ep)(_phase)?$",
)

# Statistics in HU, by our names and those of pyradiomics' unfiltered image. Only a level can wash out.
_STATISTIC = r"^((rim_)?intensity|((original|kidney)_)?firstorder)_"
_LEVEL = re.compile(_STATISTIC + "(mean|median|90percentile)$")
_IN_HU = re.compile(_STATISTIC + r"(mean|median|minimum|maximum|\d0percentile|standard_?deviation)$")


@dataclass(frozen=True)
class PhasedName:
    """A feature's name, taken apart. A plain name has no phases."""

    feature: str
    phases: tuple[str, ...] = ()
    comparison: str | None = None
    """With more than one phase: "change", "enhancement" or "washout"."""

    @classmethod
    def parse(cls, name: str) -> Self:
        head, *phases = name.split(_AT)
        if len(phases) == 1:
            return cls(head, tuple(phases))
        feature, _, comparison = head.rpartition("_")
        if _PHASE_COUNTS.get(comparison) == len(phases):
            return cls(feature, tuple(phases), comparison)
        return cls(name)

    def __str__(self) -> str:
        head = f"{self.feature}_{self.comparison}" if self.comparison else self.feature
        return _AT.join([head, *self.phases])

    def compute(self, *values: Floats) -> Floats:
        """From the plain feature's values in each of `phases`."""
        if self.comparison is None:
            return values[0]
        if self.comparison == "washout":
            unenhanced, early, late = values
            return (early - late) / np.maximum(early - unenhanced, _LEAST_ENHANCEMENT_HU)
        before, after = values
        return after - before


def is_unenhanced(phase: str) -> bool:
    """Whether this is one of the usual names for a scan without contrast."""
    return _place_in_time(phase) == 0


def in_scan_order(phases: Iterable[str]) -> list[str]:
    """An unenhanced phase first. The others in the order of time if all are known, and else as given."""
    places = {phase: _place_in_time(phase) for phase in phases}
    if None in places.values():
        return sorted(places, key=lambda phase: places[phase] != 0)
    return sorted(places, key=lambda phase: places[phase] or 0)


def combine_phases(
    by_phase: Mapping[str, Floats], features: Sequence[str], wanted: Sequence[str] | None = None
) -> tuple[Floats, tuple[str, ...]]:
    """One row for each patient, with the names of its columns. What rests on a NaN is NaN.

    Args:
        by_phase: For each phase, the same patients' `features`: a table, or one patient's row.
        features: The plain names of those columns.
        wanted: The names to compute, such as a model's. By default, all that these phases give.
    """
    names = _all_names(features, in_scan_order(by_phase)) if wanted is None else map(PhasedName.parse, wanted)
    position = {feature: index for index, feature in enumerate(features)}
    tables = {phase: np.asarray(table, float) for phase, table in by_phase.items()}
    columns = {}
    for name in names:
        values = [tables[phase][..., position[name.feature]] for phase in name.phases]
        columns[str(name)] = name.compute(*values)
    return np.stack(list(columns.values()), axis=-1), tuple(columns)


def features_by_phase(names: Iterable[str]) -> dict[str, tuple[str, ...]]:
    """The plain features that must be measured in each phase, to compute these names."""
    needed: dict[str, dict[str, None]] = {}
    for name in map(PhasedName.parse, names):
        for phase in name.phases:
            needed.setdefault(phase, {})[name.feature] = None
    return {phase: tuple(needed[phase]) for phase in in_scan_order(needed)}


def _all_names(features: Sequence[str], phases: Sequence[str]) -> list[PhasedName]:
    for text in (*phases, *features):
        if _AT in text:
            raise InputError(f"'{text}' holds an {_AT}, which joins a feature to its phase. Rename it.")
    names = []
    for phase in phases:
        names += [PhasedName(feature, (phase,)) for feature in features]
    in_hu = [feature for feature in features if _IN_HU.match(_words(feature))]
    for before, after in combinations(phases, 2):
        enhancing = is_unenhanced(before) and not is_unenhanced(after)
        comparison = "enhancement" if enhancing else "change"
        names += [PhasedName(feature, (before, after), comparison) for feature in in_hu]
    if is_unenhanced(phases[0]):
        levels = [feature for feature in in_hu if _LEVEL.match(_words(feature))]
        enhanced = [phase for phase in phases if not is_unenhanced(phase)]
        for early, late in combinations(enhanced, 2):
            names += [PhasedName(feature, (phases[0], early, late), "washout") for feature in levels]
    return names


def _place_in_time(phase: str) -> int | None:
    key = _words(phase)
    for place, pattern in enumerate(_TIMELINE):
        if re.search(pattern, key):
            return place
    return None


def _words(name: str) -> str:
    return "_".join(name_words(name))
