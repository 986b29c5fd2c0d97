"""Named cases with their predictions, as JSON records and as a table."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from mcmo.base import FileKind
from mcmo.cohort import title_of
from mcmo.model.prediction import Prediction

if TYPE_CHECKING:
    import pandas as pd

PREDICTIONS = FileKind("a table of predictions", rb"case_id,gene,score,probability,call,")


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
        records = map(Prediction.to_json, self.predictions.values())
        return [{"case_id": self.case_id} | record | self.scan | hashes for record in records]


def to_frame(cases: Iterable[PredictedCase]) -> "pd.DataFrame":
    """A row per case and gene."""
    import pandas as pd

    rows = []
    for case in cases:
        for prediction in case.predictions.values():
            rows.append({"case_id": case.case_id} | prediction.to_row() | case.scan)
    return pd.DataFrame(rows)
