"""A section of the study report. Each module in sections/ defines one, and is found by being there."""

import inspect
import pkgutil
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from importlib import import_module
from itertools import chain
from typing import Any, ClassVar, TypeVar

from mcmo.report import sections
from mcmo.report.parts import Part, Picture
from mcmo.study import Evaluation, Study

T = TypeVar("T")
_LONGEST_CODE = 5


@dataclass(frozen=True)
class Result:
    """One outcome's cross-validation or test, with the names that its parts go by."""

    outcome: str
    evaluation: Evaluation
    stem: str
    title: str

    @property
    def is_test(self) -> bool:
        return not self.evaluation.validation.folds.refitted

    @property
    def test(self) -> "Result | None":
        test_set = self.evaluation.test_set
        if test_set is None:
            return None
        return Result(self.outcome, test_set, f"{self.stem}-test", f"{self.outcome}, test set")

    def key(self, part: str) -> str:
        return f"{self.stem}-{part}"

    def panel(self, part: str, title: str, caption: str, draw: Callable[[Any], None]) -> Picture:
        """A picture of one pair of axes, which ``draw`` is given."""

        def draw_axes(figure: Any) -> None:
            axes = figure.add_axes((0.18, 0.14, 0.78, 0.78))
            axes.set_title(shortened(self.title, 36))
            draw(axes)

        return Picture(self.key(part), title, caption, draw_axes)


class Section:
    title: ClassVar[str]
    place: ClassVar[int]
    """Sections come in this order, and so do their sentences in the verdict and the methods."""

    def __init__(self, study: Study) -> None:
        self.study, self.options, self.cohort = study, study.options, study.cohort
        self.results = []
        for place, (outcome, evaluation) in enumerate(study.items(), 1):
            # An outcome's name is the user's text, which may not be a file's name.
            stem = outcome if re.fullmatch(r"\w{1,60}", outcome) else f"label-{place}"
            self.results.append(Result(outcome, evaluation, stem, outcome))

    @property
    def with_tests(self) -> list[Result]:
        """The results, and then their test sets."""
        return [*self.results, *filter(None, (result.test for result in self.results))]

    def found(self, analysis: type[T]) -> list[tuple[Result, T]]:
        """Each result that has this analysis, test sets included."""
        pairs = [(result, result.evaluation.finding(analysis)) for result in self.with_tests]
        return [(result, finding) for result, finding in pairs if finding is not None]

    def parts(self) -> Iterable[Part]:
        return ()

    def verdict(self, result: Result) -> Iterable[str]:
        return ()

    def methods(self) -> str:
        return ""


def sections_of(study: Study) -> list[Section]:
    modules = [
        import_module(f"{sections.__name__}.{found.name}")
        for found in pkgutil.iter_modules(sections.__path__)
    ]
    kinds = [kind for kind in Section.__subclasses__() if inspect.getmodule(kind) in modules]
    return [kind(study) for kind in sorted(kinds, key=lambda kind: kind.place)]


def verdict_passages(study: Study) -> dict[str, list[list[str]]]:
    """What the study found for each outcome: the sentences of each section that has any."""
    passages: dict[str, list[list[str]]] = {outcome: [] for outcome in study}
    for section in sections_of(study):
        for result in section.results:
            sentences = list(section.verdict(result))
            if sentences:
                passages[result.outcome].append(sentences)
    return passages


def verdicts(study: Study) -> dict[str, list[str]]:
    """The same as plain sentences, with the headline first."""
    return {outcome: list(chain(*passages)) for outcome, passages in verdict_passages(study).items()}


def parts_of(study: Study) -> Iterator[Part]:
    for section in sections_of(study):
        yield from section.parts()


def shortened(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[: most // 2 - 1]}…{text[-(most // 2) :]}"


def may_be_shown(value: str, patients: int) -> bool:
    """One patient's value could be a name or a remark, unless it is as short as a stage."""
    return patients > 1 or len(value) <= _LONGEST_CODE
