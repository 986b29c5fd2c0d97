"""The choices that a table and its label files offer: outcomes, clinical variables, groups and survival."""

import re
from collections import Counter
from contextlib import suppress

import numpy as np

from mcmo.base import InputError
from mcmo.cohort import PHASE, READER, Role, holds_labels, is_bookkeeping, label_column
from mcmo.dataset.outcomes import Outcome, gene_outcome
from mcmo.dataset.roles import GENOTYPE_WORDS
from mcmo.dataset.survey import Survey
from mcmo.dataset.table import cells_of
from mcmo.dataset.two_classes import in_order, is_unknown
from mcmo.dataset.variables import clinical_variable, read_events, tumour_values
from mcmo.imaging import ACQUISITION_FIELDS
from mcmo.tables import fold, name_words, read_numbers

_MOST_OUTCOME_VALUES = 12
_SURVIVAL = r"\b(os|pfs|pfi|dfs|dfi|rfs|dss|css|efs|ttp|survival|death|follow ?up)\b"
_TIME = re.compile(rf"{_SURVIVAL}|\b(time|days|months)$")
_EVENT = re.compile(rf"{_SURVIVAL}|\b(event|dead|died|vital|recurrence|relapse|progression)\b|^status$")


def other_labels(survey: Survey) -> dict[str, Outcome]:
    """Columns besides the chosen genes that read as labels and hold both classes."""
    found = {}
    for name in _free_columns(survey):
        if name.endswith(": MUT") or not holds_labels(cells_of(survey.dataset.columns, name)):
            continue
        with suppress(InputError):
            outcome = gene_outcome(survey.joined, survey.selection, name)
            if outcome.report.mutant and outcome.report.wild_type:
                found[name] = outcome
    return found


def outcome_columns(survey: Survey) -> dict[str, dict[str, int]]:
    """Columns whose values could be sorted into two classes, with the cases of each value."""
    chosen = [classes.column for classes in survey.dataset.classes.values() if classes.column]
    found = {}
    for name in sorted({*chosen, *_free_columns(survey)}, key=str.casefold):
        counts = {value: count for value, count in _counts(survey, name).items() if not is_unknown(value)}
        is_varied = 1 < len(counts) <= min(_MOST_OUTCOME_VALUES, sum(counts.values()) / 4)
        if name in chosen or (is_varied and survey.dataset.roles.get(name) in (Role.PATIENT, Role.UNKNOWN)):
            found[name] = {value: counts[value] for value in in_order(counts)}
    return found


def survival_columns(survey: Survey) -> dict[str, list[str]]:
    """The columns that could be "times" and "events", or none unless there are both."""
    times, events = [], []
    for name, cells in survey.dataset.columns.items():
        words, numbers = " ".join(name_words(name)), read_numbers(cells)
        if (
            _TIME.search(words)
            and numbers.is_numeric
            and cells.nunique() > 3
            and not (numbers.values < 0).any()
        ):
            times.append(name)
        with suppress(InputError):
            if _EVENT.search(words) and np.isin((0, 1), read_events(name, set(cells))).all():
                events.append(name)
    return {"times": times if events else [], "events": events if times else []}


def clinical_columns(survey: Survey) -> dict[str, str]:
    """Columns that vary and would be accepted as clinical variables, each as "numeric" or "categorical"."""
    kinds = {}
    for name in _free_columns(survey):
        with suppress(InputError):
            if name not in ACQUISITION_FIELDS and len(_counts(survey, name)) > 1:
                values = clinical_variable(survey.joined, survey.selection, name)
                kinds[name] = "categorical" if isinstance(values, tuple) else "numeric"
    return kinds


def group_columns(survey: Survey) -> dict[str, int]:
    """Columns that sort the cases into groups of several, with the number of groups."""
    groups = {name: len(_counts(survey, name)) for name in (*_free_columns(survey), PHASE, READER)}
    return {name: count for name, count in groups.items() if 1 < count <= len(survey.selection.used) / 4}


def _free_columns(survey: Survey) -> list[str]:
    labels = [classes.column or name for name, classes in survey.dataset.classes.items()]
    free = []
    for name in sorted(survey.joined.names, key=str.casefold):
        is_record = is_bookkeeping(name) or survey.dataset.roles.get(name) in (Role.ID, Role.BOOKKEEPING)
        if not is_record and not any(label_column(label, [name]) for label in labels):
            free.append(name)
    return free


def _counts(survey: Survey, name: str) -> Counter[str]:
    """Cases by value. None for a column that cannot be used, or another gene's: a portal gives a hundred."""
    if name not in survey.joined.columns or name in survey.joined.disputes:
        return Counter()
    counts = Counter(filter(None, tumour_values(survey.joined, survey.selection, name)))
    return counts if GENOTYPE_WORDS.isdisjoint(map(fold, counts)) else Counter()
