"""The choices that define a study."""

from dataclasses import dataclass
from numbers import Integral

from mcmo.base import InputError
from mcmo.learning import Plan, Recipe

MOST_PERMUTATIONS = 100_000


@dataclass(frozen=True)
class Options:
    recipe: Recipe
    seed: int = 0
    group: str | None = None
    phase: str | None = None
    clinical: tuple[str, ...] = ()
    harmonize: str | None = None
    min_icc: float | None = None
    by: tuple[str, ...] = ()
    compare: bool = False
    permutations: int = 0

    def __post_init__(self) -> None:
        if self.min_icc is not None and not 0 <= self.min_icc <= 1:
            raise InputError(f"The least ICC must lie between 0 and 1, such as 0.75, not {self.min_icc!r}.")
        if not isinstance(self.permutations, Integral) or not 0 <= self.permutations <= MOST_PERMUTATIONS:
            raise InputError(
                f"permutations must be a whole number from 0 to {MOST_PERMUTATIONS:,}, "
                f"not {self.permutations!r}."
            )

    @property
    def plan(self) -> Plan:
        return Plan(self.recipe, self.seed, self.clinical, self.harmonize, self.min_icc, self.compare)

    @property
    def rounds_and_folds(self) -> tuple[int, int]:
        return (10, 2) if self.recipe.preset == "paper" else (4, 5)

    @property
    def described_columns(self) -> tuple[str, ...]:
        """The columns to read beside the features, other than the group and the clinical variables."""
        return (*self.by, self.harmonize) if self.harmonize else self.by
