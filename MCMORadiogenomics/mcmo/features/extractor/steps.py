"""The image types that a parameter file asks for, and how far from a voxel each of them reads."""

import math
from dataclasses import dataclass
from typing import Any

from mcmo.features.extractor.parameters import Parameters, setting_groups

Setting = dict[str, Any]

INTERPOLATOR_REACH = 16
"""In voxels. A cubic B-spline's weights fall to 0.27 of themselves with each, so to 1e-9 at this many."""

SCALED_BY_PEAK = ("Square", "SquareRoot", "Logarithm", "Exponential")
"""These read one voxel, and the largest magnitude in the whole image."""

_GAUSSIAN_REACH = 12  # in sigmas. ITK's recursive filter falls by exp(-1.37) with each, so to 1e-7
_GAUSSIAN_VOXELS = 3  # it needs four voxels a side, however narrow it is


@dataclass(frozen=True)
class Step:
    """One of pyradiomics' image types with its settings. Each width of LoG is a step of its own."""

    image_type: str
    setting: Setting

    @property
    def prefix(self) -> str:
        """How the names of its features start, but for case and punctuation."""
        if self.image_type == "LoG":
            return f"log-sigma-{self.setting['sigma'][0]}-mm"
        return self.image_type.removesuffix("2D").removesuffix("3D")

    @property
    def reach_mm(self) -> float:
        return _GAUSSIAN_REACH * self.setting["sigma"][0] if self.image_type == "LoG" else 0.0

    @property
    def reach_voxels(self) -> float:
        """In addition to `reach_mm`. An image type whose reach is not known gets the whole image."""
        if self.image_type == "Wavelet":
            from pywt import Wavelet

            passes = self.setting.get("start_level", 0) + self.setting.get("level", 1)
            return float(passes * Wavelet(self.setting.get("wavelet", "coif1")).dec_len // 2)
        known = {"Original": 0, "Gradient": 1, "LoG": _GAUSSIAN_VOXELS} | dict.fromkeys(SCALED_BY_PEAK, 0)
        return known.get(self.image_type, math.inf)


def steps_of(parameters: Parameters) -> list[Step]:
    steps = []
    for image_type, setting in setting_groups(parameters).items():
        if image_type == "LoG":
            steps += [Step(image_type, setting | {"sigma": [sigma]}) for sigma in setting.get("sigma") or ()]
        else:
            steps.append(Step(image_type, setting))
    return steps


def resampled_spacing(setting: Setting) -> list[float] | None:
    """Along x, y and z, with 0 for an axis that keeps its own."""
    resamples = setting.get("interpolator", "sitkBSpline") is not None
    return setting.get("resampledPixelSpacing") if resamples else None


def pad_distance(setting: Setting) -> int:
    return int(setting.get("padDistance", 5))


def margins(parameters: Parameters) -> tuple[float, int]:
    """How much CT to load around the tumour: millimetres, and then voxels. Any more is read when needed."""
    setting = parameters.get("setting", {})
    spacing = resampled_spacing(setting)
    if spacing:
        kept_voxels = 0 if all(spacing) else pad_distance(setting)
        return (pad_distance(setting) + 2) * max(spacing), INTERPOLATOR_REACH + kept_voxels
    if setting.get("preCrop"):
        return 0.0, pad_distance(setting)
    steps = [step for step in steps_of(parameters) if step.reach_voxels < math.inf]
    millimetres = max((step.reach_mm for step in steps), default=0.0)
    return millimetres, int(max((step.reach_voxels for step in steps), default=0))
