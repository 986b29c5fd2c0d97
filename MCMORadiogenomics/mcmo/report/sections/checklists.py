"""The items of the CLEAR, METRICS and TRIPOD+AI checklists that a run can answer."""

from typing import NamedTuple

from mcmo.report.learner import Learner
from mcmo.report.parts import Table, joined
from mcmo.report.section import Section
from mcmo.report.sections.confounders import Confounding
from mcmo.report.sections.methods import Methods
from mcmo.report.sections.readings import Readings
from mcmo.study import SIZE, Characteristics, Equation, Search, Setting

_NOT_DONE = "Not done."
_CAPTION = (
    "Item numbers of CLEAR (Kocak et al. 2023), METRICS (Kocak et al. 2024) and TRIPOD+AI (Collins et al. "
    "2024). Only you can answer the other items, such as ethics, eligibility, the reference standard, who "
    "drew the outlines, and what you share."
)


class Item(NamedTuple):
    clear: str
    metrics: str
    tripod: str
    topic: str
    answer: str
    """Empty where only the authors know."""


class Checklists(Section):
    title = "Reporting checklists"
    place = 85

    def parts(self) -> list[Table]:
        methods, learner = Methods(self.study), Learner(self.study)
        items = [
            *self._data(methods),
            *self._model(methods, learner),
            *self._design(methods),
            *self._results(),
        ]
        header = ["CLEAR", "METRICS", "TRIPOD+AI", "Topic", "In this study"]
        return [Table("checklists", "", header, [item for item in items if item.answer], _CAPTION)]

    def _data(self, methods: Methods) -> list[Item]:
        described = {
            column.name.casefold() for _, found in self.found(Characteristics) for column in found.columns
        }
        levels = [f"{effect.levels} values of {name}" for name, effect in self.cohort.site_effects.items()]
        return [
            Item("", "4", "6a", "More than one centre", f"The table has {joined(levels)}." if levels else ""),
            Item(
                "16",
                "6",
                "",
                "Scan settings",
                _see("Baseline characteristics", described & {"kvp", "kernel"}, ""),
            ),
            Item("", "", "7", "Contrast phase", methods.phases),
            Item("", "", "8a", "The outcome", methods.outcomes),
            Item("17", "", "9b", "Variables beside the image", ", ".join(self.options.clinical) or "None."),
            Item(
                "21-28",
                "11, 13",
                "9b",
                "Processing and features",
                _see("Methods", self.cohort.extraction, ""),
            ),
            Item("29", "", "11", "Missing values", methods.missing),
            Item("31", "", "", "Agreement between outlines", Readings(self.study).methods() or _NOT_DONE),
            Item("44", "", "20b", "Who the patients were", _see("Baseline characteristics", described, "")),
            Item("45", "", "20a", "Who was left out", _see("Patient flow")),
            Item("", "", "21", "Patients and events analysed", methods.patients),
        ]

    def _model(self, methods: Methods, learner: Learner) -> list[Item]:
        confounding = " ".join(filter(None, (Confounding(self.study).methods(), learner.harmonisation)))
        printed = any(equation.formula for _, equation in self.found(Equation))
        return [
            Item(
                "30",
                "",
                "13",
                "Class balance",
                "Equal class priors and no resampling, with probabilities calibrated afterwards.",
            ),
            Item("", "14", "", "Dropping unreliable features", learner.filtering or _NOT_DONE),
            Item("32", "", "12b", "Scaling", learner.scaling),
            Item("33", "15", "9a", "Reducing the features", _see("Methods")),
            Item("34, 35, 37", "", "12c", "The algorithm and its tuning", _see("Methods")),
            Item("36", "19", "", "Confounding", confounding or "The table has no column to check."),
            Item(
                "",
                "",
                "15",
                "The output and its cut-off",
                f"A probability and a call. {learner.operating_point}",
            ),
            Item("", "", "22", "The model in full", _see("The model", printed, "The model file holds it.")),
        ]

    def _design(self, methods: Methods) -> list[Item]:
        settings = [setting for result, setting in self.found(Setting) if result.is_test]
        compared = any(setting.from_new_sources for setting in settings)
        elsewhere = bool(methods.new_sources)
        same_source = bool(methods.tests) and compared and not elsewhere
        unknown = (
            "There is a test set, but the table does not say where its patients are from."
            if methods.tests and not compared
            else _NOT_DONE
        )
        return [
            Item(
                "15", "18", "12a", "How the data was divided", f"{_see('Methods')} {methods.test_set}".strip()
            ),
            Item(
                "38",
                "26",
                "",
                "A test set from the same source",
                _see("Performance", same_source, _NOT_DONE if self.study.tested_model else unknown),
            ),
            Item(
                "38",
                "27",
                "",
                "A test set from elsewhere",
                _see("Performance", elsewhere, unknown if self.study.tested_model else _NOT_DONE),
            ),
            Item(
                "",
                "",
                "12f, 12g",
                "Updating for the test set",
                "None: the finished model scored it." if methods.tests else "",
            ),
            Item(
                "",
                "",
                "16, 20c",
                "Test against training patients",
                _see("Baseline characteristics", methods.tests, ""),
            ),
        ]

    def _results(self) -> list[Item]:
        rivals = {name for result in self.with_tests for name in result.evaluation.rivals}
        grouped = any(result.evaluation.subgroups for result in self.with_tests)
        comparison = "Comparison with size and other models"
        return [
            Item(
                "39, 40, 47", "20, 21", "12e, 23a", "Performance, with its uncertainty", _see("Performance")
            ),
            Item("", "22", "12e", "Calibration and clinical use", _see("Calls and probabilities")),
            Item(
                "",
                "",
                "12d, 23b",
                "Results by subgroup or site",
                _see("Results by subgroup and site", grouped),
            ),
            Item(
                "41",
                "25",
                "",
                "Comparison with simpler models",
                _see(comparison, rivals & {"lasso", "forest"}),
            ),
            Item(
                "42, 48",
                "24",
                "",
                "Comparison without radiomics",
                _see(comparison, rivals & {"clinical", SIZE}),
            ),
            Item(
                "43, 46",
                "",
                "",
                "What the model relies on",
                _see("Details of the search", self.found(Search), ""),
            ),
        ]


def _see(section: str, present: object = True, otherwise: str = _NOT_DONE) -> str:
    return f"See '{section}'." if present else otherwise
