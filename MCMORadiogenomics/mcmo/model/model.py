"""A trained model, and its file."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from mcmo.base import DocumentFormat, InputError, Progress, Stored, StrPath, checksum, encode, option
from mcmo.features import FeatureSettings
from mcmo.model.gene import GeneModel
from mcmo.model.migrations import to_version_2
from mcmo.model.predicted import to_frame
from mcmo.model.prediction import Prediction, predict_rows
from mcmo.model.variables import Variable, parse_columns

if TYPE_CHECKING:
    import pandas as pd
    import SimpleITK as sitk

    from mcmo.imaging import Region
    from mcmo.model.case import CaseResult

DEMONSTRATION = (
    "Demonstration only: this model was trained on synthetic data and says nothing about patients."
)


@dataclass(frozen=True, repr=False, eq=False)
class Model(Stored):
    """Made by `mcmo.train` or `mcmo.load_model`. It holds no case id, so that it can be shared."""

    name: str
    population: str
    """The patients that it is meant for."""
    phase: str | None
    synthetic: bool
    feature_names: tuple[str, ...]
    extraction: dict[str, Any] | None
    """The stored form of `settings`."""
    clinical: tuple[Variable, ...]
    genes: dict[str, GeneModel]
    options: dict[str, Any]
    """The training options and the seed, for the reader."""
    libraries: dict[str, str]
    training_hashes: tuple[str, ...]
    """Short hashes of the training cases' features, by which a test on those very cases is refused."""

    def __repr__(self) -> str:
        return f"<Model: {self.describe()}>"

    @cached_property
    def settings(self) -> FeatureSettings | None:
        return None if self.extraction is None else FeatureSettings.from_dict(self.extraction)

    @cached_property
    def checksum(self) -> str:
        """The SHA-256 that its file carries."""
        return checksum(encode(self))

    @property
    def notes(self) -> tuple[str, ...]:
        """What every prediction of this model must say."""
        return (DEMONSTRATION,) if self.synthetic else ()

    def describe(self) -> str:
        cases = max(gene.validation.cases for gene in self.genes.values())
        phase = f" in the {self.phase} phase" if self.phase else ""
        sentences = [f"{self.name} predicts {', '.join(self.genes)}. Trained on {cases} cases{phase}."]
        if self.population:
            sentences.append(f"Meant for: {self.population.rstrip('.')}.")
        return " ".join([*sentences, *self.notes])

    def save(self, path: StrPath) -> None:
        MODEL_FILE.write(path, self)

    def with_thresholds(self, sensitivity: float, specificity: float) -> "Model":
        """The same model at another operating point, with its validation figures to match."""
        genes = {name: gene.with_thresholds(sensitivity, specificity) for name, gene in self.genes.items()}
        unfixed = {"fix_sensitivity": None, "fix_specificity": None}
        recipe = self.options["recipe"] | unfixed | {"thresholds": [float(sensitivity), float(specificity)]}
        return replace(self, genes=genes, options=self.options | {"recipe": recipe})

    def scan_settings(self) -> FeatureSettings:
        """The settings with which to measure a scan for this model."""
        if self.settings is None:
            raise InputError(
                f"{self.name} was trained on a table that does not say how its features were made, so it "
                f"predicts from tables only. To predict from scans, train it again with {option('settings')}."
            )
        return self.settings

    def predict_case(
        self,
        image: "StrPath | sitk.Image",
        mask: "StrPath | sitk.Image",
        segment: str | int | None = None,
        *,
        clinical: Mapping[str, object] | None = None,
        phase: str | None = None,
        progress: Progress | None = None,
    ) -> dict[str, Prediction]:
        """Predict each gene for one scan. ``clinical`` gives the variables in `Model.clinical`."""
        from mcmo.model.case import predict_scan

        result = predict_scan(self, image, mask, segment, clinical=clinical, phase=phase, progress=progress)
        return result.predictions

    def predict_region(
        self,
        region: "Region",
        *,
        clinical: Mapping[str, object] | None = None,
        phase: str | None = None,
        progress: Progress | None = None,
    ) -> "CaseResult":
        """Like `predict_case`, for a loaded region, and with its features and notes."""
        from mcmo.model.case import predict_region

        return predict_region(self, region, clinical or {}, phase, progress)

    def predict_table(
        self, table: "StrPath | pd.DataFrame", *, progress: Progress | None = None
    ) -> "pd.DataFrame":
        """A row per case and gene. ``attrs["notes"]`` says what was noticed or left out."""
        from mcmo.model.table import predict_table

        cases, notes = predict_table(self, table, progress)
        frame = to_frame(cases)
        frame.attrs["notes"] = notes
        return frame


MODEL_FILE = DocumentFormat("model", 2, Model, migrations=(to_version_2,))


def load_model(path: StrPath) -> Model:
    """Read a model file. Nothing in it is run."""
    model, saved_checksum = MODEL_FILE.read_with_checksum(path)
    vars(model)["checksum"] = saved_checksum  # reports name a model by it, so a migration must not change it
    try:
        _try_out(model)
    except (ArithmeticError, LookupError, TypeError, ValueError) as error:
        raise MODEL_FILE.damaged(path, error) from error
    return model


def _try_out(model: Model) -> None:
    """Parts that do not fit together show here, and not at the first patient."""
    model.describe()
    columns = parse_columns(model.clinical, {variable.name: [""] for variable in model.clinical})
    for gene in model.genes.values():
        medians = gene.predictor.medians.reshape(1, len(model.feature_names))
        with np.errstate(all="ignore"):
            (prediction,) = predict_rows(gene, medians, columns, ())
        if not 0 <= prediction.probability <= 1:
            raise ValueError("it gives no probability")
    _ = model.settings
