"""Prediction from the scans of a cohort list."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from mcmo.cohort import PHASE, READER, Case, patients_of, primary_rows, region_of
from mcmo.dataset import pair_phases
from mcmo.model.case import CaseResult
from mcmo.model.model import Model
from mcmo.model.predicted import PredictedCase
from mcmo.tables import read_category


@dataclass(frozen=True)
class ListedTumour(Case):
    """The row of a list that names a tumour, with its rows of the model's other phases."""

    further: tuple[Case, ...] = ()


def listed_tumours(model: Model, cases: Sequence[Case]) -> list[ListedTumour]:
    """Rows are paired as in training. A patient who lacks one of the phases has that as their problem."""
    if len(model.phases) < 2:
        return [ListedTumour(**vars(case)) for case in cases]
    ids, phases = [case.case_id for case in cases], [case.phase for case in cases]
    patients = patients_of(ids, [case.patient_id for case in cases])
    primaries = primary_rows(ids, patients, phases, [case.reader for case in cases])
    rows = [row for row, primary in enumerate(primaries) if primary == row]
    pairs = pair_phases(
        [ids[row] for row in rows],
        [patients[row] for row in rows],
        [phases[row] for row in rows],
        model.phases,
    )

    tumours = {}
    paired: set[int] = set()
    for pair in pairs:
        scans = [cases[rows[place]] for place in pair]
        problem = " ".join(scan.problem for scan in scans if scan.problem)
        tumours[rows[pair[0]]] = ListedTumour(
            **vars(replace(scans[0], problem=problem)), further=tuple(scans[1:])
        )
        paired.update(rows[place] for place in pair)
    predicted = {patients[row] for row in paired}
    lacking = f"The model needs one scan in each of the phases {', '.join(model.phases)}."
    for row in rows:
        is_spare = patients[row] in predicted and read_category(phases[row], model.phases) not in model.phases
        if row not in paired and not is_spare:
            tumours[row] = ListedTumour(**vars(replace(cases[row], problem=lacking)))
    return [tumours[row] for row in sorted(tumours)]


def predict_listed(
    model: Model, tumour: ListedTumour, context_mm: float = 0.0
) -> tuple[CaseResult, PredictedCase]:
    regions = {}
    clinical: dict[str, str] = {}
    for scan in (tumour, *tumour.further):
        regions[scan.phase] = region_of(scan, model.scan_settings(), context_mm, with_kidney=context_mm > 0)
        for name, text in scan.columns.items():
            clinical[name] = clinical.get(name) or text
    result = model.predict_region(regions, clinical=clinical)
    details = {PHASE: ",".join(regions), READER: tumour.reader}
    return result, result.named(tumour.case_id, {name: text for name, text in details.items() if text})
