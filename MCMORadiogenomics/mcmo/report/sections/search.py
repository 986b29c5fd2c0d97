"""What the search chose: features, weights and the operating point."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from mcmo.learning import classifier_title
from mcmo.report.parts import BLUE, GREY, ORANGE, Part, Picture, Table, number, p_value
from mcmo.report.section import Result, Section, shortened
from mcmo.study import Search


class SearchDetails(Section):
    title = "Details of the search"
    place = 100

    def parts(self) -> Iterator[Part]:
        found = self.found(Search)
        for result, search in found:
            yield self._features(result, search)
        for result, search in found:
            if len(search.plotted):
                caption = "Chosen for differing on these very cases, so the differences are optimistic."
                inches = (10, 1.1 * -(-len(search.plotted) // 3))
                draw = partial(self._boxes, result, search)
                yield Picture(
                    result.key("boxes"),
                    f"The most selected features for {result.outcome}",
                    caption,
                    draw,
                    inches,
                )
        if self.study.recipe.is_lasso:
            return
        yield _classifiers(found)
        caption = (
            "The solutions that no other bettered on both objectives. These are the search's own figures, "
            "from within the training cases, and so optimistic. Where none met both thresholds, the nearest "
            "was chosen."
        )
        for result, search in found:
            yield result.panel("pareto", "Pareto set", caption, partial(self._pareto, result, search))

    def _features(self, result: Result, search: Search) -> Table:
        body = []
        for feature in search.ranking:
            by = f"{search.selected[:, feature].sum()} of {len(search.classifiers)}"
            share = number(search.frequency[:, feature].mean(), ".0%")
            tests = p_value(search.p_values[feature]), p_value(search.q_values[feature])
            body.append((self.cohort.feature_names[feature], by, share, *tests))
        header = ["Feature", "Classifiers", "Share of folds", "t-test p", "Corrected"]
        caption = (
            "Selected in the fit on every training case; the share of folds is a mean over the classifiers. "
            "Welch's t-tests are corrected by Benjamini and Hochberg's method over all features."
        )
        return Table(
            result.key("features"),
            f"Selected features: {result.outcome}",
            header,
            body,
            caption,
            most_shown=8,
        )

    def _pareto(self, result: Result, search: Search, axes: Any) -> None:
        pareto = search.pareto
        points = np.array([pareto.specificity, pareto.sensitivity])
        moved = np.flatnonzero(pareto.offsets != 0)
        moved = moved[np.argsort(pareto.offsets[moved])]
        axes.plot(*points[:, moved], ".-", color=GREY, linewidth=0.8, markersize=3, label="Cut-off moved")
        axes.scatter(*points[:, pareto.offsets == 0], s=14, color=BLUE, label="Searched", zorder=3)
        axes.scatter(
            *points[:, search.chosen], s=60, facecolors="none", edgecolors=ORANGE, label="Chosen", zorder=4
        )
        sensitivity, specificity = result.evaluation.validation.thresholds
        corner = ([specificity, specificity, 1.03], [1.03, sensitivity, sensitivity])
        axes.plot(*corner, color=ORANGE, linestyle="--", linewidth=1, label="Thresholds")
        prefix = "Similarity-based s" if self.study.recipe.optimizer == "smo" else "S"
        axes.set(xlabel=f"{prefix}pecificity", ylabel=f"{prefix}ensitivity", xlim=(0, 1.03), ylim=(0, 1.03))
        axes.legend(loc="lower left")

    def _boxes(self, result: Result, search: Search, figure: Any) -> None:
        rows = -(-len(search.plotted) // 3)
        margins = {"left": 0.12, "right": 0.98, "top": 1 - 0.22 / rows, "bottom": 0.22 / rows}
        grid = figure.add_gridspec(rows, 3, hspace=1.0, wspace=0.55, **margins)
        labels, classes = result.evaluation.validation.folds.labels, result.evaluation.classes
        for place, feature in enumerate(search.plotted):
            values = search.plotted_values[:, place]
            axes = figure.add_subplot(grid[place])
            axes.boxplot(
                [values[side & np.isfinite(values)] for side in (~labels, labels)],
                tick_labels=[shortened(name, 16) for name in (classes.negative, classes.positive)],
                orientation="horizontal",
                widths=0.6,
                medianprops={"color": ORANGE},
                flierprops={"markersize": 2},
            )
            axes.xaxis.set_major_formatter("{x:.4g}")
            axes.locator_params(axis="x", nbins=4)
            axes.set_title(
                shortened(self.cohort.feature_names[feature].removeprefix("original_"), 30), fontsize=8.5
            )


def _classifiers(found: list[tuple[Result, Search]]) -> Table:
    body = []
    for result, search in found:
        for place, name in enumerate(search.classifiers):
            selected, stability = int(search.selected[place].sum()), number(search.stability[place])
            body.append(
                (result.outcome, classifier_title(name), number(search.weights[place]), selected, stability)
            )
    header = ["Outcome", "Classifier", "Weight", "Features selected", "Stability across folds"]
    caption = (
        "Stability is Nogueira's index: 1 if every fold selects the same features, about 0 if at random."
    )
    return Table("classifiers", "The classifiers", header, body, caption)
