"""How the content of an older model file becomes today's."""

from typing import Any

VERSION_1_CLASSIFIERS = ("svm", "logistic", "discriminant", "tree", "neighbours", "bayes")
"""Version 1 models and study records held these by position, without their names."""


def to_version_2(content: dict[str, Any]) -> dict[str, Any]:
    for gene in content["genes"].values():
        gene["predictor"]["ensemble"]["classifiers"] = list(VERSION_1_CLASSIFIERS)
        if gene["predictor"]["combination"]:
            for encoding in gene["predictor"]["combination"]["model"]["encodings"]:
                _estimate_usual_range(encoding)
    return content


def _estimate_usual_range(encoding: dict[str, Any]) -> None:
    """Version 1 kept only a number's mean and deviation, which were 0 and 1 if it had no values."""
    centre, spread = encoding["centres"]["values"][0], encoding["spread"]
    if not encoding["categories"] and (centre, spread) != (0, 1):
        encoding["usual"] = [centre - 2 * spread, centre + 2 * spread]
