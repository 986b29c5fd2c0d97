"""The report on one or more predicted cases."""

from collections.abc import Sequence

from mcmo.base import StrPath, check_output
from mcmo.learning import classifier_title
from mcmo.model import CaseResult, Model
from mcmo.report import wording
from mcmo.report.case_pages import CasePage
from mcmo.report.pages import page_kind, write_page

CASE_REPORT = page_kind("a case report", "Case report")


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
    )
