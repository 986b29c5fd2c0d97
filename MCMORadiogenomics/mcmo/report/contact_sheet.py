"""One page with every case's outline, on which a mask on the wrong organ stands out."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from mcmo.base import Floats, StrPath, check_output, with_option_names
from mcmo.cohort import (
    DICE,
    MEASURED_SEGMENT,
    NOTES,
    SYNTHETIC,
    Case,
    Extraction,
    Measurement,
    Preview,
    without_paths,
)
from mcmo.imaging import Region, named_like_organ
from mcmo.report.outline import CONTEXT_MM, outline_picture
from mcmo.report.pages import data_uri, page_kind, write_page
from mcmo.tables import fold

CONTACT_SHEET = page_kind("a contact sheet", "Contact sheet")

_OUTLYING = 3.5  # robust standard deviations: Iglewicz and Hoaglin's rule
_FEWEST_TO_COMPARE = 5
_SOFT_TISSUE_HU = (-20, 300)
_LOW_DICE = 0.7
_POINTS_SAMPLED = 50_000
# What each figure is called when it is low and when it is high, and a spread that is never remarkable.
_COMPARED = {
    "log_volume": ("smaller", "larger", 0.25),
    "mean_hu": ("darker", "brighter", 8.0),
    "spread_hu": ("more uniform", "more mixed", 5.0),
    "elongation": ("rounder", "more elongated", 0.12),
}


@dataclass(frozen=True)
class Card:
    title: str
    preview: dict[str, Any]
    segment: str
    dice: float | None
    notes: str
    flags: list[str]
    distance: float
    carried_from: str
    """The phase in which the outline was drawn, if that is another."""


def _preview(region: Region) -> dict[str, Any]:
    values = region.image[region.mask].astype(float)
    return {
        "picture": data_uri(outline_picture(region)),
        "volume_ml": region.volume_ml,
        "log_volume": float(np.log(region.volume_ml)),
        "mean_hu": float(values.mean()),
        "spread_hu": float(values.std()),
        "elongation": _elongation(region),
    }


def _elongation(region: Region) -> float:
    """The longest principal axis over the shortest. Tumours are rounder than the organs around them."""
    spacing = np.array(region.spacing[::-1])
    points = np.argwhere(region.mask[region.box])
    points = points[:: 1 + len(points) // _POINTS_SAMPLED] * spacing
    shortest, _, longest = np.linalg.eigvalsh(np.cov(points.T) + np.diag(spacing**2 / 12))
    return float(np.sqrt(longest / shortest))


PREVIEW = Preview(_preview, CONTEXT_MM)
"""Give this to `extract_cohort`, so that its result has what the sheet shows."""


def write_contact_sheet(extraction: Extraction, path: StrPath) -> None:
    check_output(path, kind=CONTACT_SHEET)
    cards = contact_cards(extraction.measured)
    write_page(
        path,
        "contact_sheet.html",
        flagged=[card for card in cards if card.flags],
        carried=[card for card in cards if card.carried_from and not card.flags],
        others=[card for card in cards if not (card.flags or card.carried_from)],
        failed=[(case.title, without_paths(failure.reason, case)) for case, failure in extraction.failed],
        excluded=[(case.title, case.exclude_reason) for case in extraction.excluded],
        synthetic=any(case.columns.get(SYNTHETIC) for case, _ in extraction.measured),
    )


def contact_cards(measurements: list[tuple[Case, Measurement]]) -> list[Card]:
    """A card per case, the least like the other cases of its phase first."""
    previews = [measurement.preview or {} for _, measurement in measurements]
    figures = np.array([[shown[name] for name in _COMPARED] for shown in previews])
    phases = np.array([fold(case.phase) for case, _ in measurements])
    deviations = np.zeros_like(figures)
    for phase in set(phases):
        deviations[phases == phase] = _deviations(figures[phases == phase])

    cards = []
    for (case, measurement), shown, own in zip(measurements, previews, deviations, strict=True):
        cells = measurement.cells
        segment, dice = cells.get(MEASURED_SEGMENT, ""), float(cells[DICE]) if cells.get(DICE) else None
        flags = _plain_faults(segment, shown["mean_hu"], dice)
        for deviation, (low, high, _) in zip(own, _COMPARED.values(), strict=True):
            if abs(deviation) > _OUTLYING:
                flags.append(f"Much {high if deviation > 0 else low} than the others")
        card = Card(
            title=case.title,
            preview=shown,
            segment=segment,
            dice=dice,
            notes=with_option_names(cells.get(NOTES, ""), "--{}".format),
            flags=flags,
            distance=float(abs(own).max()),
            carried_from=case.drawn_in,
        )
        cards.append(card)
    return sorted(cards, key=lambda card: (not card.flags, -card.distance, card.title))


def _deviations(figures: Floats) -> Floats:
    """Distances from the median, in standard deviations as the median absolute deviation estimates them."""
    if len(figures) < _FEWEST_TO_COMPARE:
        return np.zeros_like(figures)
    offsets = figures - np.median(figures, axis=0)
    floors = [floor for *_, floor in _COMPARED.values()]
    return offsets / np.maximum(1.4826 * np.median(abs(offsets), axis=0), floors)


def _plain_faults(segment: str, mean_hu: float, dice: float | None) -> list[str]:
    """What needs no other case to tell."""
    faults = {
        "The segment is named like an organ": named_like_organ(segment),
        "As dark as fat or air": mean_hu < _SOFT_TISSUE_HU[0],
        "As bright as bone or an artery": mean_hu > _SOFT_TISSUE_HU[1],
        "Agrees poorly with the primary reading": dice is not None and dice < _LOW_DICE,
    }
    return [words for words, found in faults.items() if found]
