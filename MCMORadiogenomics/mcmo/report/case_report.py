"""The report on one or more predicted cases."""

from collections.abc import Sequence

from mcmo.base import StrPath
from mcmo.learning import CLASSIFIER_NAMES
from mcmo.model import CaseResult, Model
from mcmo.report import wording
from mcmo.report.case_pages import CasePage, case_page
from mcmo.report.pages import write_page


def write_case_report(result: CaseResult, case_id: str, path: StrPath) -> None:
    write_case_pages(result.model, [case_page(result, result.named(case_id))], path)


def write_case_pages(model: Model, pages: Sequence[CasePage], path: StrPath) -> None:
    write_page(
        path,
        "case.html",
        model=model,
        synthetic=model.synthetic,
        pages=pages,
        wording=wording,
        classifier_names=CLASSIFIER_NAMES,
    )
