"""What a user asked of a study, checked and ready to run."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from mcmo.base import InputError, Progress, StrPath
from mcmo.dataset import Dataset, load_dataset
from mcmo.features import FeatureSettings
from mcmo.learning import PRESETS, Recipe
from mcmo.study.old_options import Options
from mcmo.study.provenance import InputFile, input_files

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Search:
    """What an `MCMOClassifier` stands for. Commands start sooner without scikit-learn."""

    recipe: Recipe = PRESETS["robust"]
    seed: int = 0
    n_jobs: int = 1
    sets_thresholds: bool = False
    """Whether the user gave the recipe's thresholds, which then replace a saved model's."""


@dataclass(frozen=True)
class Request:
    """The arguments of `mcmo.train` and `mcmo.evaluate`, which describe them."""

    table: "StrPath | pd.DataFrame | None"
    genes: str | Sequence[str] = ()
    labels: Any = ()
    sequenced: Any = None
    features: Sequence[str] | None = None
    settings: FeatureSettings | None = None
    group: str | None = None
    phase: str | None = None
    clinical: str | Sequence[str] = ()
    harmonize: str | None = None
    min_icc: float | None = None
    by: str | Sequence[str] = ()
    compare: bool = False
    permutations: int = 0
    search: Search = Search()
    progress: Progress | None = None

    def options(self) -> Options:
        return Options(
            self.search.recipe,
            self.search.seed,
            self.group,
            self.phase,
            names(self.clinical),
            self.harmonize,
            self.min_icc,
            names(self.by),
            bool(self.compare),
            self.permutations,
        )

    def dataset(self, options: Options) -> Dataset:
        if self.table is None:
            raise InputError("Give a feature table, or a study record to reopen.")
        return load_dataset(
            self.table,
            names(self.genes),
            labels=self.labels,
            sequenced=self.sequenced,
            features=self.features,
            settings=self.settings,
            group=options.group,
            phase=options.phase,
            clinical=options.clinical,
            columns=options.described_columns,
            progress=self.progress,
        )

    def input_files(self, **others: object) -> tuple[InputFile, ...]:
        sequenced = self.sequenced if isinstance(self.sequenced, str | os.PathLike) else None
        return input_files(table=self.table, labels=self.labels, sequenced=sequenced, **others)


def names(given: str | Iterable[str] | None) -> tuple[str, ...]:
    """One name or several, each once."""
    return (given,) if isinstance(given, str) else tuple(dict.fromkeys(() if given is None else given))
