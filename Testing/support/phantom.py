"""The phantom that most image tests start from, and ways to store it differently."""

import numpy as np
import SimpleITK as sitk

SIZE = (64, 64, 16)
SPACING = (0.8, 0.8, 3.0)
ORIGIN = (-30.5, 12.25, -100.0)
CENTRE_MM = (19.3, 28.1, 20.2)
"""From the first voxel. Off centre, so that a flip shows."""


def as_image(array, spacing=SPACING, origin=ORIGIN, direction=None):
    image = sitk.GetImageFromArray(array.astype(np.uint8) if array.dtype == bool else array)
    image.SetSpacing(spacing)
    image.SetOrigin(origin)
    if direction is not None:
        image.SetDirection(np.ravel(direction).tolist())
    return image


def ball(radius_mm=10.0, centre_mm=CENTRE_MM, size=SIZE, spacing=SPACING):
    z, y, x = np.indices(size[::-1])
    offsets = (
        index * step - centre for index, step, centre in zip((x, y, z), spacing, centre_mm, strict=True)
    )
    return sum(offset**2 for offset in offsets) <= radius_mm**2


def ct_values(tumour=None, seed=0):
    """-80 HU around a tumour of 120 HU, with noise."""
    tumour = ball() if tumour is None else tumour
    noise = np.random.default_rng(seed).normal(0, 25, tumour.shape)
    return np.rint(np.where(tumour, 120, -80) + noise).astype(np.int16)


def phantom():
    """The CT and its mask."""
    return as_image(ct_values()), as_image(ball())


def stored_as(image, order, flips):
    """The same voxels in the patient, with their axes permuted and flipped under a correct header."""
    return sitk.Flip(sitk.PermuteAxes(image, list(order)), list(flips))


def with_segments(image, *segments):
    """Give an image the header of a .seg.nrrd. Each segment is a dict such as {"ID": ..., "Name": ...}."""
    for number, fields in enumerate(segments):
        for key, value in fields.items():
            image.SetMetaData(f"Segment{number}_{key}", str(value))
    return image


def saved(image, path, compress=False):
    sitk.WriteImage(image, str(path), compress)
    return path
