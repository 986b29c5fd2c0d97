"""Measure a saved model on a cohort that it never saw."""

from dataclasses import replace

import numpy as np

from mcmo.base import InputError, StrPath, checksum, decode
from mcmo.dataset import Dataset
from mcmo.learning import Cases, Plan
from mcmo.model import Model, context_doubts, load_model, model_path, parse_columns, record_path, unseen_notes
from mcmo.study.cases import labelled_cases, read_dataset, row_hashes
from mcmo.study.crossvalidation import Workers, scores_by
from mcmo.study.design import check_analyses, too_few
from mcmo.study.evaluation import Evaluation, Summary
from mcmo.study.held_out import Inquiry
from mcmo.study.options import StudyOptions
from mcmo.study.outcomes import chosen_outcomes, outcome_options
from mcmo.study.provenance import input_files, library_versions
from mcmo.study.record import Study, load_study
from mcmo.study.scoring import evaluate_test_set
from mcmo.study.summary import summarise_cohort
from mcmo.tables import Source


def validate_externally(
    table: Source | None,
    options: StudyOptions,
    workers: Workers,
    source: Model | StrPath,
    record: Study | None,
) -> Study:
    model = source if isinstance(source, Model) else load_model(source)
    record = _record_of(model, source, record)
    if options.thresholds:
        model = model.with_thresholds(*options.thresholds)
    plan = decode(Plan, model.options)
    options = _with_models_needs(options, model, plan)
    dataset, options = read_dataset(table, options, workers.progress)
    inquiry = Inquiry(dataset, options, plan, workers)
    check_analyses(inquiry)

    notes = [*model.notes, *dataset.notes]
    cautions = context_doubts(model, None, dataset.phase)
    if record is None:
        cautions.append(
            "Without the study record, training patients are only recognised by identical features."
        )
    if dataset.is_test.any():
        cautions.append(
            f"Only the {dataset.is_test.sum()} cases that the split column marks as test are used."
        )
    among = dataset.is_test if dataset.is_test.any() else ~dataset.is_test

    notes += unseen_notes(model, dataset.columns[among].to_dict("list"))

    evaluations = {}
    for outcome, labels in dataset.labels.items():
        shortage = too_few(outcome, labels, dataset, among)
        if shortage:
            raise InputError(f"{shortage} Add cases, or choose other outcomes.")
        cases = _as_the_model_takes(labelled_cases(dataset, outcome, plan, among), model)
        _refuse_training_cases(model, record, dataset, cases)
        evaluations[outcome] = _evaluate(inquiry, outcome, cases, model, record)
    cohort = summarise_cohort(dataset, options, list(evaluations))
    return Study(
        options=options.recorded(),
        recipe=plan.recipe,
        inputs=input_files(table, options, model=None if isinstance(source, Model) else model_path(source)),
        libraries=library_versions(),
        cohort=replace(cohort, synthetic=cohort.synthetic or model.synthetic),
        evaluations=evaluations,
        notes=tuple(notes),
        cautions=tuple(cautions),
        training_sha256="",
        tested_model=model.describe(),
    )


def _evaluate(inquiry: Inquiry, outcome: str, cases: Cases, model: Model, record: Study | None) -> Evaluation:
    (name,) = chosen_outcomes([outcome], model.genes, model.name)
    gene, recorded = model.genes[name], record.get(name) if record else None
    compared = inquiry.options.compare or (record is not None and record.options.compare)
    rivals = gene.predictor.rivals() if compared else gene.predictor.simple_rivals()
    evaluation = evaluate_test_set(
        inquiry,
        outcome,
        gene,
        cases,
        rival_scores=scores_by(rivals, cases),
        development=recorded,
        seen=model.scanners,
    )
    validation = gene.validation
    counts = Summary(
        validation.cases, validation.cases, validation.mutants, validation.metrics, gene.beats_chance
    )
    development = replace(
        recorded.summary if recorded else counts, metrics=validation.metrics, confounders=gene.confounders
    )
    return replace(evaluation, development=development)


def _record_of(model: Model, source: Model | StrPath, given: Study | None) -> Study | None:
    """The record that was given, or else the one beside the model's file, if it is that model's."""
    own = checksum(model.training_hashes)
    if given is not None and given.training_sha256 != own:
        raise InputError(f"That study record is not the one of {model.name}. Use the one saved beside it.")
    if given is not None or isinstance(source, Model) or not record_path(source).is_file():
        return given
    beside = load_study(record_path(source))
    return beside if beside.training_sha256 == own else None


def _with_models_needs(options: StudyOptions, model: Model, plan: Plan) -> StudyOptions:
    names = chosen_outcomes(options.genes, model.genes, model.name) or model.genes
    # A cohort may spell an outcome's values in its own way, so the user's definition stands.
    outcomes = {} if options.outcome else outcome_options({name: model.genes[name].classes for name in names})
    if options.settings and model.settings and options.settings != model.settings:
        raise InputError(
            f"The extraction settings given differ from the model's. {model.settings.describe()}"
        )
    return replace(
        options,
        **outcomes,
        features=model.feature_names,
        settings=model.settings or options.settings,
        clinical=plan.clinical,
        harmonize=plan.harmonize,
        min_icc=plan.min_icc,
        seed=plan.seed,
    )


def _as_the_model_takes(cases: Cases, model: Model) -> Cases:
    place = {name: index for index, name in enumerate(cases.feature_names)}
    order = np.array([place[name] for name in model.feature_names])
    columns = parse_columns(model.clinical, {name: column.tolist() for name, column in cases.columns.items()})
    return replace(cases, feature_names=model.feature_names, values=cases.values[:, order], columns=columns)


def _refuse_training_cases(model: Model, record: Study | None, dataset: Dataset, cases: Cases) -> None:
    trained_ids: set[str] = set()
    for evaluation in (record or {}).values():
        trained_ids.update(evaluation.case_ids, evaluation.patient_ids)
    trained_hashes = set(model.training_hashes)
    seen = []
    for row, row_hash in zip(cases.rows, row_hashes(cases.values), strict=True):
        if row_hash in trained_hashes or {dataset.case_ids[row], dataset.patient_ids[row]} & trained_ids:
            seen.append(dataset.case_ids[row])
    if seen:
        raise InputError(
            f"{len(seen)} of these cases were in the model's training, such as {', '.join(seen[:3])}, so "
            "this would not be an external validation. Leave them out or, if they are other patients with "
            "the same ids, rename them."
        )
