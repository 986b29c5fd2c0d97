"""The three kinds of evaluation: a new study, a saved model on new cases, and a recorded study."""

from dataclasses import replace

from mcmo.base import InputError, StrPath
from mcmo.dataset import Dataset
from mcmo.features import FeatureSettings
from mcmo.model import Model, load_model, record_path
from mcmo.study.external import is_record_of, training_options, validate_externally
from mcmo.study.record import Study, load_study
from mcmo.study.reopen import reopen
from mcmo.study.request import Request, names
from mcmo.study.training import train_model

_FITTING = ("features", "group", "clinical", "harmonize", "min_icc")
_DATA = ("genes", "settings", "phase", "by")


def run_evaluation(request: Request, model: Model | StrPath | None, study: Study | StrPath | None) -> Study:
    if study is not None and not isinstance(study, Study):
        study = load_study(study)
    if model is not None:
        _refuse(request, (*_FITTING, "compare", "permutations"), "a saved model, which is not fitted again")
        return _test_saved_model(request, model, study)
    if study is not None:
        _refuse(request, (*_FITTING, *_DATA), "a recorded study, which keeps its own options")
        return _reopen_study(request, study)
    return train_model(request)[1]


def _refuse(request: Request, options: tuple[str, ...], what: str) -> None:
    if given := [name.replace("_", "-") for name in options if getattr(request, name)]:
        raise InputError(f"These options do not apply to {what}: {', '.join(given)}. Leave them out.")


def _is_empty(sources: object) -> bool:
    return sources is None or (isinstance(sources, list | tuple) and not sources)


def _test_saved_model(request: Request, source: Model | StrPath, record: Study | None) -> Study:
    model = source if isinstance(source, Model) else load_model(source)
    if record is None and not isinstance(source, Model) and record_path(source).is_file():
        beside = load_study(record_path(source))
        record = beside if is_record_of(beside, model) else None
    if request.search.sets_thresholds:
        model = model.with_thresholds(*request.search.recipe.thresholds)
    genes = names(request.genes) or tuple(model.genes)
    if unknown := [gene for gene in genes if gene.casefold() not in map(str.casefold, model.genes)]:
        raise InputError(f"{model.name} predicts {', '.join(model.genes)}, and not {', '.join(unknown)}.")
    if request.settings and model.settings and request.settings != model.settings:
        raise InputError(
            f"The extraction settings given differ from the model's. {model.settings.describe()}"
        )
    options = replace(training_options(model), group=None, phase=request.phase, by=names(request.by))
    reading = replace(
        request, genes=genes, features=model.feature_names, settings=model.settings or request.settings
    )
    return validate_externally(
        model, reading.dataset(options), options, request.input_files(model=source), record
    )


def _reopen_study(request: Request, study: Study) -> Study:
    def recorded(role: str) -> list[str]:
        return [file.path for file in study.inputs if file.role == role]

    def read_again() -> Dataset:
        if request.table is None and not recorded("table"):
            raise InputError("This study was made from a table in memory. Give that table again.")
        extraction = study.cohort.extraction
        return replace(
            request,
            table=recorded("table")[0] if request.table is None else request.table,
            genes=tuple(study),
            labels=recorded("labels") if _is_empty(request.labels) else request.labels,
            sequenced=request.sequenced or next(iter(recorded("sequenced")), None),
            features=study.cohort.feature_names,
            settings=FeatureSettings.from_dict(extraction) if extraction else None,
        ).dataset(study.options)

    return reopen(
        study,
        read_again,
        compare=request.compare,
        permutations=request.permutations,
        n_jobs=request.search.n_jobs,
        progress=request.progress,
    )
