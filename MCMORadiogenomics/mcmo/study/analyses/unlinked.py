"""A test set without the cases that may be training patients."""

from dataclasses import dataclass
from typing import Any, ClassVar, Self

from mcmo.base import Stored
from mcmo.study.analyses.subgroups import Subgroup, measure_subgroup
from mcmo.study.held_out import HeldOut


@dataclass(frozen=True)
class Unlinked(Stored):
    kind: ClassVar[str] = "unlinked"
    linked: int
    """The test cases that may be the same patient as a training case."""
    others: Subgroup

    @classmethod
    def of(cls, held_out: HeldOut) -> Self | None:
        linked = held_out.inquiry.dataset.tied_to_training[held_out.cases.rows]
        return cls(int(linked.sum()), measure_subgroup(held_out, ~linked)) if linked.any() else None

    def to_json(self) -> dict[str, Any]:
        return {"linked_to_training": self.linked, "without_linked": self.others.to_json()}
