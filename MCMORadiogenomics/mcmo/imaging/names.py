"""What a segment's name says about its content."""

import re

_TUMOUR = re.compile(r"(kidney|renal)?(tumou?r|mass|lesion|neoplasm|carcinoma|cancer)(e?s)?|gtv.?|(cc)?rcc")
_NOT_ITSELF = re.compile(r"non?|not|without|minus|excl(uding)?|peri|margin|ring|rim|bed")
_KIDNEY = re.compile(
    r"(left|right|l|r)?(kidneys?|nieren?|nier|reins?|rene|ri[nñ][oó]n|nerka|почка|肾脏?|腎臓?|parenchyma)"
    r"(left|right|l|r)?"
)
_OF_KIDNEY = re.compile(
    r"cysts?|arter(y|ies)|veins?|vessels?|pelvis|sinus|fat|stones?|prv|ptv|ctv|lung|liver"
)
_ORGAN = re.compile(
    r"(left|right|l|r)?(kidney|liver|spleen|pancreas|adrenal|lung|heart|aorta|artery|vein|ureter|bladder"
    r"|prostate|rectum|colon|bowel|duodenum|stomach|gallbladder|o?esophagus|cortex|medulla|parenchyma"
    r"|muscle|psoas|fat|bone|rib|vertebrae?|spine|cord|body|skin)(s|left|right|l|r)?"
)


def named_like_tumour(name: str) -> bool:
    """True for "Tumor", "renal_mass" and "GTV-1"; false for "Masseter" and "tumour bed"."""
    return _has_word(name, _TUMOUR) and not _has_word(name, _NOT_ITSELF)


def named_like_organ(name: str) -> bool:
    """True for "Kidney" and "liver_1"; false for "kidney tumour" and "Segment_1"."""
    return _has_word(name, _ORGAN) and not named_like_tumour(name)


def named_like_kidney(name: str) -> bool:
    """True for "Kidney_L" and "Niere"; false for "kidney tumour" and "kidney_cyst_left"."""
    return _has_word(name, _KIDNEY) and not _has_word(name, _OF_KIDNEY) and not named_like_tumour(name)


def _has_word(name: str, pattern: re.Pattern[str]) -> bool:
    words = re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())
    return any(pattern.fullmatch(word) for word in words)
