"""Come back to a recorded study: name what has changed, and add comparisons on the same folds."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from mcmo.base import InputError, Progress
from mcmo.dataset import Dataset
from mcmo.study.cases import labelled_cases
from mcmo.study.cohort import content_hash
from mcmo.study.crossvalidation import Design, cross_validate
from mcmo.study.design import groups_of
from mcmo.study.permutations import run_permutations
from mcmo.study.provenance import changes_since
from mcmo.study.record import Study
from mcmo.study.run import with_rivals
from mcmo.validation import by_round


def reopen(
    study: Study,
    read_again: Callable[[], Dataset],
    *,
    compare: bool,
    permutations: int,
    n_jobs: int,
    progress: Progress | None,
) -> Study:
    """The recorded figures stay as they are. The inputs are read again only for something new."""
    notes = changes_since(study.inputs, study.libraries)
    options = replace(
        study.options,
        compare=compare or study.options.compare,
        permutations=permutations or study.options.permutations,
    )
    evaluations = dict(study.evaluations)
    if options != study.options:
        if study.tested_model:
            raise InputError("An external validation has no folds, so nothing can be added to its record.")
        designs = _designs(study, read_again(), notes)
        if options.compare != study.options.compare:
            for gene, fits in cross_validate(designs, options, n_jobs, progress).items():
                recorded = study[gene].validation
                again = by_round(recorded.folds, (f.outcome.scores(recorded.thresholds) for f in fits.folds))
                if not np.allclose(again, recorded.scores, atol=1e-6):
                    notes.append(f"Refitting {gene} gave other scores. Its recorded ones are compared.")
                evaluations[gene] = with_rivals(study[gene], fits)
        if options.permutations != study.options.permutations:
            for gene, design in designs.items():
                permutation = run_permutations(gene, design, options, n_jobs, progress)
                evaluations[gene] = replace(evaluations[gene], permutation=permutation)
    all_notes = tuple(dict.fromkeys((*study.notes, *notes)))
    return replace(study, options=options, evaluations=evaluations, notes=all_notes)


def _designs(study: Study, dataset: Dataset, changes: list[str]) -> dict[str, Design]:
    if content_hash(dataset, study.options, list(study)) != study.cohort.sha256:
        raise InputError(
            " ".join(
                [
                    "The cases, features or labels differ from the study's, so its folds do not apply.",
                    *changes,
                ]
            )
            + " Restore the original files, or run a new study."
        )
    designs = {}
    for gene, evaluation in study.items():
        cases = labelled_cases(dataset, gene, study.options, ~dataset.is_test)
        groups = groups_of(dataset, cases, study.options.group)
        designs[gene] = Design(cases, groups, evaluation.validation.folds)
    return designs
