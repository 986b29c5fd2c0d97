"""The words in which people and portals write a label, and the column in which they write it."""

import math
import re
from collections.abc import Iterable, Sequence

from mcmo.base import InputError, listed
from mcmo.tables import MISSING, fold, is_missing, loose_name

_MUTANT = frozenset(
    {
        *("yes", "y", "true", "positive", "pos", "+", "mutant", "mutated", "mutation", "mut", "mt"),
        *("altered", "detected", "present", "promoter", "wahr", "vrai", "verdadero", "checked"),
    }
)
_WILD_TYPE = frozenset(
    {
        *("no", "n", "false", "negative", "neg", "wild type", "wildtype", "wild", "wt", "no alteration"),
        *("no mutation", "not mutated", "non mutated", "unmutated", "non mutant", "unaltered", "not altered"),
        *("not detected", "absent", "falsch", "faux", "falso", "unchecked"),
        *("no mutation detected", "no variant", "no variant detected", "none detected"),
    }
)
_UNKNOWN = MISSING | {
    *("ns", "np", "not collected", "not performed", "not determined", "not known", "not recorded"),
    *(
        "untested",
        "no data",
        "pending",
        "failed",
        "indeterminate",
        "inconclusive",
        "equivocal",
        "insufficient",
    ),
    # REDCap's codes for missing data, and their labels.
    *("ni", "no information", "nask", "not asked", "asku", "asked but unknown", "inv", "invalid"),
    *("nav", "temporarily unavailable", "navu", "unavailable", "msk", "masked"),
}
_CODE = re.compile(r"^\d+ *[,:=] *(?=[^\W\d])|\((?:\d+|NI|NASK|ASKU|INV|NAVU?|MSK|UNK|NA)\)$")
_ZERO_OR_ONE = re.compile(r"[01](?:[.,]0+)?(?:e[+-]?0+)?")
_LONG_RESIDUE = re.compile(
    "Ala|Arg|Asn|Asp|Cys|Gln|Glu|Gly|His|Ile|Leu|Lys|Met|Phe|Pro|Ser|Thr|Trp|Tyr|Val|Ter"
)
_RESIDUES = dict(zip(_LONG_RESIDUE.pattern.split("|"), "ARNDCQEGHILKMFPSTWYV*", strict=True))
_CHANGE = re.compile(
    r"[A-Z*]\d+[A-Z*?]|[A-Z*]{2,5}\d+[A-Z*]{2,5}"
    r"|[A-Z*]?-?\d+(?:_[A-Z*]?\d+)?[A-Za-z*]{0,3}?(?:fs|del|ins|dup|ext|_splice|>)[\w*?-]*"
)
# Not *214*, which is how cBioPortal shows a frameshift in the stop codon.
_SILENT_CHANGE = re.compile(r"(?:[A-Z*]\d+(?:_[A-Z*]\d+)?)?(?:=|%3D)|([A-Z]{1,5})\d+\1")
_BESIDE_A_CHANGE = re.compile(r"\((?:driver|germline)\)|\b[A-Z_]{3,4}\d[\d.]*:|\bc\.[^\s,;()]+|\bp\.")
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
    boxes = (f"___{gene.casefold()}", f"(choice={gene.casefold()})")
    ticked = [name for name in names if name.casefold().endswith(boxes)]
    return ticked[0] if len(ticked) == 1 else None  # REDCap's column for one box of a checkbox field


def read_label(text: str) -> float | None:
    """1 for mutant, 0 for wild type, NaN for missing, and None for any other word."""
    word = fold(_CODE.sub("", text) or text)  # as in "1, Yes" and "Unknown (UNK)"
    if _ZERO_OR_ONE.fullmatch(fold(text)):
        return float(word[0])
    if word.replace("-", " ") in _MUTANT:
        return 1.0
    if word.replace("-", " ") in _WILD_TYPE:
        return 0.0
    if is_missing(word, _UNKNOWN):
        return math.nan
    return _read_changes(text)


def _read_changes(text: str) -> float | None:
    """Mutant if any of these protein changes is not silent."""
    short = _LONG_RESIDUE.sub(lambda name: _RESIDUES[name[0]], _BESIDE_A_CHANGE.sub(" ", text))
    changes = re.findall(r"[^\s,;()]+", short)
    real = [change for change in changes if not _SILENT_CHANGE.fullmatch(change)]
    if not changes or text == "=" or not all(map(_CHANGE.fullmatch, real)):
        return None
    return 1.0 if real else 0.0


def holds_labels(cells: Iterable[str]) -> bool:
    """Whether every cell is a label, a protein change or missing."""
    return all(read_label(text) is not None for text in set(cells) - {"-"})
