"""Results within each subgroup and site."""

from collections.abc import Iterator

from mcmo.report.parts import Part, Table, capitalised, interval, joined
from mcmo.report.section import Section, may_be_shown
from mcmo.validation import METRIC_NAMES

_SHOWN = ("auc", "sensitivity", "specificity")


class BySubgroup(Section):
    title = "Results by subgroup and site"
    place = 40

    def parts(self) -> Iterator[Part]:
        caption = "The same held-out scores, with no model refitted."
        for result in self.with_tests:
            body = []
            for column, groups in result.evaluation.subgroups.items():
                for name, group in groups.items():
                    shown = name if may_be_shown(name, group.patients or group.cases) else "one patient's own"
                    measures = [interval(group.metrics[metric]) for metric in _SHOWN]
                    body.append([column, shown, group.cases, group.mutants, *measures])
            positive = capitalised(result.evaluation.classes.positive)
            header = ["Variable", "Subgroup", "Cases", positive, *(METRIC_NAMES[metric] for metric in _SHOWN)]
            yield Table(
                result.key("subgroups"),
                result.title,
                header,
                body,
                caption,
                in_terminal=bool(self.options.by),
            )

    def methods(self) -> str:
        columns = list(
            dict.fromkeys(name for result in self.with_tests for name in result.evaluation.subgroups)
        )
        return f"Results were also measured by {joined(columns)}." if columns else ""
