"""The choices that a table and its label files offer: other labels, clinical variables and groups."""

from collections.abc import Iterator
from contextlib import suppress

from mcmo.base import InputError
from mcmo.cohort import PHASE, READER, is_bookkeeping, label_column
from mcmo.dataset.outcomes import Outcome, gene_outcome
from mcmo.dataset.survey import Survey
from mcmo.dataset.variables import categories_of, clinical_variable
from mcmo.imaging import ACQUISITION_FIELDS
from mcmo.tables import fold

_GENOTYPES = frozenset({"wt", "wild type", "no alteration"})


def other_labels(survey: Survey) -> dict[str, Outcome]:
    """Columns besides the chosen genes that read as labels and hold both classes."""
    found = {}
    for name in _free_columns(survey):
        with suppress(InputError):
            outcome = gene_outcome(survey.joined, survey.selection, name)
            if outcome.report.mutant and outcome.report.wild_type and not name.endswith(": MUT"):
                found[name] = outcome
    return found


def clinical_columns(survey: Survey) -> dict[str, str]:
    """Columns that vary and would be accepted as clinical variables, each as "numeric" or "categorical"."""
    kinds = {}
    for name in _free_columns(survey):
        with suppress(InputError):
            if name not in ACQUISITION_FIELDS and len(_levels(survey, name)) > 1:
                values = clinical_variable(survey.joined, survey.selection, name)
                kinds[name] = "categorical" if isinstance(values, tuple) else "numeric"
    return kinds


def group_columns(survey: Survey) -> dict[str, int]:
    """Columns that sort the cases into groups of several, with the number of groups."""
    groups = {}
    for name in (*_free_columns(survey), PHASE, READER):
        with suppress(InputError):
            count = len(_levels(survey, name))
            if 1 < count <= len(survey.selection.used) / 4:
                groups[name] = count
    return groups


def _free_columns(survey: Survey) -> Iterator[str]:
    names, genes = survey.joined.names, survey.dataset.labels
    for name in sorted(names, key=str.casefold):
        if not is_bookkeeping(name) and not any(label_column(gene, [name]) for gene in genes):
            yield name


def _levels(survey: Survey, name: str) -> set[str]:
    """A column's values; none for another gene's, of which a portal's download has a hundred."""
    cells = categories_of(survey.joined, survey.joined.find(name))
    levels = set(cells[survey.selection.used]) - {""}
    return levels if _GENOTYPES.isdisjoint(map(fold, levels)) else set()
