"""`mcmo.train` and `mcmo.evaluate`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from mcmo.base import InputError, Progress, StrPath, check_output, option
from mcmo.model import Model
from mcmo.study.crossvalidation import Workers
from mcmo.study.declaration import Use, declarations, documented_with
from mcmo.study.external import validate_externally
from mcmo.study.new_study import run_study, train_model
from mcmo.study.options import StudyOptions
from mcmo.study.record import STUDY_FILE, Study, load_study
from mcmo.study.recorded_study import reopen
from mcmo.tables import Source

if TYPE_CHECKING:  # commands start sooner without scikit-learn
    from mcmo.learning import MCMOClassifier


@documented_with(StudyOptions)
def train(
    table: Source,
    genes: str | Sequence[str] = (),
    *,
    classifier: "MCMOClassifier | None" = None,
    progress: Progress | None = None,
    name: str | None = None,
    intended_for: str = "",
    record: StrPath | None = None,
    **options: Any,
) -> Model:
    """Validate a model for each gene or other outcome, then fit it on every training case.

    Parameters
    ----------
    table
        A feature table, as a file or a DataFrame.
    classifier
        Gives the search's options at once, and the number of jobs.
    progress
        Called with a stage's name, the steps done and their total.
    name, intended_for
        What the model calls itself, and the patients that it is meant for.
    record
        Where to save the study record, which `mcmo.evaluate` reopens.
    """
    chosen, workers = _options_and_workers({"genes": genes, **options}, classifier, progress)
    if record is not None:
        check_output(record, kind=STUDY_FILE.kind)
    model, study = train_model(table, chosen, workers, name, intended_for)
    if record is not None:
        study.save(record)
    return model


@documented_with(StudyOptions)
def evaluate(
    table: Source | None = None,
    genes: str | Sequence[str] = (),
    *,
    classifier: "MCMOClassifier | None" = None,
    progress: Progress | None = None,
    model: Model | StrPath | None = None,
    study: Study | StrPath | None = None,
    **options: Any,
) -> Study:
    """Validate, and return a mapping of gene or other outcome to `Evaluation`.

    Parameters
    ----------
    table, classifier, progress
        As for `mcmo.train`.
    model
        A saved model to measure on the table, with no refit. Its training cases are refused.
    study
        A study record. Alone, it is reopened with no refit, and ``compare``, ``permutations`` or ``survival``
        add to it. With ``model``, it names the training patients.
    """
    chosen, workers = _options_and_workers({"genes": genes, **options}, classifier, progress)
    return run_evaluation(table, chosen, workers, model=model, study=study)


def run_evaluation(
    table: Source | None,
    options: StudyOptions,
    workers: Workers,
    *,
    model: Model | StrPath | None,
    study: Study | StrPath | None,
) -> Study:
    """A saved model on new cases, a recorded study, or else a new study."""
    if model is None and study is None:
        return run_study(table, options, workers)
    options.require_use(Use.RECORD if model is None else Use.MODEL)
    record = study if study is None or isinstance(study, Study) else load_study(study)
    if model is not None:
        return validate_externally(table, options, workers, model, record)
    assert record is not None
    return reopen(table, options, workers, record)


def _options_and_workers(
    keywords: dict[str, Any], classifier: "MCMOClassifier | None", progress: Progress | None
) -> tuple[StudyOptions, Workers]:
    if classifier is None:
        return StudyOptions(**keywords), Workers(progress=progress)
    search = _search_of(classifier)
    twice = sorted(search.keys() & keywords.keys())
    if twice:
        raise InputError(f"{option(twice[0])} is given both on its own and by the classifier. Give it once.")
    return StudyOptions(**keywords, **search), Workers(classifier.n_jobs or 1, progress)


def _search_of(classifier: "MCMOClassifier") -> dict[str, Any]:
    """The options that a classifier stands for: those in which it differs from the default one."""
    from mcmo.learning import MCMOClassifier

    if not isinstance(classifier, MCMOClassifier):
        raise InputError(
            f"{option('classifier')} must be an MCMOClassifier, not {type(classifier).__name__}."
        )
    given = classifier.get_params() | {"seed": classifier.seed()}
    usual = MCMOClassifier().get_params() | {"seed": 0}
    changed = [name for name in given if repr(given[name]) != repr(usual[name])]
    # One that changes nothing still asks for the default preset.
    return {name: given[name] for name in changed or ["preset"] if name in declarations(StudyOptions)}
