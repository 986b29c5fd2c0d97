"""pyradiomics parameter files, reduced to checked plain data.

Their content travels inside shared models, so it is only ever data: no tag builds an object, and
pyradiomics is handed a dictionary, never a path.
"""

import copy
import json
import logging
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from importlib.util import find_spec
from itertools import islice
from pathlib import Path
from typing import Any

from mcmo.base import InputError, StrPath

Parameters = dict[str, Any]

MAX_FILE_BYTES = 100_000
_MAX_TOKENS = 10_000
_WORDS = ("interpolator", "resegmentMode", "wavelet", "weightingNorm", "lbp2DMethod")
_LARGEST = {"level": 5, "start_level": 5, "distances": 10, "lbp3DLevels": 5, "lbp3DIcosphereSubdivision": 3}
"""Settings that multiply the work, each with its highest value."""

# The mask is of zeros and ones, on the image's grid. A tolerance would be set for the whole process.
_OVERRIDES = {"label": 1, "geometryTolerance": None}


def read_parameters(source: StrPath | Mapping[str, Any]) -> Parameters:
    """The content of a YAML or JSON parameter file, or of a mapping, once pyradiomics accepts it."""
    is_file = isinstance(source, str | os.PathLike)
    try:
        parameters = _plain(_load(Path(source)) if isinstance(source, str | os.PathLike) else dict(source))
        _validate(parameters)
        _check_values(parameters)
    except OSError as error:
        raise InputError(f"Cannot read {source}: {error.strerror}.") from error
    except Exception as error:  # the YAML parser, the schema and its functions each raise their own kinds
        cause = " ".join(str(getattr(error, "msg", error)).split())[:400]
        raise InputError(
            f"The pyradiomics parameters{f' in {source}' if is_file else ''} cannot be used: {cause} "
            "(see 'Customizing the Extraction' in the pyradiomics manual)."
        ) from error
    return parameters


def describe_parameters(parameters: Parameters) -> str:
    images = ", ".join(parameters.get("imageType") or ["Original"])
    classes = ", ".join(parameters.get("featureClass") or ["all"])
    options = ", ".join(f"{key} {value}" for key, value in parameters.get("setting", {}).items())
    return (
        f"Features were extracted by pyradiomics (image types: {images}; feature classes: {classes}; "
        f"settings: {options or 'defaults'})."
    )


def general_setting(parameters: Parameters) -> dict[str, Any]:
    return dict(parameters.get("setting", {}), **_OVERRIDES)


def setting_groups(parameters: Parameters) -> dict[str, dict[str, Any]]:
    """The settings in force for each image type."""
    image_types = parameters.get("imageType") or {"Original": {}}
    return {name: general_setting(parameters) | (own or {}) | _OVERRIDES for name, own in image_types.items()}


@contextmanager
def quiet_pyradiomics() -> Iterator[None]:
    """Silence pyradiomics and its validator, leaving their loggers as they were for other users."""
    loggers = [logging.getLogger(name) for name in ("radiomics", "pykwalify")]
    levels = [logger.level for logger in loggers]
    for logger in loggers:
        logger.setLevel(logging.CRITICAL + 1)
    try:
        yield
    finally:
        for logger, level in zip(loggers, levels, strict=True):
            logger.setLevel(level)


def _load(path: Path) -> Any:
    from ruamel.yaml import YAML  # the parser that pyradiomics itself uses

    if path.stat().st_size > MAX_FILE_BYTES:
        raise ValueError(f"the file is larger than {MAX_FILE_BYTES:,} bytes")
    return YAML(typ="safe", pure=True).load(path.read_bytes())


def _plain(content: Any) -> Parameters:
    """A copy in JSON's types. YAML aliases can expand without bound, so the copy is cut short."""
    if not isinstance(content, dict):
        raise ValueError("they hold no 'setting', 'imageType' or 'featureClass' section")
    tokens = list(islice(json.JSONEncoder(allow_nan=False).iterencode(content), _MAX_TOKENS + 1))
    if len(tokens) > _MAX_TOKENS:
        raise ValueError("they are far longer than any real set")
    return {name: section for name, section in json.loads("".join(tokens)).items() if section is not None}


def _validate(parameters: Parameters) -> None:
    if find_spec("radiomics") is None:  # Slicer describes a model before pyradiomics is installed
        return
    from radiomics.featureextractor import RadiomicsFeatureExtractor

    with quiet_pyradiomics():
        RadiomicsFeatureExtractor({"setting": {}} | copy.deepcopy(parameters), **_OVERRIDES)


def _check_values(parameters: Parameters) -> None:
    """Refuse what passes pyradiomics' schema, but would fail or never finish on a scan."""
    for setting in setting_groups(parameters).values():
        for name, given in setting.items():
            quoted = name not in _WORDS and any(isinstance(item, str) for item in _as_list(given))
            if quoted or (name == "binWidth" and given is None):
                raise ValueError(f"{name} must be a number, without quotes")
        for name, largest in _LARGEST.items():
            if max(_as_list(setting.get(name) or 0)) > largest:
                raise ValueError(f"{name} is above the limit of {largest}")


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]
