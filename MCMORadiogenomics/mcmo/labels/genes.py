"""Which genes to predict, and the refusal of one that no file names."""

from collections.abc import Iterable, Sequence
from difflib import get_close_matches

from mcmo.base import InputError, listed, option
from mcmo.cohort import DEFAULT_GENES, LABEL, label_column
from mcmo.tables import loose_name


def unique_names(names: str | Iterable[str] | None) -> tuple[str, ...]:
    """One name or several, each once whatever its letter case."""
    if names is None:
        return ()
    spelled: dict[str, str] = {}
    for name in [names] if isinstance(names, str) else names:
        spelled.setdefault(loose_name(name), name.strip())
    return tuple(filter(None, spelled.values()))


def default_genes(columns: Sequence[str]) -> tuple[str, ...]:
    genes = tuple(gene for gene in DEFAULT_GENES if label_column(gene, columns))
    return genes or ((LABEL,) if label_column(LABEL, columns) else ())


def no_labels(sources: Sequence[str]) -> str:
    return (
        f"Found no labels for {listed(DEFAULT_GENES)} in {listed(sources) or 'no files'}. "
        f"Give a label file with {option('labels')}, or name the label's column with {option('genes')}."
    )


def require_genes(genes: Sequence[str], columns: Sequence[str], sources: Sequence[str]) -> None:
    """Refuse a gene that no source names. Counting everyone as wild type would hide a misspelling."""
    for gene in genes:
        if not label_column(gene, columns):
            alike = get_close_matches(gene.upper(), list(map(str.upper, columns)), n=1)
            advice = (
                f"Did you mean {alike[0]}?" if alike else "Check the spelling, or give a file that has it."
            )
            raise InputError(
                f"{gene} is not named in {listed(sources)}, so it is probably misspelt or was not sequenced. "
                + advice
            )
