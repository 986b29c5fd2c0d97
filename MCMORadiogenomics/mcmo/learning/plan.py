"""What a fit is asked to learn."""

from dataclasses import dataclass

from mcmo.base import Stored
from mcmo.learning.recipe import Recipe


@dataclass(frozen=True)
class Plan(Stored):
    recipe: Recipe
    seed: int = 0
    clinical: tuple[str, ...] = ()
    harmonize: str | None = None
    min_icc: float | None = None
    compare: bool = False
