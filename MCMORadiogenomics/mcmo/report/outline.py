"""A picture of a tumour's outline on its CT."""

import io

import numpy as np
from PIL import Image, ImageDraw, ImageFont
from scipy.ndimage import binary_erosion, map_coordinates

from mcmo.imaging import Region

CONTEXT_MM = 70.0
"""The `context_mm` to load a region with, so that its picture shows which organ it is in."""

_WINDOW_HU = (-160, 240)
_GREYS = 48  # about what the eye tells apart in noisy CT, at half the size of 256
_OUTLINE, _LETTERS = _GREYS, _GREYS + 1
_PALETTE = [*np.repeat(np.linspace(0, 255, _GREYS), 3).astype(int).tolist(), 255, 60, 60, 120, 220, 255]
_SCALE_BAR_MM = 20


def outline_picture(region: Region, size: int = 256) -> bytes:
    """A square PNG of the axial slice with most of the tumour, as radiologists view it."""
    level = int(region.mask.sum(axis=(1, 2)).argmax())
    mask, spacing = region.mask[level], np.array(region.spacing[1::-1])
    inside = np.argwhere(mask)
    low, high = inside.min(axis=0), inside.max(axis=0)
    field_mm = min(((high - low) * spacing).max() + 2 * CONTEXT_MM, (mask.shape * spacing).max())
    span = field_mm / spacing
    # Centred on the tumour, but moved or centred to waste no room on what the scan does not cover.
    spare = mask.shape - span
    start = np.where(spare > 0, np.clip((low + high + 1 - span) / 2, 0, spare), spare / 2) - 0.5
    points = np.array(np.meshgrid(*(start + np.outer((np.arange(size) + 0.5) / size, span)).T, indexing="ij"))

    values = np.nan_to_num(region.image[level].astype(float), nan=_WINDOW_HU[0])
    values = map_coordinates(values, points, order=1, cval=_WINDOW_HU[0])
    pixels = np.rint(np.interp(values, _WINDOW_HU, (0, _GREYS - 1))).astype(np.uint8)
    tumour = map_coordinates(mask.astype(float), points, order=1, mode="grid-constant") >= 0.5
    pixels[tumour & ~binary_erosion(tumour, iterations=max(2, size // 200))] = _OUTLINE

    picture = Image.frombytes("P", (size, size), pixels.tobytes())
    picture.putpalette(_PALETTE)
    _annotate(picture, size / field_mm)
    png = io.BytesIO()
    picture.save(png, "PNG")
    return png.getvalue()


def _annotate(picture: Image.Image, pixels_per_mm: float) -> None:
    size = picture.width
    draw, font, edge = ImageDraw.Draw(picture), ImageFont.load_default(size / 20), size / 40
    bar = [(edge, size - edge), (edge + _SCALE_BAR_MM * pixels_per_mm, size - edge)]
    draw.line(bar, fill=_LETTERS, width=2)
    texts = [
        ((edge, size / 2), "R", "lm"),
        ((size - edge, size / 2), "L", "rm"),
        ((edge, size - edge - 2), f"{_SCALE_BAR_MM} mm", "ld"),
    ]
    for place, text, anchor in texts:
        draw.text(place, text, fill=_LETTERS, font=font, anchor=anchor, stroke_width=1, stroke_fill=0)
