"""What a DICOM segmentation says about the scan on which it was drawn."""

from dataclasses import dataclass


@dataclass(frozen=True)
class References:
    """Sets of UIDs. Any of them may be empty or wrong."""

    series: frozenset[str] = frozenset()
    instances: frozenset[str] = frozenset()
    frames_of_reference: frozenset[str] = frozenset()
