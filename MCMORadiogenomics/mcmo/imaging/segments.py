"""The segments that a file offers, whatever its format, and the choice of one."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from numbers import Real

from mcmo.base import Bools, InputError, listed, option
from mcmo.imaging.grid import Grid
from mcmo.imaging.names import named_like_tumour
from mcmo.imaging.volume import Volume

TUMOUR_ID = "mcmo_tumour"
"""Marks the tumour, whatever its name, in a file that also holds its kidney."""

SMOOTH_NOTE = "The mask holds fractions, and was cut at one half."


@dataclass(frozen=True, eq=False)
class Mask:
    voxels: Bools
    grid: Grid
    notes: tuple[str, ...] = ()
    source: Volume | None = None
    """The label map that it was cut from."""
    by_slice: bool = False
    """Whether it lies on an irregular CT's slices as they are stacked, and not yet in the patient."""


@dataclass(frozen=True, eq=False)
class Segment:
    value: float
    """Its label value, segment number or ROI number."""
    draw: Callable[[Volume], Mask | None]
    """Its voxels, or None if it has none. It is given the CT, on whose slices contours are filled."""
    name: str | None = None
    id: str | None = None

    def describe(self) -> str:
        if self.name is None:
            return f"label {self.value:g}"
        key = f"ID {self.id}" if self.id else f"number {self.value:g}"
        return f"'{self.name}' ({key})"


def choose_segment(
    segments: Sequence[Segment], wanted: str | float | None
) -> tuple[Segment, tuple[str, ...]]:
    """The segment with a name, ID or value; or else the only one, or the only tumour. Also any notes."""
    if not segments:
        raise InputError("It is empty: nothing is segmented. Outline the tumour and save it again.")
    if wanted is not None and str(wanted).strip():
        matches = matching_segments(segments, wanted)
        if len(matches) == 1:
            return matches[0], ()
        if matches:
            raise InputError(f"'{wanted}' is ambiguous: it fits {_listed(matches)}. Choose by ID or number.")
        raise InputError(f"It has no segment '{wanted}'. Choose from {_listed(segments)}.")
    if len(segments) == 1:
        return segments[0], ()
    marked = [segment for segment in segments if segment.id == TUMOUR_ID]
    if len(marked) == 1:
        return marked[0], ()
    tumours = [segment for segment in segments if named_like_tumour(segment.name or "")]
    if len(tumours) == 1:
        return tumours[0], (f"Of {len(segments)} segments, '{tumours[0].name}' was taken as the tumour.",)
    raise InputError(
        f"It has {len(segments)} segments, and none was chosen: {_listed(segments)}. "
        f"Say which is the tumour, with {option('segment')} or a cohort list's segment column."
    )


def matching_segments(segments: Sequence[Segment], wanted: str | float) -> list[Segment]:
    text = str(wanted).strip()
    if not text:
        return []
    by_name = [s for s in segments if (s.name or "").strip() == text]
    by_id = [s for s in segments if s.id == text]
    by_loose_name = [s for s in segments if (s.name or "").strip().casefold() == text.casefold()]
    by_value = [s for s in segments if f"{s.value:g}" == text or s.value == _number(text)]
    if isinstance(wanted, Real):
        return by_value or by_name or by_id
    return by_name or by_id or by_loose_name or by_value


def _number(text: str) -> float | None:
    try:
        return float(text)
    except ValueError:
        return None


def _listed(segments: Sequence[Segment]) -> str:
    return listed([segment.describe() for segment in segments], most=30)
