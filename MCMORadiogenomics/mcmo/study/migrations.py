"""Study records of earlier format versions, brought to today's form as plain JSON values."""

import re
from typing import Any

from mcmo.model import VERSION_1_CLASSIFIERS

_SEARCH = ("preset", "population", "generations", "thresholds", "fusion", "optimizer")
_EARLIER_RULES = (
    "An earlier release made this study, and its figures stand as recorded. It checked only the site and "
    "scanner as confounders, and its test-set intervals are wider than the standard ones. Run it again for "
    "today's checks."
)


def from_version_1(study: dict[str, Any]) -> dict[str, Any]:
    """Version 1 had a field for each analysis, and kept the recipe among the options."""
    study["recipe"] = study["options"].pop("recipe")
    study["options"] |= {name: study["recipe"][name] for name in _SEARCH}
    cohort = study["cohort"]
    cohort["outcomes"] = list(study["evaluations"])
    cohort["left_out"] = list(map(_left_out, cohort["left_out"]))
    study["cautions"] = [_EARLIER_RULES]
    for evaluation in study["evaluations"].values():
        evaluation["findings"] = _findings(evaluation)
        if evaluation["test"]:
            ids = evaluation["test_case_ids"]
            evaluation["test_set"] = {"case_ids": ids, "patient_ids": ids, "validation": evaluation["test"]}
    return study


def _left_out(old: list[Any]) -> dict[str, Any]:
    """It did not count patients, so a user's own reason is not known to be shared."""
    reason, rows = old
    return {"reason": reason, "rows": rows, "patients": 1, "users_text": reason.startswith("excluded")}


def _findings(old: dict[str, Any]) -> list[dict[str, Any]]:
    findings = [{"kind": "characteristics", "columns": list(map(_characteristic, old["characteristics"]))}]
    if old["sites"]:
        findings.append({"kind": "confounders", "checks": old["sites"]})
    if old["subgroups"]:
        findings.append({"kind": "subgroups", "by_column": old["subgroups"]})
    if old["rivals"]:
        findings.append({"kind": "rivals", "models": old["rivals"], "training": old["training"]})
    if old["selection"]:
        findings.append({"kind": "search", "classifiers": list(VERSION_1_CLASSIFIERS), **old["selection"]})
    if old["permutation"]:
        findings.append({"kind": "permutation", "test": old["permutation"]})
    return findings


def _characteristic(old: dict[str, Any]) -> dict[str, Any]:
    """Its figures were text, such as "65 (61 to 72)" and "8 (89%)"."""
    new = {"name": old["name"], "p_value": old["p_value"], "counts": {}}
    for level, *sides in old["rows"]:
        if level == "median (quartiles)":
            values = []
            for side in sides:
                median, low, high = re.findall(r"-?\d[\d.e+-]*", side) or ["nan"] * 3
                values += [low, median, high]
            new["quartiles"] = {"shape": [2, 3], "values": values}
        else:
            counts = [int(side.split()[0]) for side in sides]
            new["counts"]["" if level == "missing" else level] = {"shape": [2], "values": counts}
    return new
