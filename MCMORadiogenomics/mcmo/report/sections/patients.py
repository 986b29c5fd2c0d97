"""Who was analysed, who was left out, and what they were like."""

from collections.abc import Iterator
from typing import Any

from mcmo.report.parts import Cell, Part, Table, p_value
from mcmo.report.section import Result, Section
from mcmo.study import Characteristics


class Patients(Section):
    title = "Patients"
    place = 10

    def parts(self) -> Iterator[Part]:
        yield self._flow()
        for result in self.results:
            found = result.evaluation.finding(Characteristics)
            if found and found.columns:
                yield _characteristics(result, found)

    def _flow(self) -> Table:
        cohort = self.cohort
        body: list[tuple[str, int]] = [("Rows in the table", cohort.rows_read)]
        body += [(f"Left out: {reason}", count) for reason, count in cohort.left_out]
        body += [("Cases in the study", cohort.cases), ("Patients in the study", cohort.patients)]
        for outcome, evaluation in self.study.items():
            used, tested = evaluation.validation.cases, evaluation.test.cases if evaluation.test else 0
            body.append((f"{outcome}: no label, or not used", cohort.cases - used - tested))
            body.append((f"{outcome}: {'tested' if self.study.tested_model else 'cross-validated'}", used))
            body.append((f"{outcome}: held out as the test set", tested))
        return Table("flow", "Patient flow", ["Step", "Count"], [row for row in body if row[1]])


def _characteristics(result: Result, found: Characteristics) -> Table:
    validation = result.evaluation.validation
    sizes = validation.mutants, validation.cases - validation.mutants
    body = []
    for column in found.columns:
        rows: list[list[Any]] = []
        if column.quartiles is not None:
            rows.append(["median (quartiles)", *map(_quartiles, column.quartiles)])
        for level, counts in column.counts.items():
            rows.append([level or "missing", *map(_share, counts, sizes)])
        body.append([column.name, *rows[0], p_value(column.p_value)])
        body += [["", *row, ""] for row in rows[1:]]
    header = ["Variable", "Level", f"Mutant (n = {sizes[0]})", f"Wild type (n = {sizes[1]})", "p"]
    caption = "Rank test for numbers; Fisher's exact test for two categories, else the chi-squared test."
    return Table(
        result.key("characteristics"), f"Baseline characteristics: {result.outcome}", header, body, caption
    )


def _quartiles(values: Any) -> Cell:
    low, median, high = values
    return Cell(f"{median:.3g} ({low:.3g} to {high:.3g})", {" median": median, " Q1": low, " Q3": high})


def _share(count: int, total: int) -> Cell:
    return Cell(f"{count} ({count / total:.0%})", {" count": count})
