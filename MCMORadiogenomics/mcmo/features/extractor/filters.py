"""pyradiomics' image types, each run on the window that can reach the tumour."""

from dataclasses import dataclass

import numpy as np
import SimpleITK as sitk
from radiomics import imageoperations

from mcmo.features.extractor.boxes import Voxels, covers, overlap, padded, starts, stops, within
from mcmo.features.extractor.canvas import Canvas
from mcmo.features.extractor.steps import SCALED_BY_PEAK, Step
from mcmo.imaging import Box

_ALL = 2**20  # voxels; more than any image has on a side
_LOCAL = ("Wavelet", "LoG", "Gradient")  # filters that read nothing but the voxels within their reach


@dataclass(frozen=True, eq=False)
class Filtered:
    """What one step gave within a box, by pyradiomics' names for the images."""

    images: dict[str, Voxels]
    box: Box
    window: Box
    """The voxels that were filtered."""
    spacing: list[float]

    def serves(self, step: Step, canvas: Canvas) -> bool:
        """Whether filtering for this canvas, which has a nudged outline, would give the same values."""
        if step.image_type not in _LOCAL or self.spacing != canvas.grid.spacing.tolist():
            return False
        reached = _reached(step, canvas)
        read_the_same = overlap(reached, self.window) == overlap(reached, canvas.extent)
        return read_the_same and covers(self.box, canvas.box)

    def within(self, box: Box) -> dict[str, Voxels]:
        return {name: image[within(self.box, box)] for name, image in self.images.items()}


def apply_step(step: Step, canvas: Canvas) -> Filtered:
    window = overlap(_reached(step, canvas), canvas.extent)
    tumour = within(window, canvas.box)
    voxels = canvas.read(window)
    if step.image_type in SCALED_BY_PEAK:  # one more slice shows the filter the whole image's peak
        peak = np.abs(canvas.extremes().astype(float)).max()
        voxels = np.pad(voxels.astype(float), ((0, 1), (0, 0), (0, 0)), constant_values=peak)
    mask = np.zeros(voxels.shape, bool)
    mask[tumour] = canvas.mask
    grid = canvas.grid.crop(window)
    image_type = getattr(imageoperations, f"get{step.image_type}Image")
    images = {}
    for image, name, _ in image_type(grid.to_sitk(voxels), grid.to_sitk(mask), **step.setting):
        images[name] = sitk.GetArrayViewFromImage(image)[tumour].copy()
    return Filtered(images, canvas.box, window, canvas.grid.spacing.tolist())


def _reached(step: Step, canvas: Canvas) -> Box:
    reach = np.ceil(step.reach_mm / canvas.grid.spacing[::-1]) + min(step.reach_voxels, _ALL)
    if step.image_type == "Wavelet":  # past one end of the image it reads the other
        box, extent = canvas.box, canvas.extent
        wraps = (starts(box) - reach < starts(extent)) | (stops(box) + reach > stops(extent))
        reach[wraps] = _ALL
    return padded(canvas.box, reach)
