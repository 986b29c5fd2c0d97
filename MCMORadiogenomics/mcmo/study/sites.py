"""Whether a site or scanner, and not the tumour, could be what a model has learned."""

from dataclasses import dataclass

import numpy as np

from mcmo.base import numbered
from mcmo.dataset import Dataset
from mcmo.learning import Cases
from mcmo.study.cases import text_column
from mcmo.study.old_options import Options
from mcmo.validation import (
    CHANCE,
    FALSE_DISCOVERY_RATE,
    Interval,
    Validation,
    adjusted,
    estimate_auc,
    kruskal_p_values,
    level_scores,
    repeated_folds,
)

SITE_COLUMNS = ("site", "centre", "center", "institution", "hospital", "scanner")


@dataclass(frozen=True)
class SiteCheck:
    alone: Interval
    """The cross-validated AUC of the site alone."""
    within: Interval
    """The model's AUC when cases are only ranked against others from their own site."""

    @property
    def predicts_label(self) -> bool:
        return bool(self.alone.low > CHANCE)

    @property
    def explains_model(self) -> bool:
        return self.predicts_label and not self.within.low > CHANCE


@dataclass(frozen=True)
class SiteEffect:
    """How many features differ between the sites."""

    levels: int
    differing: int
    tested: int
    non_shape_differing: int
    non_shape_tested: int


def site_columns(dataset: Dataset, options: Options) -> list[str]:
    """The columns that name a site or scanner and hold more than one."""
    named = {name.casefold(): name for name in dataset.columns if name.casefold() in SITE_COLUMNS}
    if options.harmonize:
        named[options.harmonize.casefold()] = options.harmonize
    return [name for name in named.values() if len(set(dataset.columns[name]) - {""}) > 1]


def check_site(dataset: Dataset, column: str, cases: Cases, validation: Validation, seed: int) -> SiteCheck:
    levels = numbered(text_column(dataset, column)[cases.rows])
    # Its own folds, since folds that leave a whole site out could never show this.
    folds = repeated_folds(cases.labels, cases.patients, None, rounds=4, n_folds=5, seed=seed)
    return SiteCheck(
        estimate_auc(folds, level_scores(folds, levels)).interval(),
        estimate_auc(validation.folds.within(levels), validation.scores).interval(),
    )


def site_effect(dataset: Dataset, column: str) -> SiteEffect:
    names = text_column(dataset, column)
    levels = numbered(names[names != ""])
    q_values = adjusted(kruskal_p_values(dataset.values[names != ""], levels))
    tested, differing = np.isfinite(q_values), q_values < FALSE_DISCOVERY_RATE
    shape = np.array([name.startswith("geometry_") or "_shape" in name for name in dataset.feature_names])
    counts = (differing, tested, differing & ~shape, tested & ~shape)
    return SiteEffect(int(levels.max()) + 1, *(int(count.sum()) for count in counts))
