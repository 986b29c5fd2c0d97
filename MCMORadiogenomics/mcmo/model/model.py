"""A trained model, and its file."""

import html
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from mcmo.base import DocumentFormat, InputError, Progress, Stored, StrPath, checksum, encode, option
from mcmo.features import FeatureSettings, features_by_phase
from mcmo.model.gene import GeneModel
from mcmo.model.migrations import to_version_2
from mcmo.model.paths import model_path
from mcmo.model.predicted import to_frame
from mcmo.model.prediction import Prediction
from mcmo.model.scoring import predict_rows
from mcmo.model.variables import Variable, parse_columns

if TYPE_CHECKING:
    import pandas as pd

    from mcmo.imaging import LesionChoice, Region, Source
    from mcmo.model.case import CaseResult

DEMONSTRATION = (
    "Demonstration only: this model was trained on synthetic data and says nothing about patients."
)
PRIVATE = "Its file is private, as it holds the training patients' features and labels."


@dataclass(frozen=True, repr=False, eq=False)
class Model(Stored):
    """Made by `mcmo.train` or `mcmo.load_model`. Unless it is `private`, it holds no patient's data."""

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
    scanners: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """For each column that names a scanner or a site, those of the training cases."""
    remarks: tuple[str, ...] = ()
    """What its author wants said with every prediction."""

    def __repr__(self) -> str:
        return f"<Model: {self.describe()}>"

    def _repr_html_(self) -> str:
        table = self.to_frame().to_html(index=False, float_format="{:.2f}".format)
        return f"<p>{html.escape(self.describe())}</p>{table}"

    @property
    def private(self) -> bool:
        """Whether its file holds the training patients' features and labels, and so must not be shared."""
        return any(gene.private for gene in self.genes.values())

    @cached_property
    def phases(self) -> tuple[str, ...]:
        """The contrast phases of which it needs a scan. Empty if training named none."""
        return tuple(features_by_phase(self.feature_names)) or ((self.phase,) if self.phase else ())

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
        return (DEMONSTRATION, *self.remarks) if self.synthetic else self.remarks

    def describe(self) -> str:
        cases = len(self.training_hashes)
        phase = f" in the {self.phase} phase" if self.phase else ""
        if len(self.phases) > 1:
            phase = f" in the {', '.join(self.phases[:-1])} and {self.phases[-1]} phases"
        sentences = [f"{self.name} predicts {', '.join(self.genes)}. Trained on {cases} cases{phase}."]
        if self.population:
            sentences.append(f"Meant for: {self.population.rstrip('.')}.")
        if self.private:
            sentences.append(PRIVATE)
        return " ".join([*sentences, *self.notes])

    def to_frame(self) -> "pd.DataFrame":
        """A row per outcome, with its cross-validated figures."""
        import pandas as pd

        rows = []
        for outcome, gene in self.genes.items():
            validation = gene.validation
            row: dict[str, Any] = {"gene": outcome, "positive_class": gene.classes.positive}
            row |= {"cases": validation.cases, "positives": validation.mutants}
            for name in ("auc", "sensitivity", "specificity"):
                interval = validation.metrics[name]
                row |= {name: interval.mean, f"{name}_low": interval.low, f"{name}_high": interval.high}
            rows.append(row | {"beats_chance": gene.beats_chance})
        return pd.DataFrame(rows)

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
        image: "Source | Mapping[str, Source]",
        mask: "Source | Mapping[str, Source]",
        segment: str | int | None = None,
        *,
        lesion: "LesionChoice" = None,
        kidney: str | int | None = None,
        clinical: Mapping[str, object] | None = None,
        phase: str | None = None,
        progress: Progress | None = None,
    ) -> dict[str, Prediction]:
        """Predict each outcome for one tumour.

        Args:
            image: The CT or, for a model of several `phases`, a dict of them by phase.
            mask: The outline on the first CT, or a dict by phase. It is carried to any phase that has none.
            segment, lesion, kidney: As for `mcmo.extract_features`.
            clinical: A value for each of the variables in `Model.clinical`, and the scanner if it is known.
            phase: The phase of a single CT, to check against the model's.
        """
        from mcmo.model.scans import load_regions

        regions = load_regions(self, image, mask, segment, lesion=lesion, kidney=kidney)
        return self.predict_region(regions, clinical=clinical, phase=phase, progress=progress).predictions

    def predict_region(
        self,
        region: "Region | Mapping[str, Region]",
        *,
        clinical: Mapping[str, object] | None = None,
        phase: str | None = None,
        progress: Progress | None = None,
    ) -> "CaseResult":
        """Like `predict_case`, for a loaded region or one for each phase, and with its features and notes."""
        from mcmo.model.case import predict_regions

        return predict_regions(self, region, clinical or {}, phase, progress)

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
    """Read a model file, or "builtin:kidney". Nothing in it is run."""
    path = model_path(path)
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
    for outcome, gene in model.genes.items():
        medians = gene.predictor.medians.reshape(1, len(model.feature_names))
        with np.errstate(all="ignore"):
            (prediction,) = predict_rows(model, outcome, medians, columns)
        if not 0 <= prediction.probability <= 1:
            raise ValueError("it gives no probability")
    _ = model.settings, model.options["recipe"]["preset"]
