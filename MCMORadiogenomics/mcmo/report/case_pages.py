"""A predicted case reduced to what its report shows, so that a whole cohort's fit in memory."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from mcmo.model import PredictedCase

if TYPE_CHECKING:
    from mcmo.model import CaseResult


@dataclass(frozen=True)
class CasePage:
    case: PredictedCase
    pictures: dict[str, bytes] = field(default_factory=dict)
    """By caption."""
    facts: tuple[tuple[str, str], ...] = ()
    clinical: dict[str, str] = field(default_factory=dict)
    features: Mapping[str, float] | None = None

    @classmethod
    def of(cls, result: "CaseResult", case: PredictedCase) -> "CasePage":
        from mcmo.report.outline import outline_picture

        pictures = {}
        for phase, region in result.regions.items():
            how = "that was measured" if region.carried_mm is None else "carried from another phase"
            where = f"of the {phase} phase" if phase else "of the CT"
            pictures[f"The outline {how}, on one axial slice {where}."] = outline_picture(region, size=384)
        facts = [("Tumour volume", f"{result.region.volume_ml:.1f} mL")]
        clinical = {name: _shown(value) for name, value in result.clinical.items()}
        return cls(case, pictures, tuple(facts), clinical, dict(result.features))


def _shown(value: float | str) -> str:
    return (value if isinstance(value, str) else f"{value:g}".replace("nan", "")) or "unknown"
