"""How features are extracted. Tables and models store this, so that a new case is measured alike."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from numbers import Real
from typing import Any, Self

from mcmo.base import InputError, StrPath
from mcmo.features.parameters import Parameters, read_parameters, reads_whole_image

FORMAT_VERSION = 1
_RANGES = {"slice_thickness": (0.1, 20.0), "bin_width": (0.01, 1000.0), "pixel_spacing": (0.1, 20.0)}
_SMALLEST_MARGIN_MM = 5.0


class _Default(float):
    """A number that the user did not give."""


_PAPER_THICKNESS, _PAPER_BIN_WIDTH = _Default(5), _Default(25)


@dataclass(frozen=True, init=False)
class FeatureSettings:
    """Settings for the 43 features, or else a pyradiomics parameter file.

    Args:
        slice_thickness: Thickness of the resampled slices in mm. None keeps the CT's slices.
        bin_width: Width of a grey level in HU.
        pyradiomics_params: A YAML or JSON parameter file, or its content as a mapping. pyradiomics' own
            extractor then runs, and no other setting may be given. The content is kept, never the path.
        pixel_spacing: Size of the resampled pixels in mm. None keeps the CT's pixels.
    """

    slice_thickness: float | None
    bin_width: float
    pyradiomics_params: Parameters | None = field(hash=False)
    pixel_spacing: float | None

    def __init__(
        self,
        slice_thickness: float | None = _PAPER_THICKNESS,
        bin_width: float = _PAPER_BIN_WIDTH,
        pyradiomics_params: StrPath | Mapping[str, Any] | None = None,
        pixel_spacing: float | None = None,
    ) -> None:
        untouched = isinstance(slice_thickness, _Default) and isinstance(bin_width, _Default)
        if pyradiomics_params is not None and not (untouched and pixel_spacing is None):
            raise InputError(
                "A pyradiomics parameter file sets its own resampling and binning. Leave out the slice "
                "thickness, bin width and pixel spacing, or set them in that file."
            )
        vars(self).update(
            slice_thickness=None if slice_thickness is None else _number("slice_thickness", slice_thickness),
            bin_width=_number("bin_width", bin_width),
            pyradiomics_params=None if pyradiomics_params is None else read_parameters(pyradiomics_params),
            pixel_spacing=None if pixel_spacing is None else _number("pixel_spacing", pixel_spacing),
        )

    @property
    def margin_mm(self) -> float:
        """How much CT around the tumour can affect a feature; infinite where all of it can."""
        if self.pyradiomics_params is not None and reads_whole_image(self.pyradiomics_params):
            return math.inf
        return max(_SMALLEST_MARGIN_MM, self.slice_thickness or 0, self.pixel_spacing or 0)

    def describe(self) -> str:
        """A sentence for a paper's methods."""
        if self.pyradiomics_params is not None:
            images = ", ".join(self.pyradiomics_params.get("imageType") or ["Original"])
            classes = ", ".join(self.pyradiomics_params.get("featureClass") or ["all"])
            options = [f"{key} {value}" for key, value in self.pyradiomics_params.get("setting", {}).items()]
            return (
                f"Features were extracted by pyradiomics (image types: {images}; feature classes: {classes}; "
                f"settings: {', '.join(options) or 'defaults'})."
            )
        slices = f"{self.slice_thickness:g} mm slices" if self.slice_thickness else "the CT's own slices"
        pixels = f"{self.pixel_spacing:g} mm pixels" if self.pixel_spacing else "the CT's own pixels"
        return (
            f"The 43 geometry, intensity and texture features were extracted on {slices} and {pixels}, "
            f"with grey levels {self.bin_width:g} HU wide."
        )

    def to_dict(self) -> dict[str, Any]:
        """Plain JSON values."""
        if self.pyradiomics_params is not None:
            return {"version": FORMAT_VERSION, "pyradiomics_params": self.pyradiomics_params}
        numbers = {name: getattr(self, name) for name in _RANGES}
        return {"version": FORMAT_VERSION} | {name: value and float(value) for name, value in numbers.items()}

    @classmethod
    def from_dict(cls, stored: Any) -> Self:
        """The inverse of `to_dict`. What is stored may come from a stranger, so it never names a file."""
        version = stored.get("version") if isinstance(stored, dict) else None
        if isinstance(version, int) and version > FORMAT_VERSION:
            raise InputError("The extraction settings were written by a newer release. Update mcmo.")
        if version == FORMAT_VERSION:
            given = {name: value for name, value in stored.items() if name != "version"}
            only_parameters = len(given) == 1 and isinstance(given.get("pyradiomics_params"), dict)
            if only_parameters or given.keys() == _RANGES.keys():
                return cls(**given)
        raise InputError("The stored extraction settings are damaged. Extract the features again.")


def _number(name: str, value: Any) -> float:
    low, high = _RANGES[name]
    is_number = isinstance(value, Real) and not isinstance(value, bool)
    if not (is_number and low <= value <= high):
        raise InputError(
            f"The {name.replace('_', ' ')} must be a number from {low:g} to {high:g}, not {value!r}."
        )
    return value if isinstance(value, _Default) else float(value)
