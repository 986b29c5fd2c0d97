"""A tumour in a kidney, drawn from solids whose measures are known, and scanned with blur and noise."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import gaussian_filter
from scipy.special import ndtr

from support.phantom import as_image

KIDNEY_RADII = (27.0, 31.0, 55.0)
FAT_HU = -100


@dataclass(frozen=True)
class Ball:
    """Millimetres are along x, y and z. A tumour's contents are placed from its centre."""

    centre: tuple
    radius: float
    hu: float

    @property
    def volume(self):
        return 4 / 3 * np.pi * self.radius**3


def in_kidney(x, y, z):
    return sum((along / radius) ** 2 for along, radius in zip((x, y, z), KIDNEY_RADII, strict=True)) <= 1


def scan(
    tumour, contents=(), *, slice_mm=1.0, noise=15, kidney_hu=180, edge_sigma=0.6, vessel_hu=None, seed=0
):
    """The CT, and a label map with 1 for the kidney and 2 for the tumour.

    A thick slice is the mean of thin ones. The noise is correlated between pixels, as a scanner's is.
    """
    pixel_mm, half = 0.8, np.ceil((tumour.radius + 27) / 5) * 5
    across = np.arange(-half, half, pixel_mm, dtype=np.float32) + 0.3
    along = np.arange(-half, half, dtype=np.float32) + 1.2
    x, y, z = across[None, None, :], across[None, :, None], along[:, None, None]
    centre_x, centre_y, centre_z = tumour.centre

    def cover(ball, sigma=0.6, at=None):
        offset_x, offset_y, offset_z = at or ball.centre
        distance = np.sqrt((x - offset_x) ** 2 + (y - offset_y) ** 2 + (z - offset_z) ** 2)
        return ndtr((ball.radius - distance) / sigma)

    kidney = in_kidney(x + centre_x, y + centre_y, z + centre_z)
    values = gaussian_filter(np.where(kidney, kidney_hu, FAT_HU).astype(np.float32), (0.6, 0.75, 0.75))
    values += cover(tumour, edge_sigma, at=(0, 0, 0)) * (tumour.hu - values)
    for ball in contents:
        values += cover(ball) * (ball.hu - values)
    if vessel_hu is not None:  # 4 mm across, through the middle and ending within the tumour
        vessel = ndtr((2 - np.hypot(x, y - 0.2 * z)) / 0.6) * (np.abs(z) < 0.8 * tumour.radius)
        values += vessel * (vessel_hu - values)

    thin = round(slice_mm)
    values = values.reshape(-1, thin, *values.shape[1:]).mean(axis=1)
    grain = gaussian_filter(
        np.random.default_rng(seed).standard_normal(values.shape, np.float32), (0, 0.6, 0.6)
    )
    values += grain * (noise / grain.std())
    labels = np.where(x**2 + y**2 + z**2 <= tumour.radius**2, 2, kidney).astype(np.uint8)[thin // 2 :: thin]
    spacing = (pixel_mm, pixel_mm, slice_mm)
    return as_image(np.rint(values).astype(np.int16), spacing), as_image(labels, spacing)


def true_growth(tumour):
    """The exophytic share and the contact area, from random points in the ball and on its surface."""
    rng = np.random.default_rng(0)
    directions = rng.normal(size=(100_000, 3))
    on_surface = tumour.radius * directions / np.linalg.norm(directions, axis=1, keepdims=True)
    within = on_surface * np.cbrt(rng.uniform(size=(len(directions), 1)))
    contact = in_kidney(*(on_surface + tumour.centre).T).mean() * 4 * np.pi * tumour.radius**2
    return 1 - in_kidney(*(within + tumour.centre).T).mean(), contact
