"""From a request to a validated model and its study record."""

from dataclasses import replace

from mcmo.base import encode
from mcmo.dataset import Dataset
from mcmo.model import Model, Variable
from mcmo.study.old_options import Options
from mcmo.study.record import Study
from mcmo.study.request import Request, names
from mcmo.study.run import run_study

DEFAULT_NAME = "MCMO model"


def train_model(request: Request, name: str | None = None, intended_for: str = "") -> tuple[Model, Study]:
    options = request.options()
    dataset = request.dataset(options)
    findings = run_study(
        dataset,
        options,
        request.input_files(),
        genes_were_named=bool(names(request.genes)),
        n_jobs=request.search.n_jobs,
        progress=request.progress,
    )
    model = Model(
        name or DEFAULT_NAME,
        intended_for,
        dataset.phase,
        dataset.synthetic,
        dataset.feature_names,
        findings.study.cohort.extraction,
        _variables(dataset, options),
        findings.genes,
        encode(replace(options, by=(), compare=False, permutations=0)),
        findings.study.libraries,
        findings.training_hashes,
    )
    return model, findings.study


def _variables(dataset: Dataset, options: Options) -> tuple[Variable, ...]:
    """What the model will ask for, with the categories that it trained on."""

    def categories(column: "tuple[str, ...] | list[str]") -> tuple[str, ...]:
        return tuple(
            sorted({value for value, test in zip(column, dataset.is_test, strict=True) if not test} - {""})
        )

    variables = {
        name: Variable(name, categories(column) if isinstance(column, tuple) else ())
        for name, column in dataset.clinical.items()
    }
    if name := options.harmonize:
        variables[name] = Variable(name, categories(dataset.columns[name].tolist()), accepts_others=True)
    return tuple(variables.values())
