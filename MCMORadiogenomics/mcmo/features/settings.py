"""How features are extracted. Tables and models store this, so that a new case is measured alike."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from numbers import Real
from typing import Any, Self

from mcmo.base import InputError, StrPath, listed, option
from mcmo.features.extractor.parameters import Parameters, describe_parameters, read_parameters
from mcmo.features.extractor.steps import margins
from mcmo.features.families import DEFAULT_FAMILY, all_families
from mcmo.features.family import Family
from mcmo.features.names import describe_feature
from mcmo.features.phases import PhasedName

FORMAT_VERSION = 2
"""Version 2 adds the families. Settings that need none are still written as version 1."""

_DEFAULTS = {"slice_thickness": 5.0, "bin_width": 25.0, "pixel_spacing": None, "families": (DEFAULT_FAMILY,)}
_RANGES = {"slice_thickness": (0.1, 20.0), "bin_width": (0.01, 1000.0), "pixel_spacing": (0.1, 20.0)}
_SMALLEST_MARGIN_MM = 5.0
_NOT_GIVEN: Any = ...


@dataclass(frozen=True, init=False)
class FeatureSettings:
    """Families of features and their settings, or else a pyradiomics parameter file.

    Args:
        slice_thickness: Thickness of the resampled slices in mm, by default 5. None keeps the CT's slices.
        bin_width: Width of a grey level in HU, by default 25.
        pyradiomics_params: A YAML or JSON parameter file, or its content as a mapping. It gives pyradiomics'
            own features, and no other setting may be given. The content is kept, never the path.
        pixel_spacing: Size of the resampled pixels in mm. None keeps the CT's pixels.
        families: Which features to measure, as a list or with commas between. By default, "paper": the 43.
    """

    slice_thickness: float | None
    bin_width: float
    pyradiomics_params: Parameters | None = field(hash=False)
    pixel_spacing: float | None
    families: tuple[str, ...]

    def __init__(
        self,
        slice_thickness: float | None = _NOT_GIVEN,
        bin_width: float = _NOT_GIVEN,
        pyradiomics_params: StrPath | Mapping[str, Any] | None = None,
        pixel_spacing: float | None = None,
        families: str | Iterable[str] | None = None,
    ) -> None:
        given: dict[str, Any] = {}
        if slice_thickness is not _NOT_GIVEN:
            given["slice_thickness"] = _optional_number("slice_thickness", slice_thickness)
        if bin_width is not _NOT_GIVEN:
            given["bin_width"] = _number("bin_width", bin_width)
        if pixel_spacing is not None:
            given["pixel_spacing"] = _number("pixel_spacing", pixel_spacing)
        if pyradiomics_params is None:
            if families is not None:
                given["families"] = _family_names(families)
            vars(self).update(_DEFAULTS | given, pyradiomics_params=None)
            self._check_voxels_apply()
        elif given or families:
            raise InputError(
                "A pyradiomics parameter file sets its own features, resampling and binning. Leave out the "
                "families, slice thickness, bin width and pixel spacing, or set them in that file."
            )
        else:
            vars(self).update(slice_thickness=_NOT_GIVEN, bin_width=_NOT_GIVEN, pixel_spacing=None)
            vars(self).update(families=(), pyradiomics_params=read_parameters(pyradiomics_params))

    def _check_voxels_apply(self) -> None:
        for name in ("slice_thickness", "pixel_spacing"):
            is_set = getattr(self, name) != _DEFAULTS[name]
            if is_set and all(family.has_own_voxels for family in self.chosen_families()):
                raise InputError(
                    f"{option(name)} does not apply to {listed(self.families)}, whose voxels are fixed. "
                    f"Leave it out, or set them in a file for {option('pyradiomics_params')}."
                )

    def chosen_families(self) -> list[Family]:
        return [all_families()[name] for name in self.families]

    @property
    def margin_mm(self) -> float:
        """How much CT to load around the tumour."""
        if self.pyradiomics_params is not None:
            return max(_SMALLEST_MARGIN_MM, margins(self.pyradiomics_params)[0])
        slab = max(_SMALLEST_MARGIN_MM, self.slice_thickness or 0, self.pixel_spacing or 0)
        return slab + max(family.margin_mm for family in self.chosen_families())

    @property
    def margin_voxels(self) -> int:
        """How many voxels to load beyond `margin_mm`."""
        if self.pyradiomics_params is not None:
            return margins(self.pyradiomics_params)[1]
        return max(family.margin_voxels for family in self.chosen_families())

    @property
    def needs_kidney(self) -> bool:
        return any(family.needs_kidney for family in self.chosen_families())

    def gives(self, name: str) -> bool:
        """Whether a feature of this name can come from these settings, in any phase."""
        feature = describe_feature(name)
        if feature is None:
            return False
        if self.pyradiomics_params is not None:
            return feature.family in ("standard", "filtered")
        plain = PhasedName.parse(feature.name).feature
        return any(plain in family.names for family in self.chosen_families())

    def describe(self) -> str:
        """A sentence or more for a paper's methods."""
        if self.pyradiomics_params is not None:
            return describe_parameters(self.pyradiomics_params)
        return " ".join(family.describe(self) for family in self.chosen_families())

    def to_dict(self) -> dict[str, Any]:
        """Plain JSON values."""
        if self.pyradiomics_params is not None:
            return {"version": 1, "pyradiomics_params": self.pyradiomics_params}
        numbers = {name: getattr(self, name) for name in _RANGES}
        if self.families == _DEFAULTS["families"]:
            return {"version": 1, **numbers}
        return {"version": FORMAT_VERSION, **numbers, "families": list(self.families)}

    @classmethod
    def from_dict(cls, stored: Any) -> Self:
        """The inverse of `to_dict`. What is stored may come from a stranger, so it never names a file."""
        match stored:
            case {"version": int(version)} if version > FORMAT_VERSION:
                raise InputError("The extraction settings were written by a newer release. Update mcmo.")
            case {"version": 1, "pyradiomics_params": dict(parameters), **others} if not others:
                return cls(pyradiomics_params=parameters)
            case {"version": 1, **others} if others.keys() == _RANGES.keys():
                return cls(**{name: stored[name] for name in _RANGES})
            case {"version": 2, "families": list(families), **others} if others.keys() == _RANGES.keys():
                return cls(**{name: stored[name] for name in _RANGES}, families=families)
        raise InputError("The stored extraction settings are damaged. Extract the features again.")


def _number(name: str, value: Any) -> float:
    low, high = _RANGES[name]
    is_number = isinstance(value, Real) and not isinstance(value, bool)
    if not (is_number and low <= value <= high):
        raise InputError(
            f"The {name.replace('_', ' ')} must be a number from {low:g} to {high:g}, not {value!r}."
        )
    return float(value)


def _optional_number(name: str, value: Any) -> float | None:
    return None if value is None else _number(name, value)


def _family_names(families: str | Iterable[str]) -> tuple[str, ...]:
    """In the registry's order, so that the same choice is always stored alike."""
    text = families if isinstance(families, str) else ",".join(map(str, families))
    wanted = set(text.lower().replace(",", " ").split())
    known = list(all_families())
    unknown = sorted(wanted.difference(known))
    if unknown or not wanted:
        problem = f"There is no feature family {listed(unknown)}" if unknown else "No family is chosen"
        raise InputError(f"{problem}. Choose from: {', '.join(known)}.")
    return tuple(name for name in known if name in wanted)
