"""Feature extraction beside pyradiomics, flash-radiomics and Pictologics, on the same voxels.

Name some parts to run only those: ``python -m benchmarks.extraction large_sets memory``.
"""

import json
import logging
import sys
import tempfile
from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import SimpleITK as sitk
from threadpoolctl import threadpool_limits

import mcmo
from benchmarks import peers
from benchmarks.harness import DATA, heading, show
from benchmarks.peers import TUMOUR, cpu_time, run_process
from mcmo.features import measure, region_for
from mcmo.features.classes import GreyLevels
from mcmo.features.texture import IN_PYRADIOMICS

SLICE_MM = 5
USUAL_CT = (512, 512, 100), (0.8, 0.8, 2.5)

_CLASSES = dict.fromkeys(("shape", "firstorder", "glcm", "gldm", "glrlm", "glszm", "ngtdm"))
_RESAMPLED = {"resampledPixelSpacing": [1, 1, 1], "padDistance": 10, "voxelArrayShift": 1000}
_FILTERS = {"Original": {}, "LoG": {"sigma": [1.0, 2.0, 3.0, 4.0, 5.0]}, "Wavelet": {}}
LIKE_THE_43 = {"featureClass": dict.fromkeys(("shape", "firstorder", "glcm"))}
SETS = {
    "107": {"featureClass": _CLASSES},
    "851": {"featureClass": _CLASSES, "imageType": {"Original": {}, "Wavelet": {}}},
    "1,316": {"featureClass": _CLASSES, "imageType": _FILTERS, "setting": _RESAMPLED},
}

