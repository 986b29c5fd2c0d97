"""pyradiomics' own extractor, run on a checked region with the user's parameters."""

import math
import warnings

import numpy as np

from mcmo.base import InputError
from mcmo.features.parameters import Parameters, make_extractor, quiet_pyradiomics, setting_groups
from mcmo.imaging import MAX_REGION_VOXELS, Region

MAX_GREY_LEVELS = 4096


def pyradiomics_features(region: Region, parameters: Parameters) -> dict[str, float]:
    extractor = make_extractor(parameters)
    try:
        _check_work(region, parameters)
        with quiet_pyradiomics(), warnings.catch_warnings(action="ignore"):
            computed = extractor.execute(*region.to_sitk())
        features = {name: float(np.real(value)) for name, value in computed.items()}
    except InputError:
        raise
    except Exception as error:  # it asserts, and passes on whatever ITK and PyWavelets raise
        cause = str(error).strip().rpartition("\n")[2] or type(error).__name__
        raise InputError(f"pyradiomics cannot measure this segment with these parameters: {cause}") from error
    if not features:
        raise InputError("pyradiomics gives no feature with these parameters. Check their image types.")
    return features


def _check_work(region: Region, parameters: Parameters) -> None:
    """Refuse settings that would exhaust memory on this case."""
    general = parameters.get("setting", {})
    if spacing := general.get("resampledPixelSpacing"):
        extents = np.multiply(region.grid.crop(region.box).size, region.spacing)
        padding = 2 * general.get("padDistance", 5)
        sides = zip(extents, spacing, region.spacing, region.grid.size, strict=False)
        size = [min(mm / (new or old) + padding, whole * old / (new or old)) for mm, new, old, whole in sides]
        if math.prod(size) > MAX_REGION_VOXELS:
            raise InputError(f"resampledPixelSpacing would give over {MAX_REGION_VOXELS:,} voxels. Raise it.")
    values = region.image[region.mask]
    spread = float(values.max()) - float(values.min())
    if general.get("normalize"):
        spread *= general.get("normalizeScale", 1) / (float(region.image[::4, ::4, ::4].std()) or 1)
    for setting in setting_groups(parameters):
        levels = setting.get("binCount") or spread / (setting.get("binWidth") or 25)
        if levels > MAX_GREY_LEVELS:
            raise InputError(
                f"These pyradiomics parameters give about {levels:.3g} grey levels; the limit is "
                f"{MAX_GREY_LEVELS:,}. Use wider bins."
            )
