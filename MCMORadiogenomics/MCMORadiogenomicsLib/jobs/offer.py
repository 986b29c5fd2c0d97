"""What a feature table and its labels offer for training: the answer of `mcmo check`."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

from MCMORadiogenomicsLib.choices import Choices


@dataclass(frozen=True)
class Offer:
    summary: dict[str, Any]

    @property
    def labels(self) -> dict[str, dict[str, Any]]:
        """The counts of each gene, and of every other yes-or-no column."""
        return {**self.summary["genes"], **self.summary["other_labels"]}

    @property
    def hasRepeats(self) -> bool:
        return bool(self.summary["second_readers"] or self.summary["stability"])

    def applicable(self, choices: Choices) -> Choices:
        """The choices, less any that were made for another table and have no control on screen."""
        groups = self.summary["group_columns"]
        genes = _among(choices.genes or (), self.labels)
        if not genes and choices.genes != ():
            genes = tuple(gene for gene, counts in self.summary["genes"].items() if not counts.get("too_few"))
        return replace(
            choices,
            genes=genes,
            tableParams="" if self.summary["settings"] else choices.tableParams,
            clinical=_among(choices.clinical, self.clinicalColumns(genes)),
            group=choices.group if choices.group in groups else "",
            harmonize=choices.harmonize if choices.harmonize in groups else "",
            by=_among(choices.by, groups),
            minIcc=choices.minIcc if self.hasRepeats else 0.0,
        )

    def clinicalColumns(self, genes: Iterable[str]) -> list[str]:
        return [name for name in self.summary["clinical_columns"] if name not in genes]


def _among(chosen: Iterable[str], offered: Iterable[str]) -> tuple[str, ...]:
    return tuple(name for name in offered if name in chosen)
