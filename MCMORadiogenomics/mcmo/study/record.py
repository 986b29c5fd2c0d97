"""The study record: enough to rebuild every table and figure without a refit. It stays with the user."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from mcmo.base import DocumentFormat, Stored, StrPath, atomic_path
from mcmo.learning import Recipe
from mcmo.model import Model, record_path
from mcmo.study.evaluation import Evaluation
from mcmo.study.migrations import from_version_1
from mcmo.study.options import StudyOptions
from mcmo.study.provenance import InputFile
from mcmo.study.summary import CohortSummary


@dataclass(frozen=True, repr=False, eq=False)
class Study(Stored, Mapping[str, Evaluation]):
    """A mapping of gene to `Evaluation`, with how it came about."""

    options: StudyOptions
    """As they were given."""
    recipe: Recipe
    """The preset as it then was, with the options' changes."""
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


STUDY_FILE = DocumentFormat("study", 2, Study, migrations=(from_version_1,))


def load_study(path: StrPath) -> Study:
    study, folder = STUDY_FILE.read(path), Path(path).resolve().parent
    return replace(study, inputs=tuple(file.resolved_from(folder) for file in study.inputs))


def save_with_record(model: Model, study: Study, path: StrPath) -> None:
    """Save a model and, beside it, its record. Neither replaces an earlier file until both are written."""
    with atomic_path(record_path(path)) as record_draft, atomic_path(path) as model_draft:
        model.save(model_draft)
        study.save(record_draft)
