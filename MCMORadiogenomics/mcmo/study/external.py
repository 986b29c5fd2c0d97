"""Measure a saved model on a cohort that it never saw."""

from dataclasses import replace

import numpy as np

from mcmo.base import InputError, StrPath, checksum, decode
from mcmo.dataset import Dataset
from mcmo.learning import Cases, Plan
from mcmo.model import Model, context_doubts, load_model, parse_columns, record_path, unseen_batch_notes
from mcmo.study.cases import labelled_cases, read_dataset, row_hashes
from mcmo.study.crossvalidation import Workers
from mcmo.study.design import too_few
from mcmo.study.evaluation import Evaluation
from mcmo.study.held_out import HeldOut
from mcmo.study.options import StudyOptions
from mcmo.study.provenance import input_files, library_versions
from mcmo.study.record import Study, load_study
from mcmo.study.summary import summarise_cohort
from mcmo.tables import Source
from mcmo.validation import single_fold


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
    dataset = read_dataset(table, options, workers.progress)

    notes = [*model.notes, *dataset.notes, *context_doubts(model, None, dataset.phase)]
    if record is None:
        notes.append("Without the study record, training patients are only recognised by identical features.")
    if dataset.is_test.any():
        notes.append(f"Only the {dataset.is_test.sum()} cases that the split column marks as test are used.")
    among = dataset.is_test if dataset.is_test.any() else ~dataset.is_test

    evaluations = {}
    for outcome, labels in dataset.labels.items():
        shortage = too_few(outcome, labels, dataset, among)
        if shortage:
            raise InputError(f"{shortage} Add cases, or choose other genes.")
        cases = _as_the_model_takes(labelled_cases(dataset, outcome, plan, among), model)
        _refuse_training_cases(model, record, dataset, cases)
        notes += unseen_batch_notes(model, cases.columns)
        gene = next(gene for name, gene in model.genes.items() if name.casefold() == outcome.casefold())
        held_out = HeldOut(
            outcome=outcome,
            dataset=dataset,
            options=options,
            plan=plan,
            cases=cases,
            validation=gene.tested_on(single_fold(cases.labels, cases.patients), cases.values, cases.columns),
            workers=workers,
        )
        evaluations[outcome] = Evaluation.of(held_out)
    cohort = summarise_cohort(dataset, options, list(evaluations))
    return Study(
        options=options.recorded(),
        recipe=plan.recipe,
        inputs=input_files(table, options, model=source),
        libraries=library_versions(),
        cohort=replace(cohort, synthetic=cohort.synthetic or model.synthetic),
        evaluations=evaluations,
        notes=tuple(dict.fromkeys(notes)),
        training_sha256="",
        tested_model=model.describe(),
    )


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
    known = {name.casefold() for name in model.genes}
    unknown = [gene for gene in options.genes if gene.casefold() not in known]
    if unknown:
        raise InputError(f"{model.name} predicts {', '.join(model.genes)}, and not {', '.join(unknown)}.")
    if options.settings and model.settings and options.settings != model.settings:
        raise InputError(
            f"The extraction settings given differ from the model's. {model.settings.describe()}"
        )
    return replace(
        options,
        genes=options.genes or tuple(model.genes),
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
