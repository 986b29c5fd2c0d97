"""Come back to a recorded study: name what has changed, and add analyses on the same folds."""

from dataclasses import replace

import numpy as np

from mcmo.base import InputError
from mcmo.dataset import Dataset
from mcmo.features import FeatureSettings
from mcmo.study.analyses import analyse
from mcmo.study.analyses.permutation import Permutation
from mcmo.study.analyses.rivals import Rivals
from mcmo.study.cases import labelled_cases, read_dataset
from mcmo.study.crossvalidation import Design, Fits, Workers, cross_validate
from mcmo.study.design import groups_of
from mcmo.study.held_out import HeldOut
from mcmo.study.options import StudyOptions
from mcmo.study.provenance import changes_since
from mcmo.study.record import Study
from mcmo.study.summary import content_hash
from mcmo.tables import Source
from mcmo.validation import Validation, by_round

_ADDED_BY = {"compare": Rivals, "permutations": Permutation}


def reopen(table: Source | None, asked: StudyOptions, workers: Workers, study: Study) -> Study:
    """The recorded figures stay as they are. The inputs are read again only for something new."""
    changes = changes_since(study.inputs, study.libraries)
    added = {}
    for keyword, value in asked.given().items():
        if keyword in _ADDED_BY and value != getattr(study.options, keyword):
            added[keyword] = value
    if added:
        if study.tested_model:
            raise InputError("An external validation has no folds, so nothing can be added to its record.")
        study = replace(study, options=replace(study.options, **added))
        dataset = _read_again(table, asked, workers, study)
        if content_hash(dataset, study.options, list(study)) != study.cohort.sha256:
            cause = "The cases, features or labels differ from the study's, so its folds do not apply."
            raise InputError(" ".join([cause, *changes, "Restore the original files, or run a new study."]))
        study = _extended(study, dataset, list(added), workers)
    return replace(study, notes=tuple(dict.fromkeys((*study.notes, *changes))))


def _read_again(table: Source | None, asked: StudyOptions, workers: Workers, study: Study) -> Dataset:
    paths: dict[str, list[str]] = {"table": [], "labels": [], "sequenced": []}
    for file in study.inputs:
        paths[file.role].append(file.path)
    if table is None and not paths["table"]:
        raise InputError("This study was made from a table in memory. Give that table again.")
    extraction = study.cohort.extraction
    options = replace(
        study.options,
        genes=tuple(study),
        labels=asked.given().get("labels", paths["labels"]),
        sequenced=asked.sequenced or next(iter(paths["sequenced"]), None),
        features=study.cohort.feature_names,
        settings=FeatureSettings.from_dict(extraction) if extraction else None,
    )
    return read_dataset(paths["table"][0] if table is None else table, options, workers.progress)


def _extended(study: Study, dataset: Dataset, added: list[str], workers: Workers) -> Study:
    plan = study.options.plan(study.recipe)
    designs = {}
    for outcome, evaluation in study.items():
        cases = labelled_cases(dataset, outcome, plan, ~dataset.is_test)
        groups = groups_of(dataset, cases, study.options.group)
        designs[outcome] = Design(cases, groups, evaluation.validation.folds)
    refits = cross_validate(designs, plan, workers) if "compare" in added else {}

    evaluations, notes = {}, list(study.notes)
    for outcome, evaluation in study.items():
        fits = refits.get(outcome)
        if fits and not _scores_alike(fits, evaluation.validation):
            notes.append(f"Refitting {outcome} gave other scores. Its recorded ones are compared.")
        held_out = HeldOut(
            outcome=outcome,
            dataset=dataset,
            options=study.options,
            plan=plan,
            cases=designs[outcome].cases,
            validation=evaluation.validation,
            workers=workers,
            design=designs[outcome],
            fits=fits,
        )
        evaluations[outcome] = evaluation.with_findings(
            analyse(held_out, tuple(_ADDED_BY[name] for name in added))
        )
    return replace(study, evaluations=evaluations, notes=tuple(notes))


def _scores_alike(fits: Fits, recorded: Validation) -> bool:
    again = by_round(recorded.folds, (fold.outcome.scores(recorded.thresholds) for fold in fits.folds))
    return np.allclose(again, recorded.scores, atol=1e-6)
