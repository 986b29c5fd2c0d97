"""The features that a set of pyradiomics parameters asks for, in its extractor's order and names."""

import json
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

import numpy as np
import SimpleITK as sitk
from radiomics import getFeatureClasses, imageoperations

from mcmo.base import Bools, InputError, track
from mcmo.features.classes import GreyLevels, shape_features
from mcmo.features.extractor.boxes import Voxels, within
from mcmo.features.extractor.canvas import Canvas, canvas_of
from mcmo.features.extractor.filters import Filtered, apply_step
from mcmo.features.extractor.parameters import Parameters, general_setting, quiet_pyradiomics
from mcmo.features.extractor.steps import Setting, Step, steps_of
from mcmo.features.family import Shared
from mcmo.imaging import Region

MAX_GREY_LEVELS = 4096


def pyradiomics_features(region: Region, parameters: Parameters, shared: Shared) -> dict[str, float]:
    setting = general_setting(parameters)
    classes = parameters.get("featureClass") or dict.fromkeys(getFeatureClasses())
    features: dict[str, float] = {}
    with _engine():
        whole = canvas_of(region, setting, shared)
        canvas = _resegmented(whole, setting)
        _check_size(canvas.mask, setting)
        if "shape" in classes and shared.wants("original_shape"):
            # Unless told otherwise, pyradiomics takes the shape as drawn, but within the resegmented box.
            mask = canvas.mask if setting.get("resegmentShape") else whole.mask[within(whole.box, canvas.box)]
            shape = partial(shape_features, mask, canvas.grid, classes["shape"])
            features |= _named("original_shape", shared.for_form("shape", mask, shape))
    # Outlines here always span several slices, so none has a two-dimensional shape.
    groups = {group: names for group, names in classes.items() if not group.startswith("shape")}
    steps = [step for step in steps_of(parameters) if groups and shared.wants(step.prefix)]
    for step in track(steps, "Measuring features", len(steps), shared.progress):
        with _engine():
            features |= _step_features(step, canvas, groups, shared)
    if not features and shared.wanted is None:
        raise InputError("pyradiomics gives no feature with these parameters. Check their image types.")
    return features


@contextmanager
def _engine() -> Iterator[None]:
    """pyradiomics logs, warns and asserts, and passes on whatever ITK and PyWavelets raise."""
    try:
        with quiet_pyradiomics(), warnings.catch_warnings(action="ignore"):
            yield
    except InputError:
        raise
    except Exception as error:
        cause = str(error).strip().rpartition("\n")[2] or type(error).__name__
        raise InputError(f"pyradiomics cannot measure this segment with these parameters: {cause}") from error


def _resegmented(canvas: Canvas, setting: Setting) -> Canvas:
    if setting.get("resegmentRange") is None:
        return canvas
    grid = canvas.grid.crop(canvas.box)
    image, mask = grid.to_sitk(canvas.read(canvas.box)), grid.to_sitk(canvas.mask)
    kept = imageoperations.resegmentMask(image, mask, **setting)
    return canvas.with_mask(sitk.GetArrayFromImage(kept) > 0, canvas.box)


def _check_size(mask: Bools, setting: Setting) -> None:
    """pyradiomics' own check of these two settings takes as long as a texture matrix."""
    axes, count = sum(side > 1 for side in mask.shape), np.count_nonzero(mask)
    if axes < setting.get("minimumROIDimensions", 2):
        raise ValueError(f"it spans {axes} dimensions, which is fewer than minimumROIDimensions")
    if count <= (setting.get("minimumROISize") or 0):
        raise ValueError(f"it has {count:,} voxels, and needs more than minimumROISize")


def _step_features(
    step: Step, canvas: Canvas, groups: dict[str, list[str] | None], shared: Shared
) -> dict[str, float]:
    features: dict[str, float] = {}
    for name, image in _filtered(step, canvas, shared).items():
        wanted = [group for group in groups if shared.wants(f"{name}_{group}")]
        if not wanted:
            continue
        levels = _grey_levels(image, canvas, step.setting)
        for group in wanted:
            features |= _named(f"{name}_{group}", levels.features(group, groups[group], step.setting))
    return features


def _named(prefix: str, values: dict[str, float]) -> dict[str, float]:
    return {f"{prefix}_{name}": value for name, value in values.items()}


def _filtered(step: Step, canvas: Canvas, shared: Shared) -> dict[str, Voxels]:
    """The grown outline comes first, so what was filtered for it usually serves the other nudged ones."""
    latest: dict[str, Filtered] = shared.once("filtered", dict)
    key = json.dumps([step.image_type, step.setting])
    if key not in latest or not latest[key].serves(step, canvas):
        latest[key] = apply_step(step, canvas)
    return latest[key].within(canvas.box)


def _grey_levels(image: Voxels, canvas: Canvas, setting: Setting) -> GreyLevels:
    values = image[canvas.mask]
    ends = np.array([values.min(), values.max()])
    if not np.isfinite(ends).all():
        raise InputError("The CT has NaN or infinite values near the tumour. Give the original CT.")
    count = setting.get("binCount") or np.ptp(ends.astype(float)) / setting.get("binWidth", 25)
    if count > MAX_GREY_LEVELS:
        raise InputError(
            f"These pyradiomics parameters give about {count:.3g} grey levels; the limit is "
            f"{MAX_GREY_LEVELS:,}. Use wider bins."
        )
    edges = imageoperations.getBinEdges(ends, **setting)  # given every value, it walks over them in Python
    return GreyLevels(values, np.digitize(values, edges), canvas.mask, canvas.grid.spacing.tolist())
