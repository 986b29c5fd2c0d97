"""A study from start to end: check the design, validate, fit on every training case, and describe."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from mcmo.base import InputError, Progress, checksum, listed, varying
from mcmo.dataset import Dataset
from mcmo.learning import Cases
from mcmo.model import GeneModel
from mcmo.study.cases import labelled_cases, row_hashes
from mcmo.study.characteristics import characteristics, subgroup_names, subgroups
from mcmo.study.cohort import summarise_cohort
from mcmo.study.crossvalidation import OWN, Design, Fits, cross_validate
from mcmo.study.design import FEWEST_TO_TEST, check_harmonisable, choose_folds, groups_of, shortage
from mcmo.study.evaluation import Evaluation
from mcmo.study.old_options import Options
from mcmo.study.permutations import run_permutations
from mcmo.study.provenance import InputFile, library_versions
from mcmo.study.record import Study
from mcmo.study.rivals import compare_rivals, training_metrics
from mcmo.study.selection import summarise_selection
from mcmo.study.sites import check_site, site_columns
from mcmo.validation import Validation, assess, single_fold


@dataclass(frozen=True)
class Findings:
    study: Study
    genes: dict[str, GeneModel]
    training_hashes: tuple[str, ...]


def run_study(
    dataset: Dataset,
    options: Options,
    inputs: tuple[InputFile, ...],
    *,
    genes_were_named: bool,
    n_jobs: int,
    progress: Progress | None,
) -> Findings:
    notes = [*dataset.notes, *_data_notes(dataset, options)]
    designs = _designs(dataset, options, genes_were_named, notes)
    genes, evaluations = {}, {}
    for gene, fits in cross_validate(designs, options, n_jobs, progress).items():
        design = designs[gene]
        validation = assess(
            design.folds, tuple(fold.outcome for fold in fits.folds), options.recipe.thresholds
        )
        evaluation = with_rivals(describe(dataset, design.cases, validation, options), fits)
        evaluation = replace(evaluation, selection=summarise_selection(design.cases, fits.final, fits.folds))
        genes[gene] = GeneModel(fits.final, validation, evaluation.confounders)
        if dataset.is_test.any():
            test_cases = labelled_cases(dataset, gene, options, dataset.is_test)
            if reason := shortage(gene, test_cases, FEWEST_TO_TEST, "use the test set"):
                notes.append(reason)
            else:
                test = measure_on(genes[gene], test_cases)
                genes[gene] = replace(genes[gene], test=test)
                evaluation = replace(evaluation, test=test, test_case_ids=_at(dataset.case_ids, test_cases))
        if options.permutations:
            permutation = run_permutations(gene, design, options, n_jobs, progress)
            evaluation = replace(evaluation, permutation=permutation)
        evaluations[gene] = evaluation

    trained = np.unique(np.concatenate([design.cases.rows for design in designs.values()]))
    hashes = tuple(sorted(row_hashes(dataset.values[trained])))
    cohort = summarise_cohort(dataset, options, list(evaluations))
    study = Study(options, inputs, library_versions(), cohort, evaluations, tuple(notes), checksum(hashes))
    return Findings(study, genes, hashes)


def describe(dataset: Dataset, cases: Cases, validation: Validation, options: Options) -> Evaluation:
    """Set a validation beside the cases' characteristics, sites and subgroups."""
    sites = site_columns(dataset, options)
    return Evaluation(
        _at(dataset.case_ids, cases),
        _at(dataset.patient_ids, cases),
        validation,
        characteristics(dataset, cases.rows, cases.labels, options),
        {column: check_site(dataset, column, cases, validation, options.seed) for column in sites},
        {name: subgroups(subgroup_names(dataset, name)[cases.rows], validation) for name in options.by},
    )


def with_rivals(evaluation: Evaluation, fits: Fits) -> Evaluation:
    rivals = compare_rivals(evaluation.validation, fits.folds)
    return replace(evaluation, rivals=rivals, training=training_metrics(fits.folds, OWN))


def measure_on(gene: GeneModel, cases: Cases) -> Validation:
    return gene.tested_on(single_fold(cases.labels, cases.patients), cases.values, cases.columns)


def _designs(
    dataset: Dataset, options: Options, genes_were_named: bool, notes: list[str]
) -> dict[str, Design]:
    """Every refusal comes here, before the long work."""
    for name in options.by:
        subgroup_names(dataset, name)
    check_harmonisable(dataset, options.harmonize)
    designs, shortages = {}, []
    for gene in dataset.labels:
        cases = labelled_cases(dataset, gene, options, ~dataset.is_test)
        if reason := shortage(gene, cases):
            shortages.append(reason)
            continue
        if not varying(cases.values).any():
            raise InputError(f"No feature varies among the cases labelled for {gene}. Check the table.")
        groups = groups_of(dataset, cases, options.group)
        designs[gene] = Design(cases, groups, choose_folds(gene, cases, groups, options))
    if shortages and (genes_were_named or not designs):
        raise InputError(f"{' '.join(shortages)} Add cases, or choose other genes.")
    notes += [f"{reason} It is left out." for reason in shortages]
    return designs


def _data_notes(dataset: Dataset, options: Options) -> list[str]:
    notes = []
    names, varies = np.array(dataset.feature_names), varying(dataset.values)
    if not varies.all():
        notes.append(f"Empty or constant, and so dropped: {listed(names[~varies].tolist())}.")
    if gaps := names[varies & ~np.isfinite(dataset.values).all(axis=0)].tolist():
        notes.append(f"Missing or infinite values are imputed inside each training fold, in: {listed(gaps)}.")
    if options.harmonize and (options.group or "").casefold() == options.harmonize.casefold():
        notes.append(
            f"Each held-out {options.group} is new to its fold, so its own features are used as measured. "
            "Only the training cases are harmonised."
        )
    return notes


def _at(ids: Sequence[str], cases: Cases) -> tuple[str, ...]:
    return tuple(ids[row] for row in cases.rows)
