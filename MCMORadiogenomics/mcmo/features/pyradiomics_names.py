"""The meaning of pyradiomics' names, such as ``wavelet-LLH_glcm_Contrast``, without importing it."""

import re

from mcmo.features.family import Feature, Kind

CLASSES = ("shape", "shape2D", "firstorder", "glcm", "glrlm", "glszm", "gldm", "ngtdm")

_SIZE_UNITS = {"volume": "mm³", "area": "mm²", "surface": "mm²", "length": "mm", "meter": "mm"}
_SIZE = re.compile(r"(volume|area|surface|length|meter)(?:slice|column|row)?$")
_IN_HU = re.compile(r"imum$|percentile$|mean$|median$|range$|deviation$|rootmeansquared$")
_WORD_GAP = re.compile(r"(?<=[a-z])(?=[A-Z\d])|(?<=[A-Z\d])(?=[A-Z][a-z])|_")


def pyradiomics_feature(image: str, group: str, quantity: str) -> Feature:
    """From the three parts of a name: the image type, the feature class and the feature."""
    is_original = image.lower().endswith("original")
    kind, unit = _kind_and_unit(group, quantity.lower().replace("_", ""), is_original)
    words = _WORD_GAP.sub(" ", quantity).lower()
    title = f"{group.upper()} {words}" if kind == "texture" else words.capitalize()
    if image.lower() != "original":
        title += f" ({image})"
    family = "standard" if is_original else "filtered"
    return Feature(f"{image}_{group}_{quantity}", title, kind, unit, family=family)


def _kind_and_unit(group: str, quantity: str, is_original: bool) -> tuple[Kind, str]:
    if group.startswith("shape"):
        size = _SIZE.search(quantity)
        if size:
            return "size", _SIZE_UNITS[size[1]]
        return "shape", "1/mm" if quantity.endswith("ratio") else ""
    if group == "firstorder":
        return "intensity", "HU" if is_original and _IN_HU.search(quantity) else ""
    return "texture", ""
