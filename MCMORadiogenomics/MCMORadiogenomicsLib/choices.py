"""What the user has chosen, and how the parameter node stores it.

Saved scenes must open in every later release. So each field is a parameter of its own, holding JSON,
and a field that a scene lacks takes its default. Never rename a field or change what it means.
"""

import json
import re
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import get_type_hints

import slicer

from mcmo.base import decode, encode
from mcmo.model import BUILTIN_KIDNEY

FORMAT_VERSION = 1
_VERSION_PARAMETER = "formatVersion"

# Node references of the parameter node.
VOLUME = "Volume"
SEGMENTATION = "Segmentation"
PHASE_VOLUME = "PhaseVolume"
"""Followed by the phase's name in hexadecimal, as a role cannot hold every character."""


@dataclass(frozen=True)
class Choices:
    # The patient on screen.
    segmentId: str = ""
    """Empty until the user picks one. The likely tumour then stands in."""
    lesion: str = ""
    """Empty for the largest, a number counted from that, or "all"."""
    kidneyId: str = ""
    """Empty for the segments named like a kidney."""
    scanPhase: str = ""
    clinicalValues: dict[str, str] = field(default_factory=dict)

    model: str = BUILTIN_KIDNEY

    # The cohort, and how it is measured. Zero keeps the scan's own slices or pixels.
    cohort: str = ""
    cohortSegment: str = ""
    families: tuple[str, ...] = ("paper",)
    sliceThickness: float = 5.0
    binWidth: float = 25.0
    pixelSpacing: float = 0.0
    pyradiomicsParams: str = ""
    stability: bool = False
    keepPatientIds: bool = False
    keep: str = ""
    collection: str = "tcga-kirc"

    # The feature table, and its labels.
    table: str = ""
    extractedTable: str = ""
    """The table last made from the cohort. It goes out of date when the cohort's list changes."""
    tableParams: str = ""
    labelFiles: tuple[str, ...] = ()
    sequenced: str = ""
    allSequenced: bool = False
    labelGenes: str = ""

    # Training. Zero and empty text leave a choice to the preset, or switch it off.
    genes: tuple[str, ...] | None = None
    """None until the user ticks one. The table's usual genes then stand in."""
    outcomeColumn: str = ""
    positiveValues: tuple[str, ...] = ()
    preset: str = "robust"
    intendedFor: str = ""
    phase: str = ""
    morePhases: tuple[str, ...] = ()
    """Those that lie side by side with `phase`."""
    clinical: tuple[str, ...] = ()
    group: str = ""
    harmonize: str = ""
    by: tuple[str, ...] = ()
    minIcc: float = 0.0
    survivalTime: str = ""
    survivalEvent: str = ""
    fixed: str = ""
    """Either "sensitivity" or "specificity", to set the cut-off by that alone."""
    sensitivity: float = 0.9
    specificity: float = 0.9
    population: int = 0
    generations: int = 0
    seed: int = 0
    compare: bool = True
    permutations: int = 0

    def withoutPatient(self) -> "Choices":
        return replace(self, segmentId="", lesion="", kidneyId="", scanPhase="", clinicalValues={})


_TYPES = get_type_hints(Choices)
_KEYWORDS = {
    "kidneyId": "kidney",
    "cohortSegment": "segment",
    "tableParams": "settings",
    "labelFiles": "labels",
    "outcomeColumn": "outcome",
    "survivalTime": "survival",
}


def keywordOf(field: str) -> str:
    """The engine's name for a choice."""
    return _KEYWORDS.get(field) or re.sub("[A-Z]", r"_\g<0>", field).lower()


def isFromNewerRelease(node: slicer.vtkMRMLScriptedModuleNode) -> bool:
    return node.GetParameter(_VERSION_PARAMETER) not in ("", str(FORMAT_VERSION))


def holdsChoices(node: slicer.vtkMRMLScriptedModuleNode) -> bool:
    return node.GetParameter(_VERSION_PARAMETER) == str(FORMAT_VERSION)


def readChoices(node: slicer.vtkMRMLScriptedModuleNode) -> Choices:
    values = {}
    for name, kind in _TYPES.items():
        with suppress(ValueError):
            values[name] = decode(kind, json.loads(node.GetParameter(name)))
    return Choices(**values)


def writeChoices(node: slicer.vtkMRMLScriptedModuleNode, choices: Choices) -> None:
    with slicer.util.NodeModify(node):
        node.SetParameter(_VERSION_PARAMETER, str(FORMAT_VERSION))
        for name, value in encode(choices).items():
            node.SetParameter(name, json.dumps(value))
