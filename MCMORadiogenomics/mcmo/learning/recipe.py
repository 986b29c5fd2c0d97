"""Every setting of a fit, and the presets."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from numbers import Integral, Real
from typing import Any, Literal

from mcmo.base import InputError, Stored, option
from mcmo.learning.fusion import FUSIONS, Fusion

Optimizer = Literal["smo", "imia"]
OPTIMIZERS: tuple[Optimizer, ...] = ("smo", "imia")

DEFAULT_THRESHOLDS = (0.9, 0.9)
MAX_POPULATION = 1_000
MAX_GENERATIONS = 10_000


@dataclass(frozen=True)
class ClassifierSettings(Stored):
    """The classifiers' fixed settings. The defaults are the `paper` preset's."""

    svm_log2_cost: tuple[int, int] = (-9, 10)
    svm_log2_gamma: tuple[int, int] = (-10, 0)
    svm_relative_gamma: bool = False
    """Whether the searched gamma is divided by the number of features in use."""
    svm_tolerance: float = 1e-3
    logistic_ridge: float = 1.0
    logistic_lasso: float = 0.0
    """The L1 penalty, in standard errors of a useless feature's gradient."""
    discriminant_shrinkage: float = 0.01
    tree_depth: int = 3
    tree_leaf: int = 3
    neighbours_per_root: float | None = None
    """The number of neighbours over the square root of the number of cases. None means five neighbours."""
    bayes_smoothing: float = 1e-9
    svm_selection_cost: float = 1.0
    tree_step: float = 0.0
    """The grid on which splits lie. At 0 they lie halfway between two cases."""


@dataclass(frozen=True)
class Recipe(Stored):
    """How to fit. The defaults are the `paper` preset's."""

    preset: str = "paper"
    population: int = 100
    generations: int = 100
    thresholds: tuple[float, float] = DEFAULT_THRESHOLDS
    fusion: Fusion = "er"
    optimizer: Optimizer = "smo"
    scaling: Literal["z-score", "rank"] = "z-score"
    max_features: int = 43
    max_correlation: float = 1.0
    """Screening passes over a feature that is more correlated than this with a better one."""
    decorrelate: bool = False
    """Whether screening judges a feature beside the others, or alone."""
    spread_weight: float = 0.0
    """How much screening counts a difference in the classes' spread, beside one in their level."""
    favour_screened: bool = False
    """Whether random masks hold the better screened features more often, or each with even odds."""
    average_masks: bool = False
    """Whether a classifier is the mean over its last population of feature masks, or its best mask alone."""
    average_solutions: bool = False
    weight_shrinkage: float = 0.0
    """How far the searched weights are drawn toward equal, from 0 to 1."""
    slope_prior: float = 0.0
    """How many cases' worth of evidence draws each classifier's calibration toward a common slope."""
    classifiers: ClassifierSettings = ClassifierSettings()
    pooled: bool = False
    """Whether the fit keeps only summaries of five patients or more, or the training cases themselves."""
    fix_sensitivity: float | None = None
    """The sensitivity at which to put the cut-off, in place of the thresholds."""
    fix_specificity: float | None = None

    @property
    def clones(self) -> int:
        return 2 * self.population

    @property
    def is_lasso(self) -> bool:
        """One penalised logistic regression, with no search and nothing to fuse."""
        return self.preset == "lasso"

    @property
    def is_fixed(self) -> bool:
        return self.fix_sensitivity is not None or self.fix_specificity is not None


PRESETS = {
    "robust": Recipe(
        preset="robust",
        population=30,
        generations=2,
        scaling="rank",
        max_features=80,
        max_correlation=0.95,
        decorrelate=True,
        spread_weight=0.5,
        favour_screened=True,
        average_masks=True,
        average_solutions=True,
        weight_shrinkage=0.7,
        slope_prior=100.0,
        pooled=True,
        classifiers=ClassifierSettings(
            svm_log2_cost=(-2, -1),  # pools separate more easily than the patients in them
            svm_selection_cost=0.25,
            svm_log2_gamma=(-1, 0),
            svm_relative_gamma=True,
            svm_tolerance=0.05,
            logistic_ridge=2.0,
            logistic_lasso=1.5,
            discriminant_shrinkage=0.2,
            tree_depth=4,
            tree_leaf=5,
            tree_step=1 / 16,
            neighbours_per_root=1.5,
            bayes_smoothing=0.05,
        ),
    ),
    "paper": Recipe(),
    "lasso": Recipe(preset="lasso", pooled=True),
}


def make_recipe(
    preset: str = "robust",
    population: int | None = None,
    generations: int | None = None,
    thresholds: Sequence[float] | None = None,
    fusion: str = "er",
    optimizer: str = "smo",
    *,
    fix_sensitivity: float | None = None,
    fix_specificity: float | None = None,
) -> Recipe:
    """A preset with the user's changes, checked. None keeps the preset's value."""
    if sum(rule is not None for rule in (thresholds, fix_sensitivity, fix_specificity)) > 1:
        raise InputError(
            f"Give only one of {option('thresholds')}, {option('fix_sensitivity')} and "
            f"{option('fix_specificity')}. Each of them sets the cut-off."
        )
    recipe = PRESETS[_one_of("preset", preset, PRESETS)]
    if population is not None:
        recipe = replace(recipe, population=_whole("population", population, 2, MAX_POPULATION))
    if generations is not None:
        recipe = replace(recipe, generations=_whole("generations", generations, 0, MAX_GENERATIONS))
    if thresholds is not None:
        recipe = replace(recipe, thresholds=check_thresholds(thresholds))
    return replace(
        recipe,
        fusion=_one_of("fusion", fusion, FUSIONS),
        optimizer=_one_of("optimizer", optimizer, OPTIMIZERS),
        fix_sensitivity=_share("fix_sensitivity", fix_sensitivity),
        fix_specificity=_share("fix_specificity", fix_specificity),
    )


def check_thresholds(thresholds: Any) -> tuple[float, float]:
    """The wanted sensitivity and specificity as plain numbers."""
    try:
        sensitivity, specificity = thresholds
    except (TypeError, ValueError):
        sensitivity = specificity = None
    if not all(isinstance(value, Real) and 0 <= float(value) <= 1 for value in (sensitivity, specificity)):
        raise InputError(
            f"{option('thresholds')} must be a sensitivity and a specificity between 0 and 1, such as 0.9 "
            f"and 0.5, not {thresholds!r}."
        )
    return float(sensitivity), float(specificity)


def check_seed(seed: Any) -> int:
    if not isinstance(seed, Integral) or seed < 0:
        raise InputError(f"The seed (random_state) must be a whole number, 0 or more, not {seed!r}.")
    return int(seed)


def _one_of(name: str, value: Any, choices: Collection[str]) -> Any:
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"{option(name)} must be {' or '.join(map(repr, choices))}, not {value!r}.")
    return str(value)


def _share(name: str, value: Any) -> float | None:
    if value is None:
        return None
    if not isinstance(value, Real) or not 0 < float(value) < 1:
        raise InputError(f"{option(name)} must lie between 0 and 1, such as 0.9, not {value!r}.")
    return float(value)


def _whole(name: str, value: Any, least: int, most: int) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or not least <= int(value) <= most:
        raise InputError(f"{option(name)} must be a whole number from {least} to {most:,}, not {value!r}.")
    return int(value)
