"""`mcmo.train` and `mcmo.evaluate`."""

from collections.abc import Sequence

import pandas as pd

from mcmo.base import InputError, Progress, StrPath, check_output
from mcmo.features import FeatureSettings
from mcmo.learning import MCMOClassifier
from mcmo.model import Model
from mcmo.study.evaluating import run_evaluation
from mcmo.study.record import Study
from mcmo.study.request import Request, Search
from mcmo.study.training import train_model


def train(
    table: StrPath | pd.DataFrame,
    genes: str | Sequence[str] = (),
    *,
    labels: StrPath | Sequence[StrPath] = (),
    features: Sequence[str] | None = None,
    settings: FeatureSettings | None = None,
    group: str | None = None,
    classifier: MCMOClassifier | None = None,
    progress: Progress | None = None,
    sequenced: StrPath | Sequence[str] | None = None,
    phase: str | None = None,
    clinical: str | Sequence[str] = (),
    harmonize: str | None = None,
    min_icc: float | None = None,
    by: str | Sequence[str] = (),
    compare: bool = False,
    permutations: int = 0,
    name: str | None = None,
    intended_for: str = "",
    record: StrPath | None = None,
) -> Model:
    """Validate a model for each gene, then fit it on every training case.

    Parameters
    ----------
    table
        A feature table, as a file or a DataFrame.
    genes
        The label columns. Any binary label will do. By default, those of VHL, PBRM1 and BAP1 that exist.
    labels, sequenced
        Label files to join by id, and the samples that a MAF covers. See `mcmo.read_labels`.
    features
        The feature columns, where the table's own names do not settle it.
    settings
        How a table from elsewhere was made, so that the model can predict from scans.
    group
        A column whose values are each held out whole, such as the site.
    classifier
        Gives the preset, search budget, thresholds, seed and number of jobs.
    progress
        Called with a stage's name, the steps done and their total.
    phase
        The contrast phase to train on.
    clinical
        Columns to combine with the image score. The model then asks for them at prediction.
    harmonize
        The scanner or site column for ComBat.
    min_icc
        Keep the features whose ICC(2,1) between readings is at least this.
    by
        Columns by which to report subgroups.
    compare
        Also run the single classifiers, IMIA, weighted fusion and the baselines on the same folds.
    permutations
        The most label shuffles to run.
    name, intended_for
        What the model calls itself, and the patients that it is meant for.
    record
        Where to save the study record, which `mcmo.evaluate` and `mcmo.write_report` reopen.
    """
    request = Request(
        table, genes, labels, sequenced, features, settings, group, phase,
        clinical, harmonize, min_icc, by, compare, permutations, _search(classifier), progress,
    )  # fmt: skip
    if record is not None:
        check_output(record, [file.path for file in request.input_files()])
    model, study = train_model(request, name, intended_for)
    if record is not None:
        study.save(record)
    return model


def evaluate(
    table: StrPath | pd.DataFrame | None = None,
    genes: str | Sequence[str] = (),
    *,
    labels: StrPath | Sequence[StrPath] = (),
    features: Sequence[str] | None = None,
    settings: FeatureSettings | None = None,
    group: str | None = None,
    classifier: MCMOClassifier | None = None,
    progress: Progress | None = None,
    sequenced: StrPath | Sequence[str] | None = None,
    phase: str | None = None,
    clinical: str | Sequence[str] = (),
    harmonize: str | None = None,
    min_icc: float | None = None,
    by: str | Sequence[str] = (),
    compare: bool = False,
    permutations: int = 0,
    model: Model | StrPath | None = None,
    study: Study | StrPath | None = None,
) -> Study:
    """Validate, and return a mapping of gene to `Evaluation`. It takes the options of `mcmo.train`.

    Parameters
    ----------
    model
        A saved model to measure on the table, with no refit. Its training cases are refused.
    study
        A study record. Alone, it is reopened with no refit, and ``compare`` or ``permutations`` add to it.
        With ``model``, it names the training patients.
    """
    request = Request(
        table, genes, labels, sequenced, features, settings, group, phase,
        clinical, harmonize, min_icc, by, compare, permutations, _search(classifier), progress,
    )  # fmt: skip
    return run_evaluation(request, model, study)


def _search(classifier: MCMOClassifier | None) -> Search:
    if classifier is None:
        return Search()
    if not isinstance(classifier, MCMOClassifier):
        raise InputError(f"classifier must be an MCMOClassifier, not {type(classifier).__name__}.")
    sets_thresholds = classifier.thresholds is not None
    return Search(classifier.recipe(), classifier.seed(), classifier.n_jobs or 1, sets_thresholds)
