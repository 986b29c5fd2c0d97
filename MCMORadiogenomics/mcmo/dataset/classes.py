"""What an outcome's two classes are called. Models store this, so it imports no pandas."""

from dataclasses import dataclass

from mcmo.base import Stored


@dataclass(frozen=True)
class Classes(Stored):
    """The defaults are a gene's. Of ``grade=3,4``, `positive` is "grade 3 or 4"."""

    positive: str = "mutant"
    negative: str = "wild type"
    is_gene: bool = True
    column: str | None = None
    """The column whose values were sorted into the classes, if they were."""
    positive_values: tuple[str, ...] = ()
    negative_values: tuple[str, ...] = ()

    @property
    def definition(self) -> str | None:
        """The `outcome` option that sorts another table in the same way."""
        return f"{self.column}={','.join(self.positive_values)}" if self.column else None
