"""What a feature's name means, whether mcmo or pyradiomics wrote it, and however it was respelled."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cache, lru_cache

from mcmo.features.extractor.names import CLASSES, pyradiomics_feature
from mcmo.features.families import DEFAULT_FAMILY, all_families
from mcmo.features.family import Feature
from mcmo.features.phases import PhasedName
from mcmo.tables import loose_name, name_words

FEATURE_NAMES = all_families()[DEFAULT_FAMILY].names

_CLASS = "|".join(CLASSES)
_FILTER = "original|wavelet|log|square|squareroot|logarithm|exponential|gradient|lbp"
# A capital follows pyradiomics' shape: tumour_shape_score is a reader's opinion.
_AS_WRITTEN = re.compile(rf"(.+)_(?!shape_(?![A-Z]))({_CLASS}|shape2d)_(.+)")
_RESPELLED = re.compile(rf"((?:.*_)?(?:{_FILTER})(?:_.*)?)_({_CLASS.lower()})_(.+)")
_BOOKKEEPING = re.compile(r"(?:^|_)(?:diagnostics|general_info|mcmo)_")

_VOLUMES = ("geometry_volume", "original_shape_VoxelVolume", "original_shape_MeshVolume")
_MEANS = ("intensity_mean", "original_firstorder_Mean")


@lru_cache(maxsize=2**15)
def describe_feature(name: str) -> Feature | None:
    """The feature that a column of this name holds, or None if neither mcmo nor pyradiomics has one."""
    phased = PhasedName.parse(name)
    feature = _plain_feature(phased.feature)
    if feature is None or not phased.phases:
        return feature
    phases = " to ".join(phased.phases)
    when = f"{phased.comparison} from {phases}" if phased.comparison else phases
    return replace(
        feature,
        name=str(replace(phased, feature=feature.name)),
        title=f"{feature.title}, {when}",
        unit="" if phased.comparison == "washout" else feature.unit,
        phase=phases,
    )


def find_volume(names: Sequence[str]) -> int | None:
    """Which of these features is the tumour's volume, if any is."""
    return _find(names, _VOLUMES)


def find_mean(names: Sequence[str]) -> int | None:
    """Which of these features is the tumour's mean attenuation, if any is."""
    return _find(names, _MEANS)


def _find(names: Sequence[str], preferred: Sequence[str]) -> int | None:
    keys = []
    for phased in map(PhasedName.parse, names):
        keys.append(None if phased.comparison else loose_name(phased.feature))
    for key in map(loose_name, preferred):
        if key in keys:
            return keys.index(key)
    return None


def _plain_feature(name: str) -> Feature | None:
    listed = _listed_features().get(loose_name(name))
    if listed:
        return listed
    key = "_".join(name_words(name))
    parts = _AS_WRITTEN.fullmatch(name) or _RESPELLED.fullmatch(key)
    if parts is None or _BOOKKEEPING.search(key):
        return None
    return pyradiomics_feature(*parts.groups())


@cache
def _listed_features() -> dict[str, Feature]:
    listed = {}
    for name, family in all_families().items():
        for feature in family.features:
            listed[loose_name(feature.name)] = replace(feature, family=name)
    return listed