_EXTRACT = """
import json, sys, mcmo
settings = mcmo.FeatureSettings.from_dict(json.loads(sys.argv[3]))
mcmo.extract_features(sys.argv[1], sys.argv[2], 2, settings)
if sys.platform == "linux":
    print(int(open("/proc/self/status").read().split("VmHWM:")[1].split()[0]) / 1024**2)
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
    for path in sorted((DATA / "ct" / "kits19-masks").glob("*.nii.gz"))[::3]:
        yield f"KiTS19 {path.name.split('.')[0]}", on_thick_slices(sitk.ReadImage(path))


def on_thick_slices(mask: sitk.Image) -> sitk.Image:
    """So that all three measure the same voxels. KiTS stores the slice axis first."""
    (slices, *plane), (thickness, *pixel) = mask.GetSize(), mask.GetSpacing()
    size = round(slices * thickness / SLICE_MM), *plane
    geometry = mask.GetOrigin(), (SLICE_MM, *pixel), mask.GetDirection()
    return sitk.Resample(mask, size, sitk.Transform(), sitk.sitkNearestNeighbor, *geometry)


def cropped(image: sitk.Image, mask: sitk.Image) -> tuple[sitk.Image, sitk.Image]:
    voxels = np.nonzero(sitk.GetArrayViewFromImage(mask) == TUMOUR)
    box = tuple(slice(max(int(axis.min()) - 2, 0), int(axis.max()) + 3) for axis in voxels[::-1])
    return image[box], mask[box]


def scan(
    diameter_mm: float, size: tuple[int, ...], spacing: tuple[float, ...]
) -> tuple[sitk.Image, sitk.Image]:
    mask = ball(diameter_mm, size, spacing)
    return ct_for(mask), mask


def saved(images: tuple[sitk.Image, sitk.Image], folder: str, ct_name: str) -> tuple[Path, Path]:
    paths = Path(folder, ct_name), Path(folder, "mask.nii.gz")
    for image, path in zip(images, paths, strict=True):
        sitk.WriteImage(image, path)
    return paths


def settings_of(name: str) -> mcmo.FeatureSettings:
    return mcmo.FeatureSettings(pyradiomics_params=SETS[name]) if name in SETS else mcmo.FeatureSettings()


def our_time(inputs: tuple[object, object], settings: mcmo.FeatureSettings, budget: float = 0.5) -> float:
    return cpu_time(partial(mcmo.extract_features, *inputs, TUMOUR, settings), budget)


def our_process(paths: tuple[Path, Path], settings: mcmo.FeatureSettings) -> tuple[float, str]:
    return run_process(sys.executable, "-c", _EXTRACT, *paths, json.dumps(settings.to_dict()))


def show_ratio(label: str, theirs: float, ours: float, target: float | None) -> None:
    show(f"{label} / mcmo", theirs / ours, at_least=target, detail=f"{theirs:.3g} / {ours:.3g} s")


def show_difference(
    label: str, ours: Mapping[str, float], theirs: Mapping[str, float], target: float
) -> None:
    differences = [abs(ours[name] - value) / (abs(value) or 1) for name, value in theirs.items()]
    detail = f"median {np.median(differences):.1g}, of {len(differences):,} features"
    show(f"{label}: largest relative difference", np.max(differences), "", at_most=target, detail=detail)


def the_43() -> None:
    heading("The 43 features from images in memory")
    print("Both peers spend most of their time checking the whole mask, which cropping by hand avoids.")
    targets = {"pyradiomics": 10, "flash-radiomics": 2}
    for name, mask in masks():
        whole = ct_for(mask), mask
        for images, label in ((whole, name), (cropped(*whole), f"{name}, cropped")):
            ours = our_time(images, mcmo.FeatureSettings(), budget=0.2)
            for peer, extractor in peers.installed_peers().items():
                theirs = cpu_time(partial(extractor(LIKE_THE_43), *images), budget=0.2)
                show_ratio(f"{label}: {peer}", theirs, ours, targets[peer] if images is whole else None)


def large_sets() -> None:
    heading("pyradiomics' large sets, on a 512 x 512 x 100 CT in memory")
    compare_set("107", 110, {"pyradiomics": 10}, closeness=1e-6)
    with_wavelets = compare_set("851", 60, {"pyradiomics": 10}, closeness=1e-6)
    show_ratio("Predicting with the 851, nudged too: pyradiomics", with_wavelets, prediction_time("851"), 1)
    resampled = compare_set("1,316", 60, {"flash-radiomics": 2}, closeness=0.002)
    show_ratio(
        "Predicting with the 1,316, nudged too: pyradiomics", resampled, prediction_time("1,316"), None
    )
    for case in sorted((DATA / "ct" / "kidney").glob("case*")):
        images = [
            sitk.DICOMOrient(sitk.ReadImage(case / f"{name}.nii.gz"), "LPS") for name in ("arterial", "mask")
        ]
        ours = mcmo.extract_features(*images, TUMOUR, settings_of("1,316"), lesion="all")
        show_difference(
            f"1,316 on kidney {case.name}", ours, peers.pyradiomics(SETS["1,316"])(*images), 0.002
        )


def compare_set(name: str, diameter_mm: float, targets: dict[str, float], closeness: float) -> float:
    """Gives pyradiomics' time."""
    images, label = scan(diameter_mm, *USUAL_CT), f"{name}, {diameter_mm} mm"
    ours = our_time(images, settings_of(name), budget=4)
    times, values = {}, {}
    for peer, extractor in peers.installed_peers().items():
        extract = partial(extractor(SETS[name]), *images)
        times[peer] = cpu_time(lambda peer=peer, extract=extract: values.update({peer: extract()}))
        show_ratio(f"{label}: {peer}", times[peer], ours, targets.get(peer))
    measured = mcmo.extract_features(*images, TUMOUR, settings_of(name))
    show_difference(label, measured, values["pyradiomics"], closeness)
    return times["pyradiomics"]


def prediction_time(name: str) -> float:
    """With a model of made-up patients, in whom all kinds of feature say a little about the label."""
    images, settings = scan(60, *USUAL_CT), settings_of(name)
    features = pd.Series(dict(mcmo.extract_features(*images, TUMOUR, settings)))
    rng = np.random.default_rng(0)
    labels = np.arange(60) % 2
    scales = rng.normal(1 + 0.02 * labels[:, None], 0.1, (len(labels), len(features)))
    table = pd.DataFrame(scales * features.to_numpy(), columns=features.index)
    table = table.assign(case_id=[f"P{number}" for number in range(len(labels))], VHL=labels)
    quick = mcmo.MCMOClassifier(population=4, generations=1)
    model = mcmo.train(table, ["VHL"], settings=settings, classifier=quick)
    return cpu_time(partial(model.predict_case, *images, TUMOUR))


