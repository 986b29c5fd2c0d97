"""Named cases with their predictions, as JSON records and as a table."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from mcmo.cohort import title_of
from mcmo.model.prediction import Prediction

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class PredictedCase:
    case_id: str
    predictions: dict[str, Prediction]
    scan: dict[str, str] = field(default_factory=dict)
    """The phase and reader, where known, since they tell apart the rows of one case."""
    contour_sha256: str | None = None

    @property
    def title(self) -> str:
        return title_of(self.case_id, self.scan.values())

    def to_json(self, model_sha256: str) -> list[dict[str, Any]]:
        """A record per gene, naming the model and the contour by hash."""
        hashes = {"model_sha256": model_sha256, "contour_sha256": self.contour_sha256}
        return [
            {"case_id": self.case_id, "gene": gene} | prediction.to_json() | self.scan | hashes
            for gene, prediction in self.predictions.items()
        ]


def to_frame(cases: Iterable[PredictedCase]) -> "pd.DataFrame":
    """A row per case and gene."""
    import pandas as pd

    return pd.DataFrame(
        {
            "case_id": case.case_id,
            "gene": gene,
            "score": prediction.score,
            "probability": prediction.probability,
            "call": prediction.call,
            "reasons": " ".join(prediction.reasons),
            "base_rate": prediction.base_rate,
            **case.scan,
            "notes": " ".join(prediction.notes),
        }
        for case in cases
        for gene, prediction in case.predictions.items()
    )
