"""The meaning of pyradiomics' names, such as ``wavelet-LLH_glcm_Contrast``, without importing it."""

import re
from functools import lru_cache

from mcmo.features.family import Feature, Kind

QUANTITIES = {
    "shape": "Elongation Flatness LeastAxisLength MajorAxisLength Maximum2DDiameterColumn "
    "Maximum2DDiameterRow Maximum2DDiameterSlice Maximum3DDiameter MeshVolume MinorAxisLength Sphericity "
    "SurfaceArea SurfaceVolumeRatio VoxelVolume",
    "firstorder": "10Percentile 90Percentile Energy Entropy InterquartileRange Kurtosis Maximum "
    "MeanAbsoluteDeviation Mean Median Minimum Range RobustMeanAbsoluteDeviation RootMeanSquared "
    "Skewness TotalEnergy Uniformity Variance",
    "glcm": "Autocorrelation ClusterProminence ClusterShade ClusterTendency Contrast Correlation "
    "DifferenceAverage DifferenceEntropy DifferenceVariance Id Idm Idmn Idn Imc1 Imc2 InverseVariance "
    "JointAverage JointEnergy JointEntropy MCC MaximumProbability SumAverage SumEntropy SumSquares",
    "gldm": "DependenceEntropy DependenceNonUniformity DependenceNonUniformityNormalized "
    "DependenceVariance GrayLevelNonUniformity GrayLevelVariance HighGrayLevelEmphasis "
    "LargeDependenceEmphasis LargeDependenceHighGrayLevelEmphasis LargeDependenceLowGrayLevelEmphasis "
    "LowGrayLevelEmphasis SmallDependenceEmphasis SmallDependenceHighGrayLevelEmphasis "
    "SmallDependenceLowGrayLevelEmphasis",
    "glrlm": "GrayLevelNonUniformity GrayLevelNonUniformityNormalized GrayLevelVariance "
    "HighGrayLevelRunEmphasis LongRunEmphasis LongRunHighGrayLevelEmphasis LongRunLowGrayLevelEmphasis "
    "LowGrayLevelRunEmphasis RunEntropy RunLengthNonUniformity RunLengthNonUniformityNormalized "
    "RunPercentage RunVariance ShortRunEmphasis ShortRunHighGrayLevelEmphasis "
    "ShortRunLowGrayLevelEmphasis",
    "glszm": "GrayLevelNonUniformity GrayLevelNonUniformityNormalized GrayLevelVariance "
    "HighGrayLevelZoneEmphasis LargeAreaEmphasis LargeAreaHighGrayLevelEmphasis "
    "LargeAreaLowGrayLevelEmphasis LowGrayLevelZoneEmphasis SizeZoneNonUniformity "
    "SizeZoneNonUniformityNormalized SmallAreaEmphasis SmallAreaHighGrayLevelEmphasis "
    "SmallAreaLowGrayLevelEmphasis ZoneEntropy ZonePercentage ZoneVariance",
    "ngtdm": "Busyness Coarseness Complexity Contrast Strength",
}
"""What each class gives by default, in the order of a table's columns."""

CLASSES = (*QUANTITIES, "shape2D")

_SIZE_UNITS = {"volume": "mm³", "area": "mm²", "surface": "mm²", "length": "mm", "meter": "mm"}
_SIZE = re.compile(r"(volume|area|surface|length|meter)(?:slice|column|row)?$")
_IN_HU = re.compile(r"imum$|percentile$|mean$|median$|range$|deviation$|rootmeansquared$")
_WORD_GAP = re.compile(r"(?<=[a-z])(?=[A-Z\d])|(?<=[A-Z\d])(?=[A-Z][a-z])|_")


def pyradiomics_feature(image: str, group: str, quantity: str) -> Feature:
    """From the three parts of a name: the image type, the feature class and the feature."""
    is_original = image.lower().endswith("original")
    title, kind, unit = _meaning(group, quantity, is_original)
    if image.lower() != "original":
        title += f" ({image})"
    family = "standard" if is_original else "filtered"
    return Feature(f"{image}_{group}_{quantity}", title, kind, unit, family=family)


@lru_cache(maxsize=1024)
def _meaning(group: str, quantity: str, is_original: bool) -> tuple[str, Kind, str]:
    words = _WORD_GAP.sub(" ", quantity).lower()
    letters = words.replace(" ", "")
    title = re.sub(r"(?<=\d)d\b", "D", words.capitalize())
    if group.startswith("shape"):
        size = _SIZE.search(letters)
        if size:
            return title, "size", _SIZE_UNITS[size[1]]
        return title, "shape", "1/mm" if letters.endswith("ratio") else ""
    if group == "firstorder":
        return title, "intensity", "HU" if is_original and _IN_HU.search(letters) else ""
    return f"{group.upper()} {words}", "texture", ""
