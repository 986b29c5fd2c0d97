"""All that a study found for one outcome."""

from dataclasses import dataclass, field, replace
from typing import Any, Self, TypeVar

import numpy as np
import pandas as pd

from mcmo.base import Stored
from mcmo.dataset import Classes
from mcmo.study.analyses import Finding, analyse
from mcmo.study.analyses.characteristics import Characteristics
from mcmo.study.analyses.confounders import Confounders
from mcmo.study.analyses.permutation import Permutation
from mcmo.study.analyses.rivals import SIZE, Rival, Rivals
from mcmo.study.analyses.subgroups import Subgroup, Subgroups
from mcmo.study.held_out import HeldOut
from mcmo.validation import CHANCE, ColumnCheck, Interval, PermutationTest, Validation, intervals_json

T = TypeVar("T")


@dataclass(frozen=True)
class Summary(Stored):
    """A result's headline figures. That of a saved model's development stands beside its test."""

    cases: int
    patients: int
    positives: int
    """Patients, of whom one with any positive tumour is positive."""
    metrics: dict[str, Interval]
    beats_chance: bool
    confounders: tuple[str, ...] = ()
    adds_to_size: bool | None = None
    characteristics: Characteristics | None = None

    def to_json(self) -> dict[str, Any]:
        facts = {"cases": self.cases, "patients": self.patients, "beats_chance": self.beats_chance}
        result = intervals_json(self.metrics) | facts | {"confounders": list(self.confounders)}
        return result if self.adds_to_size is None else result | {"adds_to_size": self.adds_to_size}


@dataclass(frozen=True, repr=False, eq=False)
class Evaluation(Stored):
    case_ids: tuple[str, ...]
    patient_ids: tuple[str, ...]
    validation: Validation
    """By cross-validation or, for a finished model, on cases that it never saw."""
    findings: tuple[Finding, ...] = ()
    classes: Classes = field(default_factory=Classes)
    test_set: "Evaluation | None" = None
    """The same for the cases that a split column held out."""
    development: Summary | None = None
    """In an external validation, how the saved model did in its own cross-validation."""

    @classmethod
    def of(cls, held_out: HeldOut) -> Self:
        dataset = held_out.inquiry.dataset
        return cls(
            case_ids=tuple(dataset.case_ids[row] for row in held_out.cases.rows),
            patient_ids=tuple(held_out.patient_ids.tolist()),
            validation=held_out.validation,
            findings=analyse(held_out),
            classes=dataset.classes[held_out.outcome],
        )

    def __repr__(self) -> str:
        return f"<Evaluation: AUC {self.auc}, beats_chance={self.beats_chance}>"

    def _repr_html_(self) -> str:
        return as_html(self.to_frame())

    def finding(self, analysis: type[T]) -> T | None:
        return next((found for found in self.findings if isinstance(found, analysis)), None)

    def with_findings(self, findings: tuple[Finding, ...]) -> Self:
        """Each replaces any earlier one of its kind."""
        by_kind = {found.kind: found for found in (*self.findings, *findings)}
        return replace(self, findings=tuple(by_kind.values()))

    @property
    def metrics(self) -> dict[str, Interval]:
        return self.validation.metrics

    @property
    def auc(self) -> Interval:
        return self.metrics["auc"]

    @property
    def beats_chance(self) -> bool:
        return self.validation.beats_chance and not self.confounders

    @property
    def confounders(self) -> tuple[str, ...]:
        """The columns that predict the label, and within which the model is not shown to."""
        names = []
        for name, check in self.sites.items():
            # Among many columns some pass for predictors by chance, which matters only if there is a claim.
            if check.explains_model and (self.validation.beats_chance or check.alone.low > CHANCE):
                names.append(name)
        return tuple(names)

    @property
    def adds_to_size(self) -> bool | None:
        """Whether the image model is shown to do better than the tumour's size. None with no size."""
        size = self.rivals.get(SIZE)
        if size is None:
            return None
        image = self.rivals.get("image")
        image_beats_chance = image is None or image.comparison.metrics["auc"].low > CHANCE
        return self.beats_chance and image_beats_chance and size.comparison.outcome == "better"

    @property
    def test(self) -> Validation | None:
        return self.test_set.validation if self.test_set else None

    @property
    def rivals(self) -> dict[str, Rival]:
        found = self.finding(Rivals)
        return found.models if found else {}

    @property
    def permutation(self) -> PermutationTest | None:
        found = self.finding(Permutation)
        return found.test if found else None

    @property
    def sites(self) -> dict[str, ColumnCheck]:
        """Each column that was checked as a confounder."""
        found = self.finding(Confounders)
        return found.checks if found else {}

    @property
    def subgroups(self) -> dict[str, dict[str, Subgroup]]:
        found = self.finding(Subgroups)
        return found.by_column if found else {}

    @property
    def summary(self) -> Summary:
        return Summary(
            cases=self.validation.cases,
            patients=len(set(self.patient_ids)),
            positives=len(set(np.array(self.patient_ids)[self.validation.folds.labels])),
            metrics=self.metrics,
            beats_chance=self.beats_chance,
            confounders=self.confounders,
            adds_to_size=self.adds_to_size,
            characteristics=self.finding(Characteristics),
        )

    @property
    def summaries(self) -> dict[str, Summary]:
        """Those of the development and of the test, as far as there are any."""
        if self.validation.folds.refitted:
            both = {"development": self.summary, "test": self.test_set and self.test_set.summary}
        else:
            both = {"development": self.development, "test": self.summary}
        return {name: summary for name, summary in both.items() if summary}

    def to_frame(self) -> pd.DataFrame:
        """A row for the development and one for any test, with each measure and its interval."""
        rows = {}
        for name, summary in self.summaries.items():
            row: dict[str, Any] = {"patients": summary.patients, "positives": summary.positives}
            row |= {"beats_chance": summary.beats_chance, "adds_to_size": summary.adds_to_size}
            for metric, value in summary.metrics.items():
                row |= {metric: value.mean, f"{metric}_low": value.low, f"{metric}_high": value.high}
            rows[name] = row
        return pd.DataFrame.from_dict(rows, orient="index").rename_axis("set")

    def to_json(self) -> dict[str, Any]:
        result = self.validation.to_json() | self.summary.to_json()
        for found in self.findings:
            result |= found.to_json()
        if self.test_set:
            result["test"] = self.test_set.to_json()
        if self.development:
            result |= {"test": dict(result), "development": self.development.to_json()}
        return result


def as_html(results: pd.DataFrame) -> str:
    """The main columns of `Evaluation.to_frame`, for a notebook."""
    main = results.loc[:, :"auc_high"].join(results[["sensitivity", "specificity", "brier"]])
    return str(main.to_html(float_format="{:.2f}".format))
