"""Could shuffled labels do as well?"""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from mcmo.report.parts import GREY, ORANGE, Part
from mcmo.report.section import Result, Section
from mcmo.validation import PermutationTest


class Shuffles(Section):
    title = "Permutation test"
    place = 50

    def verdict(self, result: Result) -> Iterator[str]:
        test = result.evaluation.permutation
        if test is None:
            return
        shuffles = len(test.shuffled_aucs)
        yield f"Of {shuffles} shuffles of the labels, {test.reached} did as well: p = {test.p_value:.2g}."
        if not test.reached and test.p_value > 0.05:
            yield "It takes 19 shuffles to reach p = 0.05."
        elif (test.p_value <= 0.05) != result.evaluation.validation.beats_chance:
            yield (
                "The permutation test and the interval disagree, so the evidence is borderline. Report both."
            )

    def parts(self) -> Iterator[Part]:
        caption = "The whole pipeline on shuffled labels, in one round of five folds."
        for result in self.results:
            test = result.evaluation.permutation
            if test:
                yield result.panel("permutation", "Permutation test", caption, partial(_histogram, test))

    def methods(self) -> str:
        if not self.options.permutations:
            return ""
        return (
            f"The whole pipeline was repeated on up to {self.options.permutations} shuffles of the labels, "
            "stopping once five reached the real AUC."
        )


def _histogram(test: PermutationTest, axes: Any) -> None:
    aucs = test.shuffled_aucs[np.isfinite(test.shuffled_aucs)]
    axes.hist(aucs, bins=40, range=(0, 1), color=GREY, label="Shuffled")
    axes.axvline(test.real_auc, color=ORANGE, label=f"Real, p = {test.p_value:.2g}")
    axes.locator_params(axis="y", integer=True)
    axes.set(xlabel="AUC", ylabel="Shuffles", xlim=(0, 1.01), ylim=(0, 1.25 * axes.get_ylim()[1]))
    axes.legend(loc="upper left")
