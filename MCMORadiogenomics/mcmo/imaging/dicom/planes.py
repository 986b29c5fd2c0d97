"""How thick the planes of a segmentation are, where its file does not say."""

import numpy as np

from mcmo.base import Floats

SAME_PLANE = 0.1
"""Of a CT slice."""


def plane_step(heights: Floats) -> float:
    """The distance from one plane to the next. Heights and the result are in CT slices.

    Files leave out empty planes, so two planes alone that fit the CT's slices may be any number apart.
    """
    gaps = np.diff(np.sort(heights))
    gaps = gaps[gaps > SAME_PLANE / 2]
    if not len(gaps):
        return 1.0
    smallest = float(gaps.min())
    slices = round(smallest)
    if slices and abs(smallest - slices) < SAME_PLANE:
        return float(slices) if len(gaps) > 1 else 1.0
    return float(gaps.sum() / np.rint(gaps / smallest).sum())
