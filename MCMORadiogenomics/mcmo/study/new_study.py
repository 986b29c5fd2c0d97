"""A study from start to end: check the design, validate, fit on every training case, and describe."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from mcmo.base import checksum, encode, listed, varying
from mcmo.dataset import Dataset
from mcmo.model import GeneModel, Model, Variable
from mcmo.study.cases import read_dataset, row_hashes
from mcmo.study.crossvalidation import Design, Fits, Workers, cross_validate
from mcmo.study.design import design_study
from mcmo.study.evaluation import Evaluation
from mcmo.study.held_out import Inquiry
from mcmo.study.options import StudyOptions
from mcmo.study.provenance import input_files, library_versions
from mcmo.study.record import Study
from mcmo.study.scoring import cross_validated, evaluate_test_set, sources_in_training
from mcmo.study.summary import summarise_cohort
from mcmo.tables import Source
from mcmo.validation import assess

DEFAULT_NAME = "MCMO model"


def run_study(table: Source | None, options: StudyOptions, workers: Workers) -> Study:
    return _run(table, options, workers, to_save=False)[2]


def train_model(
    table: Source, options: StudyOptions, workers: Workers, name: str | None = None, intended_for: str = ""
) -> tuple[Model, Study]:
    inquiry, genes, study = _run(table, options, workers, to_save=True)
    dataset, options = inquiry.dataset, inquiry.options
    model = Model(
        name=name or DEFAULT_NAME,
        population=intended_for,
        phase=dataset.phase,
        synthetic=dataset.synthetic,
        feature_names=dataset.feature_names,
        extraction=study.cohort.extraction,
        clinical=_variables(dataset, options),
        genes=genes,
        options=encode(replace(inquiry.plan, compare=False))
        | {"group": options.group, "phase": options.phase},
        scanners=sources_in_training(inquiry),
        libraries=study.libraries,
        training_hashes=_training_hashes(dataset, genes),
    )
    return model, replace(study, model_sha256=model.checksum)


def _run(
    table: Source | None, options: StudyOptions, workers: Workers, *, to_save: bool
) -> tuple[Inquiry, dict[str, GeneModel], Study]:
    options.plan()  # its refusals need no table
    dataset, options = read_dataset(table, options, workers.progress)
    inquiry = Inquiry(dataset, options, options.plan(), workers)
    designs, cautions = design_study(inquiry)
    genes, evaluations = {}, {}
    for outcome, fits in cross_validate(designs, inquiry.plan, workers, to_save=to_save).items():
        genes[outcome], evaluations[outcome] = _evaluate(inquiry, outcome, designs[outcome], fits)
    study = Study(
        options=options.recorded(),
        recipe=inquiry.plan.recipe,
        inputs=input_files(table, options),
        libraries=library_versions(),
        cohort=summarise_cohort(dataset, options, list(evaluations)),
        evaluations=evaluations,
        notes=(*dataset.notes, *_data_notes(dataset, options)),
        cautions=tuple(cautions),
        training_sha256=checksum(_training_hashes(dataset, genes)),
    )
    return inquiry, genes, study


def _training_hashes(dataset: Dataset, outcomes: Iterable[str]) -> tuple[str, ...]:
    labelled = np.isfinite([dataset.labels[outcome] for outcome in outcomes]).any(axis=0)
    return tuple(sorted(row_hashes(dataset.values[labelled & ~dataset.is_test])))


def _evaluate(inquiry: Inquiry, outcome: str, design: Design, fits: Fits) -> tuple[GeneModel, Evaluation]:
    validation = assess(
        design.folds, tuple(fold.outcome for fold in fits.folds), inquiry.plan.recipe.thresholds
    )
    evaluation = Evaluation.of(cross_validated(inquiry, outcome, design, validation, fits))
    gene = GeneModel(fits.final.predictor, validation, evaluation.confounders, classes=evaluation.classes)
    if design.test_cases:
        test_set = evaluate_test_set(
            inquiry,
            outcome,
            gene,
            design.test_cases,
            rival_scores=fits.final.rival_scores,
            development=evaluation,
            seen=sources_in_training(inquiry),
        )
        evaluation = replace(evaluation, test_set=test_set)
        gene = replace(gene, test=test_set.validation, test_doubted=not test_set.beats_chance)
    return gene.without_patients(design.cases.patients), evaluation


def _variables(dataset: Dataset, options: StudyOptions) -> tuple[Variable, ...]:
    """What the model will ask for, with the categories that it trained on."""

    def categories(name: str) -> tuple[str, ...]:
        return tuple(sorted(set(dataset.columns[name][~dataset.is_test]) - {""}))

    variables = {}
    for name, column in dataset.clinical.items():
        variables[name] = Variable(name, categories(name) if isinstance(column, tuple) else ())
    if options.harmonize:
        variables[options.harmonize] = Variable(
            options.harmonize, categories(options.harmonize), accepts_others=True
        )
    return tuple(variables.values())


def _data_notes(dataset: Dataset, options: StudyOptions) -> list[str]:
    notes = []
    names, varies = np.array(dataset.feature_names), varying(dataset.values)
    if not varies.all():
        notes.append(f"Empty or constant, and so dropped: {listed(names[~varies].tolist())}.")
    gaps = names[varies & ~np.isfinite(dataset.values).all(axis=0)].tolist()
    if gaps:
        notes.append(f"Missing or infinite values are imputed inside each training fold, in: {listed(gaps)}.")
    if options.harmonize and (options.group or "").casefold() == options.harmonize.casefold():
        notes.append(
            f"Each held-out {options.group} is new to its fold, so its own features are used as measured. "
            "Only the training cases are harmonised."
        )
    return notes
