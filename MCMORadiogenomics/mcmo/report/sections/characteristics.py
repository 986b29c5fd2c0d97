"""What the patients were like: by class, and in the test set against the training set."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from mcmo.base import Ints
from mcmo.report.parts import Cell, Part, Table, capitalised, p_value
from mcmo.report.section import Result, Section, may_be_shown
from mcmo.study import Characteristic, Summary
from mcmo.tables import loose_name
from mcmo.validation import counts_p_value, means_p_value

_NUMBERS = "median (quartiles)"


class BaselineCharacteristics(Section):
    title = "Baseline characteristics"
    place = 12

    def parts(self) -> Iterator[Part]:
        for result in self.results:
            yield _by_class(result)
            summaries = result.evaluation.summaries
            if len(summaries) == 2:
                yield _by_set(result, summaries["development"], summaries["test"])


def _by_class(result: Result) -> Table:
    summary, classes = result.evaluation.summary, result.evaluation.classes
    columns = summary.characteristics.columns if summary.characteristics else ()
    sizes = summary.positives, summary.patients - summary.positives
    body = []
    for column in columns:
        body += _rows(column.name, column.quartiles, column.counts, column.p_value)
    sides = [
        f"{capitalised(name)} (n = {size})"
        for name, size in zip((classes.positive, classes.negative), sizes, strict=True)
    ]
    caption = (
        "Patients. Rank test for numbers; Fisher's exact test for two categories, else the chi-squared test."
    )
    return Table(
        result.key("characteristics"),
        result.title,
        ["Variable", "Level", *sides, "p"],
        _with_shares(body, sizes),
        caption,
    )


def _by_set(result: Result, training: Summary, test: Summary) -> Table:
    classes, sizes = result.evaluation.classes, (training.patients, test.patients)
    positives = np.array([training.positives, test.positives])
    outcome = {classes.positive: positives, classes.negative: sizes - positives}
    body = _rows(result.outcome, None, outcome, counts_p_value(np.array(list(outcome.values()))))
    if training.characteristics and test.characteristics:
        tested = {loose_name(column.name): column for column in test.characteristics.columns}
        for column in training.characteristics.columns:
            if loose_name(column.name) in tested:
                body += _compared(column, tested[loose_name(column.name)])
    header = ["Variable", "Level", f"Training (n = {sizes[0]})", f"Test (n = {sizes[1]})", "p"]
    caption = (
        "Patients. Welch's test for numbers; Fisher's exact test for two categories, else the chi-squared "
        "test."
    )
    if training.characteristics is None:
        caption += (
            " The training patients' other characteristics are in the model's study record, which was not "
            "at hand."
        )
    title = f"{result.outcome}: the test set against the training set"
    return Table(result.key("test-characteristics"), title, header, _with_shares(body, sizes), caption)


def _compared(training: Characteristic, test: Characteristic) -> list[list[Any]]:
    if (training.quartiles is None) != (test.quartiles is None):
        return []
    counts = {}
    for level in sorted({*training.counts, *test.counts}, key=lambda level: (level == "", level)):
        counts[level] = np.array([np.sum(side.counts.get(level, 0)) for side in (training, test)])
    if training.quartiles is None:
        known = np.array([pair for level, pair in counts.items() if level])
        return _rows(training.name, None, counts, counts_p_value(known))
    spreads = [side.spread for side in (training, test) if side.spread]
    if len(spreads) < 2:
        return []
    p = means_p_value(*((spread.mean, spread.deviation, spread.count) for spread in spreads))
    return _rows(training.name, [spread.quartiles for spread in spreads], counts, p)


def _rows(name: str, quartiles: Any, counts: dict[str, Ints], p: float) -> list[list[Any]]:
    rows = [] if quartiles is None else [[_NUMBERS, *map(_quartiles, quartiles)]]
    shown: dict[str, Ints] = {}
    for level, pair in counts.items():
        word = (level or "missing") if may_be_shown(level, int(pair.sum())) else "other"
        shown[word] = shown.get(word, 0) + pair
    rows += [[word, *pair.tolist()] for word, pair in shown.items()]
    return [[name, *row, p_value(p if row is rows[0] else math.nan)] for row in rows]


def _with_shares(body: list[list[Any]], sizes: tuple[int, int]) -> list[list[Any]]:
    for row in body:
        if row[1] != _NUMBERS:
            row[2:4] = [_share(count, size) for count, size in zip(row[2:4], sizes, strict=True)]
    return body


def _quartiles(values: Any) -> Cell:
    low, median, high = values
    text = "missing" if math.isnan(median) else f"{median:.4g} ({low:.4g} to {high:.4g})"
    return Cell(text, {" median": median, " Q1": low, " Q3": high})


def _share(count: int, total: int) -> Cell:
    return Cell(f"{count} ({count / max(total, 1):.0%})", {" count": count, " share": count / max(total, 1)})
