"""A predicted case reduced to what its report shows, so that a whole cohort's fit in memory."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from mcmo.features import FeatureSettings, all_families, measure
from mcmo.model import PredictedCase

if TYPE_CHECKING:
    from mcmo.imaging import Region
    from mcmo.model import CaseResult


@dataclass(frozen=True)
class CasePage:
    case: PredictedCase
    pictures: dict[str, bytes] = field(default_factory=dict)
    """By caption."""
    facts: dict[str, str] = field(default_factory=dict)
    clinical: dict[str, str] = field(default_factory=dict)
    features: Mapping[str, float] | None = None
    notes: tuple[str, ...] = ()
    """On the facts, beyond what the predictions say."""
    measured_in: str = ""
    """The phase of the facts, where there are several."""

    @classmethod
    def of(cls, result: "CaseResult", case: PredictedCase) -> "CasePage":
        from mcmo.report.outline import outline_picture

        pictures = {}
        for phase, region in result.regions.items():
            how = "that was measured" if region.carried_mm is None else "carried from another phase"
            where = f"of the {phase} phase" if phase else "of the CT"
            pictures[f"The outline {how}, on one axial slice {where}."] = outline_picture(region, size=384)
        facts, notes = _measurements(result.region)
        clinical = {name: _shown(value) for name, value in result.clinical.items()}
        notes = tuple(note for note in notes if not any(note in said for said in result.notes))
        phase = next(phase for phase, region in result.regions.items() if region is result.region)
        return cls(case, pictures, facts, clinical, dict(result.features), notes, measured_in=phase)


def _measurements(region: "Region") -> tuple[dict[str, str], tuple[str, ...]]:
    """The volume and the renal measures, whatever features the model uses, and why any is missing."""
    renal = measure(region, FeatureSettings(families="renal"))
    facts = {"Tumour volume": f"{region.volume_ml:.1f} mL"}
    for feature in all_families()["renal"].features:
        if math.isfinite(renal[feature.name]):
            facts[feature.title] = feature.show(renal[feature.name])
    return facts, renal.notes


def _shown(value: float | str) -> str:
    return (value if isinstance(value, str) else f"{value:g}".replace("nan", "")) or "unknown"
