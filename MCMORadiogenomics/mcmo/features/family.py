"""What a family of features is made of. Nothing here loads an image library."""

import math
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, TypeVar

import numpy as np

from mcmo.base import Bools, Progress
from mcmo.tables import loose_name

if TYPE_CHECKING:
    from mcmo.features.settings import FeatureSettings
    from mcmo.imaging import Region

T = TypeVar("T")

Kind = Literal["size", "shape", "intensity", "texture"]

_SHOWN_UNITS = {"mm³": ("mL", 0.001), "mm²": ("cm²", 0.01)}


@dataclass(frozen=True)
class Feature:
    """What a column of a feature table means. `describe_feature` fills in the family and the phase."""

    name: str
    title: str
    kind: Kind
    """Only how large the tumour is counts as a size. Neither a size nor a shape reads the CT's values."""
    unit: str = ""
    region: str = "tumour"
    family: str = ""
    phase: str | None = None

    @property
    def is_geometry(self) -> bool:
        return self.kind in ("size", "shape")

    def show(self, value: float) -> str:
        """A value as a radiologist would write it: ``62 mm``, ``7.82 mL`` or ``14%``."""
        if not math.isfinite(value):
            return "not measured"
        if self.name.endswith("_share"):
            return f"{value:.0%}" if value == 0 or value >= 0.01 else "under 1%"
        unit, scale = _SHOWN_UNITS.get(self.unit, (self.unit, 1))
        value *= scale
        if unit == "HU" or abs(value) >= (10 if unit == "mm" else 100):
            return f"{round(value):,} {unit}".rstrip()
        return f"{value:.{2 if unit == 'mm' else 3}g} {unit}".rstrip()


class Features(Mapping[str, float]):
    """Feature values by name. `notes` says what was assumed or changed on the way to them."""

    def __init__(self, values: Mapping[str, float], notes: Iterable[str] = ()) -> None:
        self._values = {name: float(value) for name, value in values.items()}
        self.notes = tuple(notes)

    def __getitem__(self, name: str) -> float:
        return self._values[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)

    def __repr__(self) -> str:
        return f"Features({self._values}, notes={self.notes})"


@dataclass
class Shared:
    """Work that an outline and its nudged copies have in common."""

    drawn: "Region"
    """The region as it was loaded. A nudged one is a crop of it, with another mask."""
    progress: Progress | None = None
    wanted: frozenset[str] | None = None
    """The loosened names of the only features that are needed. A family may give more."""
    _results: dict[Hashable, Any] = field(default_factory=dict)

    def once(self, key: Hashable, compute: Callable[[], T]) -> T:
        if key not in self._results:
            self._results[key] = compute()
        return self._results[key]

    def for_form(self, key: Hashable, mask: Bools, compute: Callable[[], T]) -> T:
        """Once for each form of mask, which a shift of the outline leaves as it is."""
        return self.once((key, mask.shape, np.packbits(mask).tobytes()), compute)

    def wants(self, prefix: str) -> bool:
        """Whether any feature is needed whose name starts so."""
        start = loose_name(prefix)
        return self.wanted is None or any(name.startswith(start) for name in self.wanted)


@dataclass(frozen=True)
class Family:
    title: str
    """A few words, for a tick box or a list of choices."""
    features: tuple[Feature, ...]
    measure: Callable[["Region", "FeatureSettings", Shared], Features]
    """Gives every one of `features`, with NaN and a note for any that this case does not have."""
    describe: Callable[["FeatureSettings"], str]
    """Gives a sentence for a paper's methods."""
    margin_mm: float = 0.0
    """How much CT around the tumour it reads."""
    margin_voxels: int = 0
    """And how many voxels beyond that."""
    needs_kidney: bool = False
    has_own_voxels: bool = False
    """Whether it resamples in its own way, whatever slice thickness and pixel spacing are set."""

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(feature.name for feature in self.features)
