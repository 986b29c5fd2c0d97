"""The words in which people and portals write a label, and the column in which they write it."""

import math
import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from mcmo.base import Floats, InputError, listed
from mcmo.tables import column_key, fold, is_missing

_MUTANT = frozenset(
    {
        *("yes", "y", "true", "positive", "pos", "+", "mutant", "mutated", "mutation", "mut", "mt"),
        *("altered", "detected", "present", "wahr", "vrai", "verdadero"),
    }
)
_WILD_TYPE = frozenset(
    {
        *("no", "n", "false", "negative", "neg", "wild type", "wildtype", "wild", "wt", "no alteration"),
        *("no mutation", "not mutated", "non mutated", "unmutated", "non mutant", "unaltered", "not altered"),
        *("not detected", "absent", "falsch", "faux", "falso"),
    }
)
_ZERO_OR_ONE = re.compile(r"([01])(?:[.,]0+)?(?:e[+-]?0+)?")
_RESIDUE = r"(?:[A-Z]|Ala|Arg|Asn|Asp|Cys|Gln|Glu|Gly|His|Ile|Leu|Lys|Met|Phe|Pro|Ser|Thr|Trp|Tyr|Val|Ter|\*)"
_CHANGE = re.compile(
    rf"(?:p\.)?(?:{_RESIDUE}\d+(?:{_RESIDUE}|\?|=)|{_RESIDUE}{{2,5}}\d+{_RESIDUE}{{2,5}}"
    rf"|{_RESIDUE}?-?\d+(?:_{_RESIDUE}?\d+)?[A-Za-z*]{{0,3}}?(?:fs|del|ins|dup|ext|_splice|>)[\w*?-]*)"
)
_REMARK = re.compile(r"\((?:driver|germline)\)|[()]")
# cBioPortal's plain VHL column also counts copy-number changes, so its "VHL: MUT" comes first.
_SUFFIXES = ("_mut", "", "_mutation", "_mutation_status", "_status", "_mutated", "_mutant")


def label_column(gene: str, names: Sequence[str]) -> str | None:
    """The column that holds a gene's label."""
    if gene in names and f"{gene}: MUT" not in names:
        return gene
    for suffix in _SUFFIXES:
        if found := [name for name in names if column_key(name) == column_key(gene) + suffix]:
            if len(found) > 1:
                raise InputError(f"The columns {listed(found)} both name {gene}. Keep one of them.")
            return found[0]
    return None


def read_label(text: str) -> float | None:
    """1 for mutant, 0 for wild type, NaN for missing, and None for any other word."""
    word = fold(text).replace("-", " ")
    if word in _MUTANT:
        return 1.0
    if word in _WILD_TYPE:
        return 0.0
    if number := _ZERO_OR_ONE.fullmatch(fold(text)):
        return float(number[1])
    if is_missing(text):
        return math.nan
    changes = re.findall(r"[^\s,;]+", _REMARK.sub("", text))
    if changes and all(map(_CHANGE.fullmatch, changes)):
        return 1.0  # even *214*: a change that is listed was counted as a mutation
    return None


def read_label_column(source: str, cells: "pd.Series[str]") -> Floats:
    """A column's labels. The cells are indexed by row number, which a refusal names."""
    meanings = {text: read_label(text) for text in set(cells)}
    if "+" in meanings:
        meanings["-"] = 0.0  # alone, a dash may as well mean "not tested"
    for row, text in cells.items():
        if meanings[text] is None:
            raise InputError(
                f"{source}, row {row}, column {cells.name}: {listed([repr(text)])} is not a label. "
                "Write 1 for mutant and 0 for wild type, and leave the cell empty if it is unknown."
            )
    return np.array([meanings[text] for text in cells], dtype=float)
