"""The study report as a page."""

from itertools import groupby
from typing import Any

from mcmo.base import Progress, StrPath, check_output, track
from mcmo.report.pages import page_kind, write_page
from mcmo.report.parts import Part, Picture, Table
from mcmo.report.section import sections_of, verdicts
from mcmo.study import Study

STUDY_REPORT = page_kind("a study report", "(Study report|External validation)")


def write_report(study: Study, path: StrPath, progress: Progress | None = None) -> None:
    """Write what `mcmo.evaluate` returned as one self-contained HTML page."""
    check_output(path, kind=STUDY_REPORT)
    sections = sections_of(study)
    chapters = []
    for section in track(sections, "Drawing figures", len(sections), progress):
        parts = [part for part in section.parts() if not isinstance(part, Table) or part.body]
        if parts:
            chapters.append({"title": section.title, "blocks": _blocks(parts)})
    write_page(
        path,
        "study.html",
        study=study,
        synthetic=study.cohort.synthetic,
        verdicts=verdicts(study),
        chapters=chapters,
    )


def _blocks(parts: list[Part]) -> list[tuple[str, list[Any]]]:
    """Runs of parts of one kind, so that pictures can stand side by side."""
    from mcmo.report.drawing import as_file, draw  # matplotlib is slow to import

    blocks = []
    for kind, run in groupby(parts, type):
        items = [(part, as_file(draw(part), "svg")) if isinstance(part, Picture) else part for part in run]
        blocks.append((kind.__name__, items))
    return blocks
