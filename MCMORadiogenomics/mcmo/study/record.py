"""The study record: enough to rebuild every table and figure without a refit. It stays with the user."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from mcmo.base import DocumentFormat, InputError, Stored, StrPath, atomic_path, listed
from mcmo.learning import Recipe
from mcmo.model import MODEL_FILE, Model, record_path
from mcmo.study.evaluation import Evaluation, as_html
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
    cautions: tuple[str, ...] = ()
    """Those notes that hold no id and no user's text, and that a report must repeat."""
    model_sha256: str = ""

    def __post_init__(self) -> None:
        object.__setattr__(self, "cautions", tuple(dict.fromkeys(self.cautions)))
        object.__setattr__(self, "notes", tuple(dict.fromkeys((*self.notes, *self.cautions))))

    def __getitem__(self, gene: str) -> Evaluation:
        return self.evaluations[gene]

    def __iter__(self) -> Iterator[str]:
        return iter(self.evaluations)

    def __len__(self) -> int:
        return len(self.evaluations)

    def __repr__(self) -> str:
        results = [f"{name} AUC {evaluation.auc}" for name, evaluation in self.items()]
        return f"<Study: {listed(results, 4)}>"

    def _repr_html_(self) -> str:
        return as_html(self.to_frame())

    def to_frame(self) -> pd.DataFrame:
        """A row for each outcome's development and test, with each measure and its interval."""
        return pd.concat(
            {name: evaluation.to_frame() for name, evaluation in self.items()}, names=["outcome"]
        )

    def save(self, path: StrPath) -> None:
        folder = Path(path).resolve().parent
        STUDY_FILE.write(path, replace(self, inputs=tuple(file.relative_to(folder) for file in self.inputs)))


STUDY_FILE = DocumentFormat("study", 2, Study, migrations=(from_version_1,))


def load_study(path: StrPath) -> Study:
    study, folder = STUDY_FILE.read(path), Path(path).resolve().parent
    study = replace(study, inputs=tuple(file.resolved_from(folder) for file in study.inputs))
    if _lies_beside_another_model(study, Path(path)):
        caution = (
            "The model beside this record is not the one that it describes, but was saved before or after it."
        )
        study = replace(study, cautions=(*study.cautions, caution))
    return study


def _lies_beside_another_model(study: Study, path: Path) -> bool:
    model = path.with_name(path.name.removesuffix(".study.json") + ".json")
    if not study.model_sha256 or record_path(model) != path:
        return False
    try:
        return MODEL_FILE.read_with_checksum(model)[1] != study.model_sha256
    except InputError:
        return False


def save_with_record(model: Model, study: Study, path: StrPath) -> None:
    """Save a model and, beside it, its record. Neither replaces an earlier file until both are written."""
    with atomic_path(record_path(path)) as record_draft, atomic_path(path) as model_draft:
        model.save(model_draft)
        study.save(record_draft)
