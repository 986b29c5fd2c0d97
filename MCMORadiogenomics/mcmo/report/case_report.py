"""The report on one or more predicted cases."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from mcmo.base import StrPath, check_output
from mcmo.features import describe_feature
from mcmo.learning import classifier_title
from mcmo.model import CaseResult, GeneModel, Model, Prediction
from mcmo.report import wording
from mcmo.report.case_pages import CasePage
from mcmo.report.pages import page_kind, write_page

CASE_REPORT = page_kind("a case report", "Case report")
_LEAST_POINTS = 0.05
_FULL_BAR_POINTS = 5.0
"""The longest bar stands for at least this, so that slight effects look slight."""


@dataclass(frozen=True)
class Influence:
    """A feature or a clinical variable, and how far it moved the probability."""

    title: str
    value: str
    typical: str
    points: float


def write_case_report(result: CaseResult, case_id: str, path: StrPath) -> None:
    write_case_pages(result.model, [CasePage.of(result, result.named(case_id))], path)


def write_case_pages(model: Model, pages: Sequence[CasePage], path: StrPath) -> None:
    check_output(path, kind=CASE_REPORT)
    write_page(
        path,
        "case.html",
        model=model,
        synthetic=model.synthetic,
        pages=pages,
        wording=wording,
        classifier_title=classifier_title,
        influences=influences,
        full_bar_points=_FULL_BAR_POINTS,
        describe_feature=describe_feature,
    )


def influences(gene: GeneModel, prediction: Prediction, clinical: Mapping[str, str]) -> list[Influence]:
    """The strongest first, in percentage points of probability."""

    def points(effect: float) -> float:
        without = gene.probabilities(np.array(prediction.score - effect))
        return 100 * (prediction.probability - float(without))

    found = []
    for driver in prediction.drivers:
        feature = describe_feature(driver.feature)
        title, show = (feature.title, feature.show) if feature else (driver.feature, "{:.3g}".format)
        found.append(
            Influence(title, show(driver.value), show(driver.training_median), points(driver.effect))
        )
    for encoding in gene.predictor.encodings:
        if encoding.name in clinical:
            typical = "" if encoding.categories else f"{encoding.centres.item():.3g}"
            effect = prediction.clinical_effects[encoding.name]
            found.append(Influence(encoding.name, clinical[encoding.name], typical, points(effect)))
    found.sort(key=lambda influence: -abs(influence.points))
    return [influence for influence in found if abs(influence.points) >= _LEAST_POINTS]
