"""Which CT and outline stand for each of a model's phases."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, TypeVar

from mcmo.base import InputError
from mcmo.features import region_for
from mcmo.imaging import LesionChoice, Region, Source
from mcmo.tables import read_category

if TYPE_CHECKING:
    from mcmo.model.model import Model

T = TypeVar("T")


def by_phase(model: "Model", given: T | Mapping[str, T]) -> dict[str, T]:
    """One scan for each of the model's phases, in its spelling. With one phase, the name is empty."""
    if len(model.phases) < 2:
        if not isinstance(given, Mapping):
            return {"": given}
        if len(given) == 1:
            return {"": next(iter(given.values()))}
        if not model.phases:
            raise InputError(f"{model.name} takes one scan, and {len(given)} were given.")
    scans = _in_models_spelling(model, given) if isinstance(given, Mapping) else {}
    missing = [phase for phase in model.phases if phase not in scans]
    if missing:
        raise InputError(
            f"{model.name} needs a scan named for each of its phases ({', '.join(model.phases)}), and none "
            f"is named {' or '.join(missing)}."
        )
    return {phase if len(model.phases) > 1 else "": scans[phase] for phase in model.phases}


def load_regions(
    model: "Model",
    image: Source | Mapping[str, Source],
    mask: Source | Mapping[str, Source],
    segment: str | int | None = None,
    *,
    lesion: LesionChoice = None,
    kidney: str | int | None = None,
    context_mm: float = 0.0,
) -> Region | dict[str, Region]:
    """What `Model.predict_region` takes. For a report, ``context_mm`` keeps the CT and kidney around it."""

    def load(ct: Source, outline: Source, drawn_on: Source | None = None) -> Region:
        return region_for(
            ct,
            outline,
            segment,
            settings,
            lesion=lesion,
            kidney=kidney,
            drawn_on=drawn_on,
            with_kidney=context_mm > 0,
            context_mm=context_mm,
        )

    settings = model.scan_settings()
    by_phase(model, image)  # refuses a missing phase before any file is read
    if not isinstance(image, Mapping):
        if isinstance(mask, Mapping):
            raise InputError("The outlines are named by phase, so name the CT by its phase too.")
        return load(image, mask)
    images = _in_models_spelling(model, image)
    masks = _in_models_spelling(model, mask) if isinstance(mask, Mapping) else {next(iter(images)): mask}
    if not masks or masks.keys() - images.keys():
        raise InputError(f"Name each outline for the phase that it was drawn on: {' or '.join(images)}.")
    drawn = next(iter(masks))
    regions = {}
    for phase in images if len(images) == 1 else model.phases:
        own = phase in masks
        regions[phase] = load(images[phase], masks[phase if own else drawn], None if own else images[drawn])
    return regions


def _in_models_spelling(model: "Model", given: Mapping[str, T]) -> dict[str, T]:
    named = {read_category(phase, model.phases): scan for phase, scan in given.items()}
    if len(named) < len(given):
        raise InputError(f"Two of these name the same phase: {', '.join(given)}. Give one scan of each.")
    return named
