"""What a fit is asked to learn."""

from dataclasses import dataclass

from mcmo.learning.recipe import Recipe


@dataclass(frozen=True)
class Plan:
    recipe: Recipe
    seed: int = 0
    clinical: tuple[str, ...] = ()
    harmonize: str | None = None
    min_icc: float | None = None
    compare: bool = False
