"""What a DICOM segmentation says about the scan on which it was drawn."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol, TypeVar


class Scan(Protocol):
    @property
    def uid(self) -> str: ...
    @property
    def instances(self) -> frozenset[str]: ...
    @property
    def frame_of_reference(self) -> str: ...


ScanT = TypeVar("ScanT", bound=Scan)


@dataclass(frozen=True)
class References:
    """Sets of UIDs. Any of them may be empty or wrong."""

    series: frozenset[str] = frozenset()
    instances: frozenset[str] = frozenset()
    frames_of_reference: frozenset[str] = frozenset()

    def named(self, scans: Sequence[ScanT]) -> list[ScanT]:
        """The scans whose slices are referred to, or else whose series is."""
        by_slices = [scan for scan in scans if not self.instances.isdisjoint(scan.instances)]
        return by_slices or [scan for scan in scans if scan.uid in self.series]

    def same_space(self, scans: Sequence[ScanT]) -> list[ScanT]:
        """The scans that share the segmentation's coordinates."""
        return [scan for scan in scans if scan.frame_of_reference in self.frames_of_reference]
