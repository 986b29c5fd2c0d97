"""Finding the tumour's kidney among the other segments of its file."""

from collections.abc import Sequence

from mcmo.base import InputError, listed, option
from mcmo.imaging.names import named_like_kidney
from mcmo.imaging.segments import Segment, matching_segments

NO_KIDNEY = "none"
"""As the kidney's segment, says that no segment is the kidney."""

_KITS_KIDNEY, _KITS_TUMOUR, _KITS_CYST = 1, 2, 3


def possible_kidneys(
    segments: Sequence[Segment], wanted: str | float | None, tumour: Segment
) -> list[Segment]:
    """The segments asked for, such as "2,3" for both sides, or else those that seem to be kidneys."""
    others = [segment for segment in segments if segment is not tumour]
    text = "" if wanted is None else str(wanted).strip()
    if _switched_off(wanted):
        return []
    if wanted is not None and text:
        found = matching_segments(others, wanted)
        if not found:
            found = [segment for part in text.split(",") for segment in matching_segments(others, part)]
        if not found:
            choices = listed([segment.describe() for segment in others], most=30) or "no other"
            raise InputError(
                f"It has no segment '{text}' for the kidney. Beside the tumour it has {choices}."
            )
        return found
    labels = {segment.value if segment.name is None else None for segment in others}
    if tumour.value == _KITS_TUMOUR and labels <= {_KITS_KIDNEY, _KITS_CYST}:
        return [segment for segment in others if segment.value == _KITS_KIDNEY]
    return [segment for segment in others if named_like_kidney(segment.name or "")]


def why_no_kidney(tried: Sequence[Segment], wanted: str | float | None) -> str:
    if _switched_off(wanted):
        return f"The kidney was switched off with {option('kidney')}."
    if tried:
        names = listed([segment.describe() for segment in tried])
        return f"The kidney was not found: the tumour does not touch {names}."
    return f"No segment is named like a kidney. Outline it, or say which it is with {option('kidney')}."


def _switched_off(wanted: str | float | None) -> bool:
    return isinstance(wanted, str) and wanted.strip().lower() == NO_KIDNEY
