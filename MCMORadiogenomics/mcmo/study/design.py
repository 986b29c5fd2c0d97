"""Choose each outcome's folds, and refuse a design that cannot be validated."""

from dataclasses import replace

import numpy as np
import pandas as pd

from mcmo.base import Bools, Floats, InputError, Ints, numbered, varying
from mcmo.dataset import Classes, Dataset
from mcmo.learning import FEWEST_CASES, Cases, Plan
from mcmo.study.analyses.subgroups import subgroup_names
from mcmo.study.analyses.survival import survival_columns
from mcmo.study.cases import labelled_cases
from mcmo.study.crossvalidation import Design
from mcmo.study.held_out import Inquiry
from mcmo.validation import (
    FEWEST_PER_CLASS,
    Folds,
    can_leave_out_singly,
    can_validate,
    group_folds,
    repeated_folds,
)

FEWEST_TO_TEST = 2


def design_study(inquiry: Inquiry) -> tuple[dict[str, Design], list[str]]:
    """The designs, and notes on what is left out. Every refusal comes here, before the long work."""
    dataset, options = inquiry.dataset, inquiry.options
    check_analyses(inquiry)
    _check_harmonisable(dataset, options.harmonize)
    designs, shortages, notes = {}, [], []
    for outcome, labels in dataset.labels.items():
        shortage = too_few(outcome, labels, dataset)
        if shortage:
            shortages.append(shortage)
            continue
        designs[outcome] = design_for(inquiry, outcome)
        if dataset.is_test.any() and designs[outcome].test_cases is None:
            notes.append(f"{too_few(outcome, labels, dataset, dataset.is_test)} Its test set is not used.")
    if shortages and (options.genes or options.outcome or not designs):
        raise InputError(f"{' '.join(shortages)} Add cases, or choose other outcomes.")
    return designs, [*(f"{shortage} It is left out." for shortage in shortages), *notes]


def design_for(inquiry: Inquiry, outcome: str, recorded: Folds | None = None) -> Design:
    dataset, plan, group = inquiry.dataset, inquiry.plan, inquiry.options.group
    cases = labelled_cases(dataset, outcome, plan, ~dataset.is_test)
    if not varying(cases.values).any():
        raise InputError(f"No feature varies among the cases labelled for {outcome}. Check the table.")
    groups = _groups_of(dataset, cases, group)
    if recorded is not None:
        cases = replace(cases, fold_groups=recorded.patients)
    folds = _choose_folds(cases, groups, plan) if recorded is None else recorded
    if not can_validate(folds):  # a link that may be chance refuses nothing
        cases = replace(cases, fold_groups=None)
        folds = _choose_folds(cases, groups, plan)
    if not can_validate(folds):
        raise InputError(
            f"{outcome} cannot be validated with each {group or 'patient'} kept together: nearly all of one "
            "class lies in one group, or the groups hold one class each. Use other groups, or none."
        )
    if too_few(outcome, dataset.labels[outcome], dataset, dataset.is_test):
        return Design(cases, groups, folds)
    return Design(cases, groups, folds, labelled_cases(dataset, outcome, plan, dataset.is_test))


def check_analyses(inquiry: Inquiry) -> None:
    for column in inquiry.options.by:
        subgroup_names(inquiry.dataset, column)
    if inquiry.options.survival:
        survival_columns(inquiry.dataset, inquiry.options.survival)


def too_few(outcome: str, labels: Floats, dataset: Dataset, test_rows: Bools | None = None) -> str | None:
    """Why there are too few patients to train on, or else to test on in these rows, if there are."""
    among = ~dataset.is_test if test_rows is None else test_rows
    fewest, purpose = (FEWEST_PER_CLASS, "validate") if test_rows is None else (FEWEST_TO_TEST, "test")
    patients = np.array(dataset.patient_ids)
    positives, negatives = (len(set(patients[among & (labels == label)])) for label in (1, 0))
    if min(positives, negatives) >= fewest:
        return None
    classes = dataset.classes.get(outcome) or Classes("positive", "negative", is_gene=False)
    return (
        f"{outcome} has too few patients to {purpose}: {positives} {classes.positive} and {negatives} "
        f"{classes.negative}, where the minimum is {fewest} of each."
    )


def _groups_of(dataset: Dataset, cases: Cases, column: str | None) -> Ints | None:
    if column is None:
        return None
    names = dataset.columns[column].to_numpy(dtype=str)[cases.rows]
    if (names == "").any():
        case = dataset.case_ids[cases.rows[names == ""][0]]
        raise InputError(f"Case {case} has no {column}, so it has no group. Fill it in, or exclude the case.")
    per_patient = pd.Series(names).groupby(np.array(dataset.patient_ids)[cases.rows]).nunique()
    if per_patient.max() > 1:
        raise InputError(
            f"Patient {per_patient.idxmax()} has two values of {column}, or a copy with identical features "
            "has another. A patient must lie in one group."
        )
    if len(set(names)) == 1:
        raise InputError(f"Every labelled case has the same {column}, so no group can be left out.")
    return numbered(names)


def _check_harmonisable(dataset: Dataset, column: str | None) -> None:
    if column is None:
        return
    counts = dataset.columns[column][~dataset.is_test].value_counts().drop("", errors="ignore")
    if (counts >= FEWEST_CASES).sum() < 2:
        raise InputError(
            f"Harmonising needs at least two values of {column} with {FEWEST_CASES} training cases each. "
            "Name the scanner or site column, or do not harmonise."
        )


def _choose_folds(cases: Cases, groups: Ints | None, plan: Plan) -> Folds:
    if groups is not None and can_leave_out_singly(cases.labels, groups):
        return group_folds(cases.labels, cases.together, groups)
    rounds, n_folds = (10, 2) if plan.recipe.preset == "paper" else (4, 5)
    return repeated_folds(
        cases.labels, cases.together, groups, rounds=rounds, n_folds=n_folds, seed=plan.seed
    )
