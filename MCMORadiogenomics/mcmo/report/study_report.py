"""The study report as a page. It holds no id and no free text: notes stay in the terminal and the record."""

from itertools import groupby
from typing import TYPE_CHECKING, Any

from mcmo.base import Progress, StrPath, check_output, track
from mcmo.report.pages import page_kind, write_page
from mcmo.report.parts import Part, Picture, Table
from mcmo.report.section import parts_of, sections_of, verdict_passages
from mcmo.report.wording import in_words
from mcmo.study import Study

if TYPE_CHECKING:
    from matplotlib.figure import Figure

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
    worded, trusted = {}, {}
    for outcome, ((headline, *rest), *passages) in verdict_passages(study).items():
        others = [in_words(" ".join(sentences)) for sentences in (rest, *passages) if sentences]
        worded[outcome] = headline, others
        trusted[outcome] = all(summary.beats_chance for summary in study[outcome].summaries.values())
    write_page(
        path,
        "study.html",
        study=study,
        synthetic=study.cohort.synthetic,
        verdicts=worded,
        trusted=trusted,
        chapters=chapters,
    )


def figures(study: Study) -> "dict[str, Figure]":
    """The report's figures as matplotlib objects, by the names that `export_study` gives their files."""
    from mcmo.report.drawing import draw  # matplotlib is slow to import

    return {part.key: draw(part) for part in parts_of(study) if isinstance(part, Picture)}


def _blocks(parts: list[Part]) -> list[tuple[str, list[Any]]]:
    """Runs of parts of one kind, so that pictures with one title stand side by side."""
    from mcmo.report.drawing import as_file, draw  # matplotlib is slow to import

    blocks = []
    for (kind, _), run in groupby(parts, lambda part: (type(part), isinstance(part, Picture) and part.title)):
        items = [(part, as_file(draw(part), "svg")) if isinstance(part, Picture) else part for part in run]
        blocks.append((kind.__name__, items))
    return blocks
