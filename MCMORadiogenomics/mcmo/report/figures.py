"""A study's figures, as SVG."""

import io
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from mcmo.study import Evaluation, Selection, Study
from mcmo.validation import PermutationTest, Validation, calibration_bins, decision_curve

_BLUE, _ORANGE, _GREY = "#1f5fa8", "#c8560a", "#7a8494"
_STYLE: dict[Any, Any] = {
    "font.size": 9,
    "font.sans-serif": ["DejaVu Sans", "Helvetica", "Arial"],
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "legend.fontsize": 8,
    "svg.fonttype": "none",  # text stays editable
    "svg.hashsalt": "mcmo",  # the same study gives the same bytes
    "text.parse_math": False,  # a column's name is not a formula
}


@dataclass(frozen=True)
class Picture:
    title: str
    caption: str
    svg: bytes


def gene_figures(study: Study, evaluation: Evaluation) -> dict[str, Picture]:
    validation, selection, permutation = evaluation.validation, evaluation.selection, evaluation.permutation
    with mpl.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")  # the reader's fonts draw the text
        figures = {
            "roc": Picture(
                "ROC curve",
                "The mean over the folds, with a pointwise 95% band.",
                _panel(lambda a: _roc(a, evaluation)),
            ),
            "calibration": Picture(
                "Calibration",
                "Equal bins of held-out cases, with 95% intervals.",
                _panel(lambda a: _calibration(a, validation)),
            ),
            "decision": Picture(
                "Decision curve",
                "The model helps where it lies above both other lines.",
                _panel(lambda a: _decision(a, validation)),
            ),
        }
        if permutation:
            caption = "The whole pipeline on shuffled labels, in one round of five folds."
            figures["permutation"] = Picture(
                "Permutation test", caption, _panel(lambda a: _permutation(a, permutation))
            )
        if selection:
            caption = "The search's own figures, from within the training cases, and so optimistic."
            prefix = "Sim-s" if study.options.recipe.optimizer == "smo" else "S"
            svg = _panel(lambda a: _pareto(a, selection, validation.thresholds, prefix))
            figures["pareto"] = Picture("Pareto set", caption, svg)
        if selection and len(selection.plotted):
            caption = "Chosen for differing on these very cases, so the differences are optimistic."
            svg = _box_plots(selection, validation, study.cohort.feature_names)
            figures["boxes"] = Picture("The most selected features", caption, svg)
    return figures


def _panel(draw: Callable[[Axes], None]) -> bytes:
    figure = Figure(figsize=(3.3, 3.1))
    axes = figure.add_axes((0.18, 0.15, 0.78, 0.82))
    draw(axes)
    return _svg(figure)


def _svg(figure: Figure) -> bytes:
    buffer = io.BytesIO()
    figure.savefig(buffer, format="svg", metadata={"Date": None, "Creator": None})
    return buffer.getvalue()


def _diagonal(axes: Axes) -> None:
    axes.plot([0, 1], [0, 1], color=_GREY, linewidth=0.8, linestyle=":")
    axes.set(xlim=(0, 1), ylim=(0, 1.01))


def _roc(axes: Axes, evaluation: Evaluation) -> None:
    _diagonal(axes)
    roc = evaluation.validation.roc
    axes.fill_between(roc.false_positive_rate, roc.low, roc.high, color=_BLUE, alpha=0.15, linewidth=0)
    for name, result, colour in (
        ("AUC", evaluation.validation, _BLUE),
        ("Test set", evaluation.test, _ORANGE),
    ):
        if result:
            label = f"{name} {result.metrics['auc']}"
            axes.plot(
                [0, *result.roc.false_positive_rate], [0, *result.roc.sensitivity], color=colour, label=label
            )
    axes.set(xlabel="1 - specificity", ylabel="Sensitivity")
    axes.legend(loc="lower right")


def _calibration(axes: Axes, validation: Validation) -> None:
    _diagonal(axes)
    for predicted, seen in calibration_bins(validation.folds.labels, validation.probabilities):
        reach = [[seen.mean - seen.low], [seen.high - seen.mean]]
        axes.errorbar(
            predicted, seen.mean, reach, color=_BLUE, marker="o", markersize=4, linewidth=1, clip_on=False
        )
    axes.set(xlabel="Predicted probability", ylabel="Share that was mutant")


