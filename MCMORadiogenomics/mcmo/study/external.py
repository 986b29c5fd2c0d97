"""Measure a saved model on a cohort that it never saw."""

from dataclasses import replace

import numpy as np

from mcmo.base import InputError, checksum, decode
from mcmo.dataset import Dataset
from mcmo.learning import Cases
from mcmo.model import Model, context_doubts, parse_columns, unseen_batch_notes
from mcmo.study.cases import labelled_cases, row_hashes
from mcmo.study.cohort import summarise_cohort
from mcmo.study.design import FEWEST_TO_TEST, shortage
from mcmo.study.old_options import Options
from mcmo.study.provenance import InputFile, library_versions
from mcmo.study.record import Study
from mcmo.study.run import describe, measure_on


def training_options(model: Model) -> Options:
    return decode(Options, model.options)


def validate_externally(
    model: Model, dataset: Dataset, options: Options, inputs: tuple[InputFile, ...], record: Study | None
) -> Study:
    if record is not None and not is_record_of(record, model):
        raise InputError(f"That study record is not the one of {model.name}. Use the one saved beside it.")
    notes = [*model.notes, *dataset.notes, *context_doubts(model, None, dataset.phase)]
    if record is None:
        notes.append("Without the study record, training patients are only recognised by identical features.")
    if dataset.is_test.any():
        notes.append(f"Only the {dataset.is_test.sum()} cases that the split column marks as test are used.")
    among = dataset.is_test if dataset.is_test.any() else ~dataset.is_test
    order = [dataset.feature_names.index(name) for name in model.feature_names]
    given = {variable.name: dataset.columns[variable.name].tolist() for variable in model.clinical}
    given |= {
        name: list(column) for name, column in dataset.clinical.items() if isinstance(column, np.ndarray)
    }

    evaluations = {}
    for gene in dataset.labels:
        cases = labelled_cases(dataset, gene, options, among)
        if reason := shortage(gene, cases, FEWEST_TO_TEST, "test"):
            raise InputError(f"{reason} Add cases, or choose other genes.")
        columns = parse_columns(model.clinical, {k: [v[row] for row in cases.rows] for k, v in given.items()})
        cases = replace(
            cases, feature_names=model.feature_names, values=cases.values[:, order], columns=columns
        )
        _refuse_training_cases(model, record, dataset, cases)
        notes += unseen_batch_notes(model, columns)
        fitted = next(fitted for name, fitted in model.genes.items() if name.casefold() == gene.casefold())
        evaluations[gene] = describe(dataset, cases, measure_on(fitted, cases), options)

    cohort = summarise_cohort(dataset, options, list(evaluations))
    cohort = replace(cohort, synthetic=cohort.synthetic or model.synthetic)
    unique_notes = tuple(dict.fromkeys(notes))
    return Study(options, inputs, library_versions(), cohort, evaluations, unique_notes, "", model.describe())


def is_record_of(record: Study, model: Model) -> bool:
    return record.training_sha256 == checksum(model.training_hashes)


def _refuse_training_cases(model: Model, record: Study | None, dataset: Dataset, cases: Cases) -> None:
    trained = {name for result in (record or {}).values() for name in (*result.case_ids, *result.patient_ids)}
    hashes = set(model.training_hashes)
    seen = [
        dataset.case_ids[row]
        for row, row_hash in zip(cases.rows, row_hashes(cases.values), strict=True)
        if row_hash in hashes or {dataset.case_ids[row], dataset.patient_ids[row]} & trained
    ]
    if seen:
        raise InputError(
            f"{len(seen)} of these cases were in the model's training, such as {', '.join(seen[:3])}, so "
            "this would not be an external validation. Leave them out or, if they are other patients with "
            "the same ids, rename them."
        )
