"""Results within each subgroup."""

from collections.abc import Iterator

from mcmo.report.parts import Part, Table, interval
from mcmo.report.section import Section
from mcmo.validation import METRIC_NAMES

_SHOWN = ("auc", "sensitivity", "specificity")


class BySubgroup(Section):
    title = "Results by subgroup"
    place = 40

    def parts(self) -> Iterator[Part]:
        header = ["Variable", "Subgroup", "Cases", "Mutant", *(METRIC_NAMES[metric] for metric in _SHOWN)]
        caption = "The same held-out scores, with no model refitted."
        for result in self.results:
            body = []
            for column, groups in result.evaluation.subgroups.items():
                for name, group in groups.items():
                    measures = [interval(group.metrics[metric]) for metric in _SHOWN]
                    body.append([column, name, group.cases, group.mutants, *measures])
            yield Table(result.key("subgroups"), result.outcome, header, body, caption, in_terminal=True)
