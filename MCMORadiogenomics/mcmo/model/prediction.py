"""What a model says about one outcome of one case."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import TYPE_CHECKING, Any, Literal

from mcmo.dataset import Classes

if TYPE_CHECKING:
    import pandas as pd

Call = Literal["positive", "negative", "indeterminate"]


@dataclass(frozen=True)
class Driver:
    """A feature that moved the score."""

    feature: str
    value: float
    training_median: float
    effect: float
    """The score, less what it would be with this feature at the training median."""


@dataclass(frozen=True, repr=False)
class Prediction:
    outcome: str
    classes: Classes
    score: float
    """The classifiers' fused score, under equal class priors. Above 0.5 screens positive."""
    probability: float
    """The chance of the positive class, calibrated on held-out cases. Read it beside ``base_rate``."""
    call: Call
    reasons: tuple[str, ...]
    """Why the call is indeterminate; otherwise empty."""
    votes: dict[str, float]
    base_rate: float
    notes: tuple[str, ...] = ()
    contour_scores: dict[str, float] = field(default_factory=dict)
    """The score of each nudged outline. This and the next two are empty for a row of a table."""
    drivers: tuple[Driver, ...] = ()
    clinical_effects: dict[str, float] = field(default_factory=dict)
    """The score, less what it would be with each clinical variable unknown."""

    def __repr__(self) -> str:
        chance = f"probability {self.probability:.2f} (base rate {self.base_rate:.2f})"
        return f"<Prediction of {self.outcome}: {self.call}, {chance}>"

    def _repr_html_(self) -> str:
        return str(self.to_frame().to_html(index=False, float_format="{:.2f}".format))

    def doubted(self, reasons: Sequence[str]) -> "Prediction":
        return replace(self, call="indeterminate", reasons=(*self.reasons, *reasons)) if reasons else self

    def to_row(self) -> dict[str, Any]:
        return {
            "gene": self.outcome,
            "score": self.score,
            "probability": self.probability,
            "call": self.call,
            "reasons": " ".join(self.reasons),
            "base_rate": self.base_rate,
            "notes": " ".join(self.notes),
        } | ({} if self.classes.is_gene else {"positive_class": self.classes.positive})

    def to_frame(self) -> "pd.DataFrame":
        """One row, with the columns of `Model.predict_table`."""
        import pandas as pd

        return pd.DataFrame([self.to_row()])

    def to_json(self) -> dict[str, Any]:
        record = asdict(self)
        del record["outcome"], record["classes"]
        return {"gene": self.outcome, "positive_class": self.classes.positive} | record
