"""The study record: enough to rebuild every table and figure without a refit. It stays with the user."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from mcmo.base import DocumentFormat, StrPath
from mcmo.study.cohort import CohortSummary
from mcmo.study.evaluation import Evaluation
from mcmo.study.old_options import Options
from mcmo.study.provenance import InputFile


@dataclass(frozen=True, repr=False, eq=False)
class Study(Mapping[str, Evaluation]):
    """A mapping of gene to `Evaluation`, with how it came about."""

    options: Options
    inputs: tuple[InputFile, ...]
    libraries: dict[str, str]
    cohort: CohortSummary
    evaluations: dict[str, Evaluation]
    notes: tuple[str, ...]
    training_sha256: str
    """Ties the record to the model that was fitted to the same cases."""
    tested_model: str | None = None
    """For an external validation, the saved model's description."""

    def __getitem__(self, gene: str) -> Evaluation:
        return self.evaluations[gene]

    def __iter__(self) -> Iterator[str]:
        return iter(self.evaluations)

    def __len__(self) -> int:
        return len(self.evaluations)

    def __repr__(self) -> str:
        return repr(self.evaluations)

    def save(self, path: StrPath) -> None:
        folder = Path(path).resolve().parent
        STUDY_FILE.write(path, replace(self, inputs=tuple(file.relative_to(folder) for file in self.inputs)))


STUDY_FILE = DocumentFormat("study", 1, Study)


def load_study(path: StrPath) -> Study:
    study, folder = STUDY_FILE.read(path), Path(path).resolve().parent
    return replace(study, inputs=tuple(file.resolved_from(folder) for file in study.inputs))
