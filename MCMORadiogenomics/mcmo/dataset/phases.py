"""Which rows show one tumour in each of several contrast phases."""

from collections.abc import Sequence

import pandas as pd

from mcmo.features import features_by_phase
from mcmo.tables import find_columns, read_category


def pair_phases(
    case_ids: Sequence[str], patients: Sequence[str], phases: Sequence[str], wanted: Sequence[str]
) -> list[tuple[int, ...]]:
    """For each tumour that has every `wanted` phase, the positions of its rows in that order.

    Give one reading of each scan. A patient's rows show one tumour, unless a phase has several; then only
    rows with the same case id do.
    """
    rows = pd.DataFrame({"case": case_ids, "patient": patients}, dtype=object)
    spellings = {phase: read_category(phase, wanted) for phase in set(phases)}
    rows["phase"] = [spellings[phase] for phase in phases]
    rows = rows[rows["phase"].isin(wanted)].reset_index(names="position")
    with_several = rows.loc[rows.duplicated(["patient", "phase"]), "patient"]
    rows["tumour"] = rows["case"].where(rows["patient"].isin(with_several), "")
    rows = rows.drop_duplicates(["patient", "tumour", "phase"], keep=False)
    tumours = rows.pivot(index=["patient", "tumour"], columns="phase", values="position")
    return sorted(map(tuple, tumours.reindex(columns=wanted).dropna().astype(int).to_numpy().tolist()))


def plain_features(features: Sequence[str], header: Sequence[str]) -> tuple[list[str], list[str]]:
    """The columns and phases that give a model's features, such as ``intensity_mean@arterial``.

    There are no phases if the names have none, or if the table has these very columns.
    """
    by_phase = features_by_phase(features)
    if not by_phase or len(find_columns(features, header)) == len(features):
        return list(features), []
    return list(dict.fromkeys(name for names in by_phase.values() for name in names)), list(by_phase)
