"""Feature extraction beside pyradiomics' extractor and flash-radiomics, on one core and the same voxels."""

import logging
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import SimpleITK as sitk
from radiomics.featureextractor import RadiomicsFeatureExtractor

from benchmarks.harness import DATA, best_time, heading, show
from mcmo import extract_features

TUMOUR = 2
CLASSES = ("shape", "firstorder", "glcm")
SLICE_MM = 5

_PEAK_MEMORY = """
import sys, time, mcmo
start = time.perf_counter()
mcmo.extract_features(sys.argv[1], sys.argv[2], 2)
status = open("/proc/self/status").read()
print(time.perf_counter() - start, int(status.split("VmHWM:")[1].split()[0]) / 1024**2)
"""


def ball(diameter_mm: float, size: tuple[int, ...], spacing: tuple[float, ...]) -> sitk.Image:
    """A round tumour, which is the hardest shape in which to find the diameter."""
    z, y, x = np.ix_(
        *((np.arange(n, dtype="f4") - 0.45 * n) * mm for n, mm in zip(size[::-1], spacing[::-1], strict=True))
    )
    mask = sitk.GetImageFromArray((x**2 + y**2 <= (diameter_mm / 2) ** 2 - z**2) * np.uint8(TUMOUR))
    mask.SetSpacing(spacing)
    return mask


def ct_for(mask: sitk.Image) -> sitk.Image:
    labels = sitk.GetArrayViewFromImage(mask)
    voxels = np.random.default_rng(0).integers(-140, -20, labels.shape, dtype=np.int16)
    voxels[labels > 0] += 200
    image = sitk.GetImageFromArray(voxels)
    image.CopyInformation(mask)
    return image


def masks() -> Iterator[tuple[str, sitk.Image]]:
    for diameter in (30, 70, 140):
        yield f"{diameter} mm ball", ball(diameter, (512, 512, 120), (0.8, 0.8, SLICE_MM))
    for path in sorted((DATA / "ct" / "kits19-masks").glob("*.nii.gz")):
        yield f"KiTS19 {path.name.split('.')[0]}", on_thick_slices(sitk.ReadImage(path))


def on_thick_slices(mask: sitk.Image) -> sitk.Image:
    """So that all three measure the same voxels. KiTS stores the slice axis first."""
    (slices, *plane), (thickness, *pixel) = mask.GetSize(), mask.GetSpacing()
    size = round(slices * thickness / SLICE_MM), *plane
    geometry = mask.GetOrigin(), (SLICE_MM, *pixel), mask.GetDirection()
    return sitk.Resample(mask, size, sitk.Transform(), sitk.sitkNearestNeighbor, *geometry)


def configured(extractor):
    extractor.disableAllFeatures()
    for name in CLASSES:
        extractor.enableFeatureClassByName(name)
    return extractor


def run_flash(flash, image: sitk.Image, mask: sitk.Image) -> None:
    """Its `execute` also writes an HDF5 file and remembers earlier inputs, which is not the same work."""
    flash.extract_from_preprocessed(flash.preprocess_case(image, mask, label=TUMOUR))


def cropped(image: sitk.Image, mask: sitk.Image) -> tuple[sitk.Image, sitk.Image]:
    voxels = np.nonzero(sitk.GetArrayViewFromImage(mask) == TUMOUR)
    box = tuple(slice(max(int(axis.min()) - 2, 0), int(axis.max()) + 3) for axis in voxels[::-1])
    return image[box], mask[box]


def against_peers() -> None:
    heading("43 features from images in memory")
    peers = {
        "pyradiomics": (configured(RadiomicsFeatureExtractor(additionalInfo=False, label=TUMOUR)).execute, 10)
    }
    if find_spec("flash_radiomics"):
        from flash_radiomics import RadiomicsFeatureExtractor as FlashExtractor

        flash = configured(FlashExtractor(backend="cpu", num_threads=1, additionalInfo=False))
        peers["flash-radiomics"] = partial(run_flash, flash), 2
    else:
        print("flash-radiomics is not installed, so that comparison is left out.")
    print("Both peers spend most of their time checking the whole mask, which cropping by hand avoids.")
    for name, mask in masks():
        whole = ct_for(mask), mask
        for images, label, repeats in ((whole, name, 1), (cropped(*whole), f"{name}, cropped", 3)):
            ours = best_time(partial(extract_features, *images, TUMOUR), 7)
            for peer, (run, target) in peers.items():
                theirs = best_time(partial(run, *images), repeats)
                detail = f"{theirs:.3f} / {ours:.4f} s"
                at_least = target if images is whole else None
                show(f"{label}: {peer} / mcmo", theirs / ours, at_least=at_least, detail=detail)


def largest_tumour() -> None:
    heading("A 1,400 mL tumour in a 512 x 512 x 600 CT at 0.5 mm, from files")
    if sys.platform != "linux":
        print("Peak memory is measured on Linux only.")
        return
    mask = ball(138.8, (512, 512, 600), (0.5, 0.5, 0.5))
    with tempfile.TemporaryDirectory() as folder:
        paths = Path(folder, "ct.nii"), Path(folder, "mask.nii.gz")
        sitk.WriteImage(ct_for(mask), paths[0])
        sitk.WriteImage(mask, paths[1])
        printed = subprocess.check_output([sys.executable, "-c", _PEAK_MEMORY, *paths], text=True)
    seconds, gigabytes = map(float, printed.split())
    show("Peak memory of the process", gigabytes, "GB", at_most=2, detail=f"{seconds:.1f} s")


def main() -> None:
    sitk.ProcessObject.SetGlobalDefaultNumberOfThreads(1)
    logging.disable(logging.WARNING)
    against_peers()
    largest_tumour()


if __name__ == "__main__":
    main()
