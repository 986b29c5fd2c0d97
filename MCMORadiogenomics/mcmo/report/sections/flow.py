"""Who was analysed, and who was left out."""

import textwrap
from collections import Counter
from collections.abc import Iterator
from typing import Any

from mcmo.base import counted
from mcmo.dataset import FURTHER_PHASE
from mcmo.report.parts import GREY, Part, Picture, Table
from mcmo.report.section import Result, Section, shortened

_MOST_COLUMNS, _MOST_REASONS = 4, 8
_LINE_INCHES, _GAP_INCHES = 0.155, 0.3


class Flow(Section):
    title = "Patient flow"
    place = 10

    def parts(self) -> Iterator[Part]:
        side = self._left_out_lines()
        height = 2.9 + _LINE_INCHES * len(side)
        yield Picture(
            "flow",
            "Flow diagram",
            "From the table's rows to the patients analysed.",
            self._diagram,
            (7.2, height),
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
        side, middle = self._left_out_lines(), width / 2
        below = 1.05 + _LINE_INCHES * len(side)
        tumours = (
            f"{counted(self.cohort.cases, 'tumour')} of " if self.cohort.cases > self.cohort.patients else ""
        )
        _box(axes, middle, 0.15, f"{counted(self.cohort.rows_read, 'row')} in the table")
        _box(axes, middle, below, f"{tumours}{counted(self.cohort.patients, 'patient')}")
        _arrow(axes, (middle, 0.36), (middle, below - 0.06))
        if side:
            _arrow(axes, (middle, 0.62), (middle + 0.34, 0.62))
            _box(axes, middle + 0.4, 0.55, "\n".join(["Rows left out", *side]), align="left")
        results = self.results[:_MOST_COLUMNS]
        for place, result in enumerate(results):
            centre = width * (place + 0.5) / len(results)
            _arrow(axes, (middle, below + 0.21), (centre, below + 0.21 + _GAP_INCHES))
            _box(axes, centre, below + 0.28 + _GAP_INCHES, self._outcome_text(result, 100 // len(results)))

    def _outcome_text(self, result: Result, width: int) -> str:
        lines = [shortened(result.outcome, width)]
        for step, patients, positives in self._steps(result):
            among = (
                ""
                if positives is None
                else f" ({positives} {shortened(result.evaluation.classes.positive, 24)})"
            )
            lines += textwrap.wrap(f"{patients}: {step}{among}", width)
        return "\n".join(lines)


def _box(axes: Any, x: float, top: float, text: str, align: str = "center") -> None:
    frame = {"boxstyle": "round,pad=0.45", "facecolor": "white", "edgecolor": GREY}
    axes.text(x, top, text, ha=align, va="top", fontsize=8.5, linespacing=1.3, bbox=frame)


def _arrow(axes: Any, start: tuple[float, float], end: tuple[float, float]) -> None:
    axes.annotate("", end, start, arrowprops={"arrowstyle": "-|>", "color": GREY, "shrinkA": 0, "shrinkB": 0})
