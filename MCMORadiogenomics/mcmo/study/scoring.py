"""From fits to what the analyses look at, for cross-validation and for a test set."""

from collections.abc import Collection, Mapping
from dataclasses import replace

from mcmo.base import Floats
from mcmo.learning import Cases
from mcmo.model import GeneModel
from mcmo.study.columns import site_columns
from mcmo.study.crossvalidation import Design, Fits
from mcmo.study.evaluation import Evaluation
from mcmo.study.held_out import HeldOut, Inquiry
from mcmo.validation import Validation, fit_calibration, single_fold


def cross_validated(
    inquiry: Inquiry, outcome: str, design: Design, validation: Validation, fits: Fits | None
) -> HeldOut:
    return HeldOut(
        inquiry=inquiry,
        outcome=outcome,
        cases=design.cases,
        validation=validation,
        predictor=fits.final.predictor if fits else None,
        rival_scores=fits.rival_scores(design.folds) if fits else {},
        design=design,
        fold_results=fits.folds if fits else (),
    )


def tested(
    inquiry: Inquiry,
    outcome: str,
    cases: Cases,
    validation: Validation,
    rival_scores: Mapping[str, Floats],
    development: Evaluation | None,
) -> HeldOut:
    """A test set. Its rivals get their calibration from the development, where that is at hand."""
    held_out = HeldOut(
        inquiry=inquiry,
        outcome=outcome,
        cases=cases,
        validation=validation,
        rival_scores={name: scores[None] for name, scores in rival_scores.items()},
    )
    if development is None:
        return held_out
    labels = development.validation.folds.labels
    calibrations = {name: fit_calibration(rival.scores, labels) for name, rival in development.rivals.items()}
    return replace(held_out, rival_calibrations=calibrations, base_rate=development.validation.base_rate)


def evaluate_test_set(
    inquiry: Inquiry,
    outcome: str,
    gene: GeneModel,
    cases: Cases,
    *,
    rival_scores: Mapping[str, Floats],
    development: Evaluation | None,
    seen: Mapping[str, Collection[str]],
) -> Evaluation:
    """Score new cases with a finished model, and analyse them."""
    validation = gene.tested_on(single_fold(cases.labels, cases.patients), cases.values, cases.columns)
    held_out = replace(
        tested(inquiry, outcome, cases, validation, rival_scores, development),
        predictor=gene.predictor,
        confounders=gene.confounders,
        base_rate=gene.validation.base_rate,
        seen=seen,
    )
    return Evaluation.of(held_out)


def sources_in_training(inquiry: Inquiry) -> dict[str, tuple[str, ...]]:
    """The values of each column of sites or scanners."""
    dataset = inquiry.dataset
    training = dataset.columns[~dataset.is_test]
    return {
        name: tuple(sorted(set(training[name]) - {""})) for name in site_columns(dataset, inquiry.options)
    }
