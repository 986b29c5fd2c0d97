"""A study from start to end: check the design, validate, fit on every training case, and describe."""

from dataclasses import replace

import numpy as np

from mcmo.base import checksum, encode, listed, varying
from mcmo.dataset import Dataset
from mcmo.model import GeneModel, Model, Variable
from mcmo.study.analyses.subgroups import subgroup_names
from mcmo.study.cases import labelled_cases, read_dataset, row_hashes
from mcmo.study.crossvalidation import Workers, cross_validate
from mcmo.study.design import design_study, too_few
from mcmo.study.evaluation import Evaluation
from mcmo.study.held_out import HeldOut
from mcmo.study.options import StudyOptions
from mcmo.study.provenance import input_files, library_versions
from mcmo.study.record import Study
from mcmo.study.summary import summarise_cohort
from mcmo.tables import Source
from mcmo.validation import assess, single_fold

DEFAULT_NAME = "MCMO model"


def run_study(
    table: Source | None,
    options: StudyOptions,
    workers: Workers,
    name: str | None = None,
    intended_for: str = "",
) -> tuple[Model, Study]:
    plan = options.plan()
    dataset = read_dataset(table, options, workers.progress)
    for column in options.by:
        subgroup_names(dataset, column)  # refuses too many, before the long work
    designs, design_notes = design_study(dataset, options, plan)
    notes = [*dataset.notes, *_data_notes(dataset, options), *design_notes]

    genes, evaluations = {}, {}
    for outcome, fits in cross_validate(designs, plan, workers).items():
        design = designs[outcome]
        held_out = HeldOut(
            outcome=outcome,
            dataset=dataset,
            options=options,
            plan=plan,
            cases=design.cases,
            validation=assess(
                design.folds, tuple(fold.outcome for fold in fits.folds), plan.recipe.thresholds
            ),
            workers=workers,
            design=design,
            fits=fits,
        )
        evaluation = Evaluation.of(held_out)
        gene = GeneModel(fits.final, held_out.validation, evaluation.confounders)
        if dataset.is_test.any():
            shortage = too_few(outcome, dataset.labels[outcome], dataset, dataset.is_test)
            if shortage:
                notes.append(shortage)
            else:
                evaluation = replace(evaluation, test_set=_test(gene, held_out))
        genes[outcome], evaluations[outcome] = replace(gene, test=evaluation.test), evaluation

    trained = np.unique(np.concatenate([design.cases.rows for design in designs.values()]))
    cohort = summarise_cohort(dataset, options, list(evaluations))
    model = Model(
        name=name or DEFAULT_NAME,
        population=intended_for,
        phase=dataset.phase,
        synthetic=dataset.synthetic,
        feature_names=dataset.feature_names,
        extraction=cohort.extraction,
        clinical=_variables(dataset, options),
        genes=genes,
        options=encode(replace(plan, compare=False)) | {"group": options.group, "phase": options.phase},
        libraries=library_versions(),
        training_hashes=tuple(sorted(row_hashes(dataset.values[trained]))),
    )
    study = Study(
        options=options.recorded(),
        recipe=plan.recipe,
        inputs=input_files(table, options),
        libraries=model.libraries,
        cohort=cohort,
        evaluations=evaluations,
        notes=tuple(notes),
        training_sha256=checksum(model.training_hashes),
    )
    return model, study


def _test(gene: GeneModel, development: HeldOut) -> Evaluation:
    dataset = development.dataset
    cases = labelled_cases(dataset, development.outcome, development.plan, dataset.is_test)
    validation = gene.tested_on(single_fold(cases.labels, cases.patients), cases.values, cases.columns)
    return Evaluation.of(replace(development, cases=cases, validation=validation, design=None, fits=None))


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
