"""Run the whole pipeline on shuffled labels."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, ClassVar, Self

from joblib import effective_n_jobs

from mcmo.base import Stored, run_jobs, track
from mcmo.study.crossvalidation import Design, shuffled_auc
from mcmo.study.held_out import HeldOut
from mcmo.validation import PermutationTest, permutation_test


@dataclass(frozen=True)
class Permutation(Stored):
    kind: ClassVar[str] = "permutation"
    test: PermutationTest

    @classmethod
    def of(cls, held_out: HeldOut) -> Self | None:
        if held_out.design is None or not held_out.inquiry.options.permutations:
            return None
        stage, total = f"Shuffling {held_out.outcome}", held_out.inquiry.options.permutations + 1
        progress = held_out.inquiry.workers.progress
        aucs = track(_aucs(held_out, held_out.design, total), stage, total, progress)
        test = permutation_test(next(aucs), aucs)
        if progress:
            progress(stage, total, total)
        return cls(test)

    def to_json(self) -> dict[str, Any]:
        test = self.test
        return {
            "permutation": {
                "p_value": test.p_value,
                "auc": test.real_auc,
                "shuffles": len(test.shuffled_aucs),
            }
        }


def _aucs(held_out: HeldOut, design: Design, total: int) -> Iterator[float]:
    """The real labels' AUC and then each shuffle's, a few at a time so that an early stop wastes little."""
    n_jobs = held_out.inquiry.workers.n_jobs
    batch = 2 * effective_n_jobs(n_jobs)
    jobs = [(design, held_out.inquiry.plan, shuffle) for shuffle in range(total)]
    for start in range(0, total, batch):
        yield from list(run_jobs(shuffled_auc, jobs[start : start + batch], n_jobs=n_jobs, stage=""))
