"""Come back to a recorded study: name what has changed, and add analyses on the same folds."""

from dataclasses import replace

import numpy as np

from mcmo.base import InputError
from mcmo.features import FeatureSettings
from mcmo.study.analyses import Finding, analyse
from mcmo.study.analyses.permutation import Permutation
from mcmo.study.analyses.rivals import Rivals
from mcmo.study.analyses.survival import Survival
from mcmo.study.cases import read_dataset
from mcmo.study.crossvalidation import Fits, Workers, cross_validate
from mcmo.study.design import check_analyses, design_for
from mcmo.study.held_out import Inquiry
from mcmo.study.options import StudyOptions
from mcmo.study.outcomes import chosen_outcomes
from mcmo.study.provenance import changes_since
from mcmo.study.record import Study
from mcmo.study.scoring import cross_validated, tested
from mcmo.study.summary import content_hash
from mcmo.tables import Source
from mcmo.validation import Validation, by_round

_CHANGED = "An input or a library has changed since the study. The figures are the recorded ones."
_ADDED_BY: dict[str, type[Finding]] = {"compare": Rivals, "permutations": Permutation, "survival": Survival}


def reopen(table: Source | None, asked: StudyOptions, workers: Workers, study: Study) -> Study:
    """The recorded figures stay as they are. The inputs are read again only for something new."""
    changes = changes_since(study.inputs, study.libraries)
    chosen = chosen_outcomes(asked.genes, study, "This study") or study
    study = replace(study, evaluations={name: study[name] for name in chosen})
    added = {}
    for keyword, value in asked.given().items():
        if keyword in _ADDED_BY and value != getattr(study.options, keyword):
            added[keyword] = value
    if added:
        if study.tested_model:
            raise InputError("An external validation has no folds, so nothing can be added to its record.")
        inquiry = _read_again(table, asked, workers, replace(study, options=replace(study.options, **added)))
        if content_hash(inquiry.dataset, inquiry.options, list(study.cohort.outcomes)) != study.cohort.sha256:
            cause = "The cases, features or labels differ from the study's, so its folds do not apply."
            raise InputError(" ".join([cause, *changes, "Restore the original files, or run a new study."]))
        study = _extended(study, inquiry, tuple(_ADDED_BY[keyword] for keyword in added))
    if not changes:
        return study
    return replace(study, notes=(*study.notes, *changes), cautions=(*study.cautions, _CHANGED))


def _read_again(table: Source | None, asked: StudyOptions, workers: Workers, study: Study) -> Inquiry:
    paths: dict[str, list[str]] = {"table": [], "labels": [], "sequenced": []}
    for file in study.inputs:
        paths[file.role].append(file.path)
    if table is None and not paths["table"]:
        raise InputError("This study was made from a table in memory. Give that table again.")
    extraction = study.cohort.extraction
    options = replace(
        study.options,
        genes=study.options.genes or (() if study.options.outcome else study.cohort.outcomes),
        labels=asked.given().get("labels", paths["labels"]),
        sequenced=asked.sequenced or next(iter(paths["sequenced"]), study.options.sequenced),
        features=study.cohort.feature_names,
        settings=FeatureSettings.from_dict(extraction) if extraction else None,
    )
    dataset, options = read_dataset(paths["table"][0] if table is None else table, options, workers.progress)
    return Inquiry(dataset, options, options.plan(study.recipe), workers)


def _extended(study: Study, inquiry: Inquiry, analyses: tuple[type[Finding], ...]) -> Study:
    check_analyses(inquiry)
    designs = {
        name: design_for(inquiry, name, evaluation.validation.folds) for name, evaluation in study.items()
    }
    refits = cross_validate(designs, inquiry.plan, inquiry.workers) if Rivals in analyses else {}
    evaluations, cautions = {}, list(study.cautions)
    for outcome, evaluation in study.items():
        design, fits = designs[outcome], refits.get(outcome)
        if fits and not _scores_alike(fits, evaluation.validation):
            cautions.append(f"Refitting {outcome} gave other scores. Its recorded ones are compared.")
        held_out = cross_validated(inquiry, outcome, design, evaluation.validation, fits)
        evaluation = evaluation.with_findings(analyse(held_out, analyses))
        if evaluation.test_set and design.test_cases:
            test = evaluation.test_set
            scores = fits.final.rival_scores if fits else {}
            held_out = tested(inquiry, outcome, design.test_cases, test.validation, scores, evaluation)
            evaluation = replace(evaluation, test_set=test.with_findings(analyse(held_out, analyses)))
        evaluations[outcome] = evaluation
    options = replace(study.options, **{keyword: getattr(inquiry.options, keyword) for keyword in _ADDED_BY})
    return replace(study, options=options, evaluations=evaluations, cautions=tuple(cautions))


def _scores_alike(fits: Fits, recorded: Validation) -> bool:
    again = by_round(recorded.folds, (fold.outcome.scores(recorded.thresholds) for fold in fits.folds))
    return np.allclose(again, recorded.scores, atol=1e-6)
