"""Decoding DICOM frames to their stored values."""

import tempfile
from pathlib import Path
from typing import Any

import SimpleITK as sitk
from numpy.typing import NDArray
from pydicom import Dataset, FileMetaDataset, uid
from pydicom.encaps import encapsulate, get_frame
from pydicom.pixels import pixel_array

from mcmo.base import InputError
from mcmo.imaging.refusals import muted_stderr

_DECODED_BY_ITK = {*uid.JPEGTransferSyntaxes, *uid.JPEGLSTransferSyntaxes}
_DECODED_BY_PYDICOM = {*uid.UncompressedTransferSyntaxes, uid.JPEG2000Lossless, uid.JPEG2000, uid.RLELossless}
_PIXEL_FORMAT = (
    *("Rows", "Columns", "SamplesPerPixel"),
    *("BitsAllocated", "BitsStored", "HighBit", "PixelRepresentation"),
)


def stored_values(dataset: Dataset, index: int) -> NDArray[Any]:
    if dataset.SamplesPerPixel != 1 or not dataset.PhotometricInterpretation.startswith("MONOCHROME"):
        raise InputError("It is a colour image. Give the CT as the scanner made it.")
    syntax = dataset.file_meta.TransferSyntaxUID
    if syntax in _DECODED_BY_ITK:
        return _decode_with_itk(dataset, index)
    if syntax not in _DECODED_BY_PYDICOM:
        raise unknown_compression(dataset)
    return pixel_array(dataset, index=index)


def unknown_compression(dataset: Dataset) -> InputError:
    name = dataset.file_meta.TransferSyntaxUID.name[:64]
    return InputError(f"Its compression ({name}) cannot be decoded. Export it uncompressed.")


def _decode_with_itk(dataset: Dataset, index: int) -> NDArray[Any]:
    """Hospitals' usual lossless JPEG needs a plug-in in pydicom, while SimpleITK has a decoder built in.

    It reads only files, and is given one with the frame alone: no rescaling to apply, and no identity.
    """
    count = int(dataset.get("NumberOfFrames") or 1)
    bare = Dataset()
    for keyword in _PIXEL_FORMAT:
        bare.add(dataset[keyword])
    bare.PhotometricInterpretation = "MONOCHROME2"  # SimpleITK would invert MONOCHROME1
    bare.SOPClassUID, bare.SOPInstanceUID = uid.CTImageStorage, uid.generate_uid()
    bare.PixelData = encapsulate([get_frame(dataset.PixelData, index, number_of_frames=count)])
    bare.file_meta = FileMetaDataset()
    bare.file_meta.TransferSyntaxUID = dataset.file_meta.TransferSyntaxUID
    with tempfile.TemporaryDirectory() as folder, muted_stderr():
        path = Path(folder, "frame.dcm")
        bare.save_as(path, enforce_file_format=True)
        image = sitk.ReadImage(str(path), imageIO="GDCMImageIO")
    return sitk.GetArrayFromImage(image).reshape(dataset.Rows, dataset.Columns)
