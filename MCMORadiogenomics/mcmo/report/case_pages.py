"""A predicted case reduced to what its report shows, so that a whole cohort's fit in memory."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

from mcmo.base import Progress, StrPath
from mcmo.cohort import PHASE, READER
from mcmo.model import Model, PredictedCase

if TYPE_CHECKING:
    from mcmo.cohort import Case
    from mcmo.model import CaseResult


@dataclass(frozen=True)
class CasePage:
    case: PredictedCase
    picture: bytes | None = None
    facts: tuple[tuple[str, str], ...] = ()
    features: Mapping[str, float] | None = None


def case_page(result: "CaseResult", case: PredictedCase) -> CasePage:
    from mcmo.report.outline import outline_picture

    facts = [("Tumour volume", f"{result.region.volume_ml:.1f} mL")]
    facts += [(name, _shown(value)) for name, value in result.clinical.items()]
    return CasePage(case, outline_picture(result.region, size=384), tuple(facts), dict(result.features))


def predict_scan(
    model: Model,
    source: tuple[StrPath, StrPath, str | None],
    case_id: str,
    scan: Mapping[str, str],
    clinical: Mapping[str, str],
    *,
    pictured: bool,
    progress: Progress | None = None,
) -> CasePage:
    """Predict from an image, a mask and a segment, with the picture only if a report will show it."""
    from mcmo.features import region_for

    context_mm = 0.0
    if pictured:
        from mcmo.report.outline import CONTEXT_MM as context_mm
    region = region_for(*source, model.scan_settings(), context_mm=context_mm)
    result = model.predict_region(region, clinical=clinical, phase=scan.get(PHASE), progress=progress)
    case = result.named(case_id, scan)
    return case_page(result, case) if pictured else CasePage(case)


def predict_listed(model: Model, case: "Case", *, pictured: bool) -> CasePage:
    scan = {name: text for name, text in ((PHASE, case.phase), (READER, case.reader)) if text}
    source = (case.image, case.mask, case.segment)
    return predict_scan(model, source, case.case_id, scan, case.columns, pictured=pictured)


def _shown(value: float | str) -> str:
    return (value if isinstance(value, str) else f"{value:g}".replace("nan", "")) or "unknown"