def _decision(axes: Axes, validation: Validation) -> None:
    curve = decision_curve(validation.folds.labels, validation.probabilities)
    axes.plot(curve.risks, curve.model, color=_BLUE, label="Act on the model", zorder=3)
    axes.plot(curve.risks, curve.everyone, color=_ORANGE, linestyle="--", label="Act on everyone")
    axes.axhline(0, color=_GREY, linewidth=1, label="Act on no one")
    top = validation.base_rate
    axes.set(
        xlabel="Probability at which to act",
        ylabel="Net benefit",
        xlim=(0, 0.9),
        ylim=(-0.2 * top, 1.35 * top),
    )
    axes.legend(loc="upper right")


def _permutation(axes: Axes, test: PermutationTest) -> None:
    aucs = test.shuffled_aucs[np.isfinite(test.shuffled_aucs)]
    axes.hist(aucs, bins=40, range=(0, 1), color=_GREY, label="Shuffled")
    axes.axvline(test.real_auc, color=_ORANGE, label=f"Real, p = {test.p_value:.2g}")
    axes.yaxis.set_major_locator(MaxNLocator(integer=True))
    axes.set(xlabel="AUC", ylabel="Shuffles", xlim=(0, 1.01), ylim=(0, 1.25 * axes.get_ylim()[1]))
    axes.legend(loc="upper left")


def _pareto(axes: Axes, selection: Selection, thresholds: tuple[float, float], prefix: str) -> None:
    pareto = selection.pareto
    points = np.array([pareto.specificity, pareto.sensitivity])
    searched, chosen = points[:, pareto.offsets == 0], points[:, selection.chosen]
    moved = np.flatnonzero(pareto.offsets != 0)
    axes.plot(
        *points[:, moved[np.argsort(pareto.offsets[moved])]],
        color=_GREY,
        linewidth=0.8,
        marker=".",
        markersize=3,
        label="Cut-off moved",
    )
    axes.scatter(searched[0], searched[1], s=14, color=_BLUE, label="Searched", zorder=3)
    axes.scatter(chosen[0], chosen[1], s=60, facecolors="none", edgecolors=_ORANGE, label="Chosen", zorder=4)
    sensitivity, specificity = thresholds
    corner = ([specificity, specificity, 1.03], [1.03, sensitivity, sensitivity])
    axes.plot(*corner, color=_ORANGE, linestyle="--", linewidth=1, label="Thresholds")
    axes.set(xlabel=f"{prefix}pecificity", ylabel=f"{prefix}ensitivity", xlim=(0, 1.03), ylim=(0, 1.03))
    axes.legend(loc="lower left")


def _box_plots(selection: Selection, validation: Validation, names: tuple[str, ...]) -> bytes:
    rows = -(-len(selection.plotted) // 3)
    figure = Figure(figsize=(10, 1.25 * rows))
    grid = figure.add_gridspec(
        rows, 3, left=0.08, right=0.98, top=1 - 0.22 / rows, bottom=0.22 / rows, hspace=1.0, wspace=0.35
    )
    labels = validation.folds.labels
    for place, (feature, values) in enumerate(
        zip(selection.plotted, selection.plotted_values.T, strict=True)
    ):
        axes = figure.add_subplot(grid[place])
        sides = [values[side & np.isfinite(values)] for side in (~labels, labels)]
        axes.boxplot(
            sides,
            tick_labels=["Wild type", "Mutant"],
            orientation="horizontal",
            widths=0.6,
            medianprops={"color": _ORANGE},
            flierprops={"markersize": 2},
        )
        axes.xaxis.set_major_formatter("{x:.4g}")
        axes.locator_params(axis="x", nbins=4)
        name = names[feature]
        axes.set_title(name if len(name) <= 44 else f"{name[:21]}…{name[-22:]}", fontsize=8.5, loc="left")
    return _svg(figure)
