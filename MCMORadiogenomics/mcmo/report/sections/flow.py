"""Who was analysed, and who was left out."""

import textwrap
from collections import Counter
from collections.abc import Iterator
from typing import Any

from mcmo.base import counted
from mcmo.dataset import FURTHER_PHASE
from mcmo.report.parts import GREY, Part, Picture, Table
from mcmo.report.section import Result, Section, shortened

_MOST_REASONS = 8
_LINE, _ROW, _SPINE = 0.155, 0.85, 1.1
"""In inches: the heights of a line of text and of an outcome's boxes, and where the main arrows run."""


class Flow(Section):
    title = "Patient flow"
    place = 10

    def parts(self) -> Iterator[Part]:
        inches = 7.2, 1.55 + _LINE * len(self._left_out_lines()) + _ROW * len(self.results)
        yield Picture(
            "flow", "Flow diagram", "From the table's rows to the patients analysed.", self._diagram, inches
        )
        body = [("Rows in the table", self.cohort.rows_read, "rows")]
        body += [(f"Left out: {reason}", rows, "rows") for reason, rows in self._left_out().items()]
        joined = [entry.rows for entry in self.cohort.left_out if entry.reason == FURTHER_PHASE]
        body += [("Joined to their tumour's first phase", rows, "rows") for rows in joined]
        body += [
            ("Tumours in the study", self.cohort.cases, "tumours"),
            ("Patients in the study", self.cohort.patients, "patients"),
        ]
        for result in self.results:
            body += [
                (f"{result.outcome}: {step}", count, "patients") for step, count, _ in self._steps(result)
            ]
        yield Table("flow", "", ["Step", "Count", "Of"], body)

    def _left_out(self) -> Counter[str]:
        """Rows by reason. A user's words could name a patient, so they appear only if several share them."""
        rows: Counter[str] = Counter()
        for entry in self.cohort.left_out:
            if entry.reason == FURTHER_PHASE:
                continue
            shared = entry.patients > 1 or not entry.users_text
            rows[entry.reason if shared else "excluded for a reason of their own"] += entry.rows
        return rows

    def _left_out_lines(self) -> list[str]:
        reasons = self._left_out().most_common()
        lines = [
            f"{rows}: {textwrap.shorten(reason, 48, placeholder='…')}"
            for reason, rows in reasons[:_MOST_REASONS]
        ]
        others = sum(rows for _, rows in reasons[_MOST_REASONS:])
        return [*lines, f"{others}: other reasons"] if others else lines

    def _steps(self, result: Result) -> list[tuple[str, int, int | None]]:
        """Each step's name, its patients, and how many of them are positive."""
        steps: list[tuple[str, int, int | None]] = []
        for one in filter(None, (result, result.test)):
            summary = one.evaluation.summary
            steps.append(
                (
                    "tested" if one.is_test else "trained and cross-validated",
                    summary.patients,
                    summary.positives,
                )
            )
        unused = self.cohort.patients - sum(patients for _, patients, _ in steps)
        reason = "no label, or not in the test set" if result.is_test else "no label"
        if not result.is_test and result.test is None and self.cohort.has_test_set:
            reason = "no label, or in a test set too small to use"
        return [(reason, unused, None), *steps] if unused > 0 else steps

    def _diagram(self, figure: Any) -> None:
        width, height = figure.get_size_inches()
        axes = figure.add_axes((0, 0, 1, 1), xlim=(0, width), ylim=(height, 0))
        axes.set_axis_off()
        side, cohort = self._left_out_lines(), self.cohort
        level = 1.15 + _LINE * len(side)
        tumours = f"{counted(cohort.cases, 'tumour')} of " if cohort.cases > cohort.patients else ""
        _box(axes, _SPINE, 0.25, f"{counted(cohort.rows_read, 'row')} in the table")
        _box(axes, _SPINE, level, f"{tumours}{counted(cohort.patients, 'patient')}")
        _arrow(axes, (_SPINE, 0.39), (_SPINE, level - 0.14))
        if side:
            between = (0.25 + level) / 2
            _arrow(axes, (_SPINE, between), (_SPINE + 1.14, between))
            _box(axes, _SPINE + 1.2, between, "\n".join(["Rows left out", *side]), align="left")
        axes.plot([0.25, 0.25], [level, level + _ROW * len(self.results)], color=GREY, linewidth=1)
        axes.plot([0.25, _SPINE], [level, level], color=GREY, linewidth=1)
        for place, result in enumerate(self.results, 1):
            self._outcome_boxes(axes, result, level + _ROW * place)

    def _outcome_boxes(self, axes: Any, result: Result, level: float) -> None:
        """The outcome with those who lack its label, and from there an arrow to each set."""
        heading, sets = [shortened(result.outcome, 30)], []
        for step, patients, positives in self._steps(result):
            if positives is None:
                heading += textwrap.wrap(f"{patients} left out: {step}", 32)
            else:
                sets.append(
                    f"{patients} {step} ({positives} {shortened(result.evaluation.classes.positive, 24)})"
                )
        _arrow(axes, (0.25, level), (0.54, level))
        _box(axes, 0.6, level, "\n".join(heading), align="left")
        for text, shift in zip(sets, (0,) if len(sets) == 1 else (-0.19, 0.19), strict=True):
            _arrow(axes, (0.7, level), (2.8, level), head="-")
            _arrow(axes, (2.8, level), (3.14, level + shift))
            _box(axes, 3.2, level + shift, text, align="left")


def _box(axes: Any, x: float, y: float, text: str, align: str = "center") -> None:
    frame = {"boxstyle": "round,pad=0.45", "facecolor": "white", "edgecolor": GREY}
    axes.text(x, y, text, ha=align, va="center", fontsize=8.5, linespacing=1.3, bbox=frame, zorder=4)


def _arrow(axes: Any, start: tuple[float, float], end: tuple[float, float], head: str = "-|>") -> None:
    axes.annotate("", end, start, arrowprops={"arrowstyle": head, "color": GREY, "shrinkA": 0, "shrinkB": 0})
