"""Draw an abdomen with a kidney tumour, as a scanner would see it.

Positions are in millimetres (left, posterior, superior) from the centre of the body, and values in HU.
"""

from dataclasses import dataclass

import numpy as np
import SimpleITK as sitk
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter

from mcmo.base import Bools, Floats

KIDNEY_LABEL, TUMOUR_LABEL = 1, 2

_KIDNEY_CENTRE = np.array([72.0, 34.0, 0.0])
_KIDNEY_RADII = np.array([26.0, 29.0, 54.0])
_UNENHANCED_HU = 33.0
_FAT_HU = -95.0
# Per phase: the share of its peak enhancement that the tumour shows, then cortex, medulla, aorta and liver.
PHASES = {
    "unenhanced": (0.0, 34.0, 31.0, 42.0, 56.0),
    "arterial": (1.0, 185.0, 85.0, 290.0, 78.0),
    "nephrographic": (0.65, 165.0, 150.0, 140.0, 108.0),
}


@dataclass(frozen=True)
class Tumour:
    """A tumour's appearance. The seed fixes its place, its lobes and its texture in every scan."""

    seed: int
    diameter_mm: float
    enhancement_hu: float
    heterogeneity_hu: float
    necrosis: float  # the necrotic core's share of the radius
    lobulation: float

    @classmethod
    def random(cls, rng: np.random.Generator) -> "Tumour":
        """Clear cell tumours are mostly 2 to 8 cm across and enhance strongly; large ones turn necrotic."""
        diameter = float(np.clip(rng.lognormal(np.log(40), 0.36), 20, 85))
        return cls(
            seed=int(rng.integers(2**31)),
            diameter_mm=diameter,
            enhancement_hu=float(np.clip(rng.normal(95, 32), 25, 185)),
            heterogeneity_hu=float(rng.uniform(6, 36)),
            necrosis=float(np.clip(rng.normal(diameter / 170, 0.14), 0, 0.6)),
            lobulation=float(rng.uniform(0.02, 0.12)),
        )

    @property
    def centre(self) -> Floats:
        """A point just outside the cortex, on the side away from the hilum."""
        side, turn, height = np.random.default_rng(self.seed).uniform(-1, 1, 3)
        outward = np.array([np.cos(0.9 * turn - 0.5), np.sin(0.9 * turn - 0.5), 0.5 * height])
        centre = _KIDNEY_CENTRE + _KIDNEY_RADII * outward / np.linalg.norm(outward)
        return centre * [np.sign(side), 1, 1]


@dataclass(frozen=True)
class Scanner:
    pixel_mm: float = 1.2
    slice_mm: float = 5.0
    noise_hu: float = 12.0
    blur_mm: float = 0.7
    offset_hu: float = 0.0


