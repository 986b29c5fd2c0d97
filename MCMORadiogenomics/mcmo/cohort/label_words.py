"""The words in which people and portals write a label, and the column in which they write it."""

import math
import re
from collections.abc import Iterable, Sequence

from mcmo.base import InputError, listed
from mcmo.tables import MISSING, fold, is_missing, loose_name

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
_UNKNOWN = MISSING | {"ns", "np"}
_ZERO_OR_ONE = re.compile(r"[01](?:[.,]0+)?(?:e[+-]?0+)?")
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
        found = [name for name in names if loose_name(name) == loose_name(gene + suffix)]
        if len(found) > 1:
            raise InputError(f"The columns {listed(found)} both name {gene}. Keep one of them.")
        if found:
            return found[0]
    return None


def read_label(text: str) -> float | None:
    """1 for mutant, 0 for wild type, NaN for missing, and None for any other word."""
    word = fold(text).replace("-", " ")
    if word in _MUTANT:
        return 1.0
    if word in _WILD_TYPE:
        return 0.0
    if _ZERO_OR_ONE.fullmatch(fold(text)):
        return float(word[0])
    if is_missing(text, _UNKNOWN):
        return math.nan
    changes = re.findall(r"[^\s,;]+", _REMARK.sub("", text))
    if changes and all(map(_CHANGE.fullmatch, changes)):
        return 1.0  # even *214*: a change that is listed was counted as a mutation
    return None


def holds_labels(cells: Iterable[str]) -> bool:
    """Whether every cell is a label, a protein change or missing."""
    return all(read_label(text) is not None for text in set(cells) - {"-"})
