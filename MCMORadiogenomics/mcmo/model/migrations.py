"""How the content of an older model file becomes today's."""

from typing import Any

VERSION_1_CLASSIFIERS = ("svm", "logistic", "discriminant", "tree", "neighbours", "bayes")
"""Version 1 models and study records held these by position, without their names."""


def to_version_2(content: dict[str, Any]) -> dict[str, Any]:
    for gene in content["genes"].values():
        gene["predictor"]["ensemble"]["classifiers"] = list(VERSION_1_CLASSIFIERS)
    return content
