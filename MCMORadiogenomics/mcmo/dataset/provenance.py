"""How a table's rows were extracted. Features made with different settings cannot be compared."""

import ast
import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

import pandas as pd

from mcmo.base import InputError, listed, option
from mcmo.cohort import SETTINGS
from mcmo.features import FeatureSettings
from mcmo.tables import find_columns

_PYRADIOMICS_COLUMN = "diagnostics_configuration_settings"
_PYRADIOMICS_DEFAULTS = {
    "binWidth": 25,
    "binCount": None,
    "resampledPixelSpacing": None,
    "resegmentRange": None,
    "normalize": False,
    "force2D": False,
    "distances": [1],
}
_SAME_SETTINGS = "Extract all the cases with the same settings."


def table_settings(
    source: str, cells: "pd.Series[str]", given: FeatureSettings | None
) -> FeatureSettings | None:
    """The settings that every row states. `given` must equal them, and speaks for rows that state none."""
    rows = cells.drop_duplicates()
    stated = {row: _parse(f"{source}, row {row}", text) for row, text in rows.items() if text}
    if not stated:
        return given
    (first_row, first), *others = stated.items()
    for row, other in others:
        if other != first:
            raise InputError(
                f"{source} mixes extraction settings. Row {first_row}: {first.describe()} "
                f"Row {row}: {other.describe()} {_SAME_SETTINGS}"
            )
    if given is not None and given != first:
        raise InputError(
            f"{source} was extracted with other settings than those of the model or the options. "
            f"The table: {first.describe()} Expected: {given.describe()} {_SAME_SETTINGS}"
        )
    if given is None and len(stated) < len(rows):
        raise InputError(
            f"{source}, row {rows.index[rows.eq('')][0]} has no {SETTINGS}, so it may have been extracted "
            f"differently from the others. {_SAME_SETTINGS}"
        )
    return first


def check_pyradiomics_settings(source: str, columns: pd.DataFrame, given: FeatureSettings | None) -> None:
    """Refuse batch output whose recorded binning or resampling differs between rows, or from `given`."""
    seen: list[tuple[str, Mapping[str, Any]]] = []
    if given is not None and given.pyradiomics_params is not None:
        seen.append(("the expected settings", given.pyradiomics_params.get("setting") or {}))
    for name in find_columns([_PYRADIOMICS_COLUMN], columns).values():
        for row, text in columns[name].drop_duplicates().items():
            recorded = _recorded_settings(text)
            if recorded:
                seen.append((f"row {row}", recorded))
    for place, settings in seen[1:]:
        for key, default in _PYRADIOMICS_DEFAULTS.items():
            first, other = (_plain(stated.get(key, default)) for stated in (seen[0][1], settings))
            if first != other:
                raise InputError(
                    f"{source}: the pyradiomics setting {key} is {other} in {place} but {first} in "
                    f"{seen[0][0]}. {_SAME_SETTINGS}"
                )


def check_settings_give(source: str, features: Sequence[str], settings: FeatureSettings) -> None:
    """Refuse settings that could not measure these features on a new scan."""
    foreign = [name for name in features if not settings.gives(name)]
    if foreign:
        raise InputError(
            f"The extraction settings do not give the feature {listed(foreign, 3)} of {source}. For "
            "pyradiomics' features give its parameter file. For patient data such as age use "
            f"{option('clinical')}."
        )


def _parse(where: str, text: str) -> FeatureSettings:
    try:
        return FeatureSettings.from_dict(json.loads(text.replace("\xa0", " ")))
    except InputError as error:
        raise InputError(f"{where}: {error}") from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"{where}: {SETTINGS} is damaged. Extract the features again.") from error


def _recorded_settings(text: str) -> Mapping[str, Any]:
    """pyradiomics writes a Python literal; anything else in that column says nothing."""
    with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        recorded = ast.literal_eval(text)
        if isinstance(recorded, dict):
            return recorded
    return {}


def _plain(value: Any) -> Any:
    return list(value) if isinstance(value, tuple) else value