class Phantom:
    """One patient on one scanner, within a box given by its centre and size."""

    def __init__(self, tumour: Tumour, scanner: Scanner, centre: Floats, size_mm: Floats) -> None:
        self._tumour, self._scanner = tumour, scanner
        self._spacing = np.array([scanner.pixel_mm, scanner.pixel_mm, scanner.slice_mm])
        counts = np.ceil(size_mm / self._spacing).astype(int)
        self._origin = np.round(centre - self._spacing * (counts - 1) / 2, 1)
        x, y, z = (
            (start + step * np.arange(count)).astype(np.float32)
            for start, step, count in zip(self._origin, self._spacing, counts, strict=True)
        )
        self._axes = (x[None, None, :], y[None, :, None], z[:, None, None])
        self._shape = (len(z), len(y), len(x))

        rng = np.random.default_rng([tumour.seed, 1])
        radius = tumour.diameter_mm / 2
        lobes = 1 + tumour.lobulation * self._waves(rng, 2 * radius)
        self._depth = self._distance(tumour.centre, radius * rng.uniform(0.88, 1.12, 3)) / lobes
        self._texture = self._waves(rng, 13.0)

    def scan(self, phase: str = "arterial") -> sitk.Image:
        tumour, scanner = self._tumour, self._scanner
        share, *organs = PHASES[phase]
        values = self._anatomy(*organs)
        viable = _UNENHANCED_HU + share * tumour.enhancement_hu
        mottled = viable + (0.2 + 0.8 * share) * tumour.heterogeneity_hu * self._texture
        necrotic = self._depth + 0.06 * self._texture < tumour.necrosis
        np.copyto(values, np.where(necrotic, 24.0, mottled), where=self._depth < 1)

        rng = np.random.default_rng([tumour.seed, 2, list(PHASES).index(phase)])
        blur = scanner.blur_mm / scanner.pixel_mm
        values = gaussian_filter(values, (0, blur, blur))
        values += scanner.offset_hu + scanner.noise_hu * rng.standard_normal(self._shape, dtype=np.float32)
        return self._image(np.rint(values).astype(np.int16))

    def segmentation(self, reader: int = 0) -> sitk.Image:
        """The kidney and the tumour, named as in a .seg.nrrd. Reader 0 is exact; others stray a little."""
        rng = np.random.default_rng([self._tumour.seed, 3, reader])
        edge = 1 + rng.normal(0, 0.03) + 0.05 * self._waves(rng, 25.0) if reader else 1
        labels = np.zeros(self._shape, np.uint8)
        labels[self._kidney(np.sign(self._tumour.centre[0]))[0]] = KIDNEY_LABEL
        labels[self._depth < edge] = TUMOUR_LABEL
        image = self._image(labels)
        segments = [("Kidney", KIDNEY_LABEL, "0.73 0.4 0.33"), ("Tumour", TUMOUR_LABEL, "0.56 0.93 0.56")]
        for index, (name, label, colour) in enumerate(segments):
            fields = {"ID": name, "Name": name, "LabelValue": label, "Layer": 0, "Color": colour}
            for field, value in fields.items():
                image.SetMetaData(f"Segment{index}_{field}", str(value))
        return image

    def _anatomy(self, cortex: float, medulla: float, aorta: float, liver: float) -> NDArray[np.float32]:
        values = np.full(self._shape, -1000, np.float32)
        endless = np.inf
        parts = [
            ((0, 0, 0), (178, 122, endless), _FAT_HU),
            ((0, 0, 0), (162, 108, endless), 50),  # abdominal wall
            ((0, -4, 0), (152, 94, endless), _FAT_HU),
            ((-72, -30, 80), (68, 56, 62), liver),
            ((112, 8, 78), (26, 42, 40), 1.2 * liver),  # spleen
            ((38, -58, 0), (22, 14, endless), 45),  # bowel, with gas
            ((38, -62, 0), (12, 6, 45), -850),
            ((-8, -66, -30), (17, 15, 60), 40),
            ((-30, 82, 0), (30, 20, endless), 52),  # back muscles
            ((30, 82, 0), (30, 20, endless), 52),
            ((-32, 46, 0), (12, 16, endless), 54),  # psoas
            ((32, 46, 0), (12, 16, endless), 54),
            ((0, 68, 0), (15, 15, endless), 420),  # vertebra and canal
            ((0, 66, 0), (8, 8, endless), 25),
            ((0, 40, 0), (21, 18, endless), 420),
            ((0, 40, 0), (19, 16, endless), 170),
            ((9, 8, 0), (10, 10, endless), aorta),
            ((-21, 8, 0), (12, 9, endless), 0.4 * aorta + 20),  # vena cava
        ]
        for centre, radii, value in parts:
            np.copyto(values, value, where=self._distance(centre, radii) < 1)
        for side in (-1, 1):
            kidney, depth = self._kidney(side)
            np.copyto(values, np.where(depth < 0.7, medulla, cortex), where=kidney)
        return values

    def _kidney(self, side: float) -> tuple[Bools, Floats]:
        centre = _KIDNEY_CENTRE * [side, 1, 1]
        depth = self._distance(centre, _KIDNEY_RADII)
        hilum = self._distance(centre - [15 * side, 12, 0], (19, 15, 24)) < 1
        return (depth < 1) & ~hilum, depth

    def _distance(self, centre: Floats | tuple[float, ...], radii: Floats | tuple[float, ...]) -> Floats:
        """Under 1 inside the ellipsoid. An endless radius costs nothing, as its axis is left out."""
        spans = zip(self._axes, map(float, centre), map(float, radii), strict=True)
        return np.sqrt(
            sum(((axis - middle) / radius) ** 2 for axis, middle, radius in spans if radius < np.inf)
        )

    def _waves(self, rng: np.random.Generator, wavelength_mm: float, count: int = 8) -> Floats:
        """A smooth random field of unit variance, which is the same on any grid."""
        directions = rng.standard_normal((count, 3)) * 2 * np.pi / (np.sqrt(3) * wavelength_mm)
        x, y, z = self._axes
        waves = zip(directions.tolist(), rng.uniform(0, 2 * np.pi, count).tolist(), strict=True)
        return sum(np.cos(a * x + b * y + (c * z + shift)) for (a, b, c), shift in waves) * (2 / count) ** 0.5

    def _image(self, values: NDArray[np.integer]) -> sitk.Image:
        image = sitk.GetImageFromArray(values)
        image.SetSpacing(self._spacing.tolist())
        image.SetOrigin(self._origin.tolist())
        return image
