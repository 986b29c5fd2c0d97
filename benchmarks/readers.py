"""Each reader beside a library that only reads the same files, and input past the limits."""

import gzip
import struct
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import highdicom as hd
import pydicom
import SimpleITK as sitk
from Testing.support.phantom_dicom import circles, ct_slices, save_rtstruct, save_seg, save_slices

from benchmarks.extraction import TUMOUR, ball, ct_for
from benchmarks.harness import DATA, best_time, heading, show
from mcmo import extract_features
from mcmo.imaging.dicom.tree import scan_tree

SIZE, SPACING = (512, 512, 200), (0.8, 0.8, 1.5)

_UNDER_A_CAP = """
import resource, sys
resource.setrlimit(resource.RLIMIT_AS, (2 * 1024**3, 2 * 1024**3))
import mcmo
try:
    mcmo.extract_features(sys.argv[1], sys.argv[2])
except mcmo.InputError as error:
    print(str(error).split(": ", 1)[1].split(".")[0])
else:
    sys.exit("It was not refused.")
"""


def compare(name: str, image: Path, mask: Path, read) -> None:
    segment = None if mask.suffix == ".dcm" else TUMOUR

    def extract() -> None:
        if image.is_dir():  # or the folder's headers would be remembered from the last run
            next(image.iterdir()).touch()
        extract_features(image, mask, segment)

    ours, theirs = best_time(extract), best_time(read)
    show(name, ours / theirs, detail=f"{ours:.3f} / {theirs:.3f} s")


def read_images(*paths: Path) -> None:
    for path in paths:
        sitk.ReadImage(sitk.ImageSeriesReader.GetGDCMSeriesFileNames(str(path)) if path.is_dir() else path)


def formats(folder: Path) -> None:
    heading("Reading and measuring, over only reading with SimpleITK (and highdicom or pydicom for the mask)")
    case = DATA / "ct" / "kidney" / "case1"
    if case.exists():
        paths = case / "arterial.nii.gz", case / "mask.nii.gz"
        compare("Cropped kidney CT, .nii.gz", *paths, partial(read_images, *paths))
    mask = ball(70, SIZE, SPACING)
    image = ct_for(mask)
    for suffix in (".nii.gz", ".nrrd", ".mha"):
        paths = folder / f"ct{suffix}", folder / f"mask{suffix}"
        for volume, path in zip((image, mask), paths, strict=True):
            sitk.WriteImage(volume, path, useCompression=True)
        compare(f"512 x 512 x 200, {suffix}", *paths, partial(read_images, *paths))
    slices = ct_slices(image)
    series = save_slices(slices, folder / "series")
    seg = save_seg(slices, {"Tumour": sitk.GetArrayViewFromImage(mask) > 0}, folder / "seg.dcm")
    centre = [0.45 * n * mm for n, mm in zip(SIZE, SPACING, strict=True)]
    regions = {"Tumour": circles(image, 35, centre), "Body": circles(image, 150, centre, 1000)}
    rtstruct = save_rtstruct(slices, regions, folder / "rtstruct.dcm")

    def with_seg() -> None:
        read_images(series)
        hd.seg.segread(seg).get_volume()

    def with_rtstruct() -> None:
        read_images(series)
        [list(c.ContourData) for c in pydicom.dcmread(rtstruct).ROIContourSequence[0].ContourSequence]

    compare("200 DICOM slices and a SEG", series, seg, with_seg)
    compare("200 DICOM slices and an RTSTRUCT", series, rtstruct, with_rtstruct)
    theirs = best_time(partial(sitk.ImageSeriesReader.GetGDCMSeriesIDs, str(series)))
    ours = best_time(partial(scan_tree, series))
    show(
        "Indexing 200 DICOM files, over SimpleITK's scan",
        ours / theirs,
        detail=f"{ours:.3f} / {theirs:.3f} s",
    )


def past_the_limits(folder: Path) -> None:
    heading("Refusals under a 2 GB cap, as a whole process")
    if sys.platform != "linux":
        print("The cap can be set on Linux only.")
        return
    good = folder / "small.nii"
    sitk.WriteImage(ball(20, (64, 64, 16), SPACING), good)
    for name, size in {"huge": (30000, 30000, 30000), "hollow": (1024, 1024, 3000)}.items():
        header = bytearray(good.read_bytes())
        struct.pack_into("<3h", header, 42, *size)
        (folder / f"{name}.nii.gz").write_bytes(gzip.compress(header))
        sizes = " ".join(map(str, size))
        (folder / f"{name}.nrrd").write_text(
            f"NRRD0004\ntype: short\ndimension: 3\nsizes: {sizes}\nendian: little\nencoding: raw\n\n0"
        )
        (folder / f"{name}.mha").write_text(
            f"NDims = 3\nDimSize = {sizes}\nElementType = MET_SHORT\nElementDataFile = LOCAL\n0"
        )
    for name, keyword, value in (("seg", "Rows", 60000), ("seg", "NumberOfFrames", 10**9)):
        dataset = pydicom.dcmread(folder / f"{name}.dcm")
        setattr(dataset, keyword, value)
        dataset.save_as(folder / f"huge-{keyword}.dcm")
    for mask in sorted([*folder.glob("huge*"), *folder.glob("hollow*")]):
        start = time.perf_counter()
        cause = subprocess.check_output(
            [sys.executable, "-c", _UNDER_A_CAP, folder / "series", mask], text=True
        )
        show(mask.name, time.perf_counter() - start, "s", at_most=5, detail=cause.strip()[:60])


def main() -> None:
    sitk.ProcessObject.SetGlobalDefaultNumberOfThreads(1)
    with tempfile.TemporaryDirectory() as folder:
        formats(Path(folder))
        past_the_limits(Path(folder))


if __name__ == "__main__":
    main()
