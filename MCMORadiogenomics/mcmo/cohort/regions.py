"""A case's tumour on its CT, for extraction and prediction alike."""

from mcmo.cohort.cases import Case
from mcmo.features import FeatureSettings, region_for
from mcmo.imaging import Region


def region_of(
    case: Case, settings: FeatureSettings, context_mm: float = 0.0, *, with_kidney: bool = False
) -> Region:
    """The region that `measure` needs for these settings, with `context_mm` around it for a picture."""
    return region_for(
        case.image,
        case.mask,
        case.segment,
        settings,
        lesion=case.lesion,
        kidney=case.kidney,
        drawn_on=case.drawn_on,
        with_kidney=with_kidney,
        context_mm=context_mm,
    )