def against_pictologics() -> None:
    heading("Beside Pictologics, on a 512 x 512 x 100 CT at 5 mm")
    if peers.pictologics_python() is None:
        print(
            "Pictologics is left out: `make pictologics` installs it, or PICTOLOGICS_PYTHON names its Python."
        )
        return
    for diameter in (22, 55, 115):
        images = scan(diameter, USUAL_CT[0], (0.8, 0.8, SLICE_MM))
        mean = mcmo.extract_features(*images, TUMOUR)["intensity_mean"]
        with tempfile.TemporaryDirectory() as folder:
            paths = saved(images, folder, "ct.nii.gz")
            for name in ("43", "107"):
                label, settings = f"{name}, {diameter} mm", settings_of(name)
                warm = peers.pictologics("warm", *paths, name)
                assert np.isclose(warm["mean"], mean), "both must measure the same voxels"
                process = peers.pictologics("once", *paths, name)["process"]
                show_ratio(
                    f"{label}, whole process: Pictologics", process, our_process(paths, settings)[0], 2
                )
                show_ratio(
                    f"{label}, .nii.gz, warm: Pictologics", warm["files"], our_time(paths, settings), 2
                )
                target = 1 if name == "43" else None
                show_ratio(
                    f"{label}, in memory: Pictologics", warm["memory"], our_time(images, settings), target
                )
        show_profile(images)


def show_profile(images: tuple[sitk.Image, sitk.Image]) -> None:
    """Where the time for the 43 goes. On 5 mm slices, nothing is resampled."""
    region = region_for(*images, TUMOUR)
    mask = region.mask[region.box]
    values = region.image[region.box][mask]
    levels = GreyLevels(values, values // 25 - values.min() // 25 + 1, mask)
    loading = cpu_time(partial(region_for, *images, TUMOUR))
    texture = cpu_time(partial(levels.features, "glcm", IN_PYRADIOMICS.values(), {}))
    others = cpu_time(partial(measure, region)) - texture
    print(
        f"  Of the 43: finding and checking the tumour {1000 * loading:.1f} ms, pyradiomics' texture "
        f"{1000 * texture:.1f} ms, all other features {1000 * others:.1f} ms."
    )


def memory() -> None:
    heading("Peak memory of a process, on a 512 x 512 x 600 CT from files")
    if sys.platform != "linux":
        print("Peak memory is measured on Linux only.")
        return
    size = 512, 512, 600
    volume_gb = 2 * np.prod(size) / 1024**3
    with tempfile.TemporaryDirectory() as folder:
        seconds, peak = our_process(
            saved(scan(138.8, size, (0.5, 0.5, 0.5)), folder, "ct.nii"), settings_of("43")
        )
        show("The 43, 1,400 mL at 0.5 mm", float(peak), "GB", at_most=2, detail=f"{seconds:.1f} s")
        paths = saved(scan(110, size, (0.8, 0.8, 1.0)), folder, "ct.nii")
        for name in SETS:
            seconds, peak = our_process(paths, settings_of(name))
            detail = f"{seconds:.1f} s; the target is the volume and 1 GB"
            show(
                f"{name}, 110 mm at 0.8 x 0.8 x 1 mm",
                float(peak),
                "GB",
                at_most=round(1 + volume_gb, 2),
                detail=detail,
            )


def main(names: list[str]) -> None:
    sitk.ProcessObject.SetGlobalDefaultNumberOfThreads(1)
    logging.disable(logging.WARNING)
    parts = {part.__name__: part for part in (the_43, large_sets, against_pictologics, memory)}
    with threadpool_limits(1):
        for name in names or parts:
            parts[name]()


if __name__ == "__main__":
    main(sys.argv[1:])
