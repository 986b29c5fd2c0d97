"""A predicted case reduced to what its report shows, so that a whole cohort's fit in memory."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

from mcmo.model import PredictedCase

if TYPE_CHECKING:
    from mcmo.model import CaseResult


@dataclass(frozen=True)
class CasePage:
    case: PredictedCase
    picture: bytes | None = None
    facts: tuple[tuple[str, str], ...] = ()
    features: Mapping[str, float] | None = None

    @classmethod
    def of(cls, result: "CaseResult", case: PredictedCase) -> "CasePage":
        from mcmo.report.outline import outline_picture

        facts = [("Tumour volume", f"{result.region.volume_ml:.1f} mL")]
        facts += [(name, _shown(value)) for name, value in result.clinical.items()]
        return cls(case, outline_picture(result.region, size=384), tuple(facts), dict(result.features))


def _shown(value: float | str) -> str:
    return (value if isinstance(value, str) else f"{value:g}".replace("nan", "")) or "unknown"
