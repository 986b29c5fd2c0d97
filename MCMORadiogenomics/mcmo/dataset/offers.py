"""The choices that a table and its label files offer: other labels, clinical variables and groups."""

from collections.abc import Iterator
from contextlib import suppress

from mcmo.base import Floats, InputError
from mcmo.cohort import PHASE, READER, is_bookkeeping
from mcmo.dataset.dataset import Survey
from mcmo.dataset.outcomes import JoinReport, gene_labels
from mcmo.dataset.variables import clinical_variable, text_column
from mcmo.imaging import ACQUISITION_FIELDS
from mcmo.labels import label_column
from mcmo.tables import fold

_GENOTYPES = frozenset({"wt", "wild type", "no alteration"})


def other_labels(survey: Survey) -> dict[str, tuple[Floats, JoinReport]]:
    """Columns besides the chosen genes that read as labels and hold both classes."""
    found = {}
    for name in _free_columns(survey):
        with suppress(InputError):
            labels, report, _ = gene_labels(survey.joined, survey.selection, name)
            if report.mutant and report.wild_type and not name.endswith(": MUT"):
                found[name] = labels, report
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
            if 1 < (count := len(_levels(survey, name))) <= len(survey.selection.rows) / 4:
                groups[name] = count
    return groups


def _free_columns(survey: Survey) -> Iterator[str]:
    names, genes = survey.joined.names, survey.dataset.labels
    for name in sorted(names, key=str.casefold):
        if not is_bookkeeping(name) and not any(label_column(gene, [name]) for gene in genes):
            yield name


def _levels(survey: Survey, name: str) -> set[str]:
    """A column's values; none for another gene's, of which a portal's download has a hundred."""
    column = text_column(survey.joined, name)
    levels = {column[row] for row in survey.selection.rows} - {""}
    return levels if _GENOTYPES.isdisjoint(map(fold, levels)) else set()
