"""Writing DICOM series, SEG and RTSTRUCT files for tests and benchmarks."""

import copy

import highdicom as hd
import numpy as np
import SimpleITK as sitk
from pydicom import Dataset, FileMetaDataset
from pydicom.sr.coding import Code
from pydicom.uid import CTImageStorage, ExplicitVRLittleEndian, RTStructureSetStorage, generate_uid

IDENTITY = {
    "PatientName": "SECRET^NAME",
    "PatientID": "SECRET-ID",
    "PatientBirthDate": "19470311",
    "AccessionNumber": "SECRET-ACCESSION",
}


def item(**attributes):
    dataset = Dataset()
    dataset.update(attributes)
    return dataset


def ct_slices(image, **attributes):
    """One dataset for each slice of a SimpleITK image of whole Hounsfield units."""
    direction = np.reshape(image.GetDirection(), (3, 3))
    common = {
        **IDENTITY,
        **dict.fromkeys(("PatientSex", "StudyID", "StudyDate", "StudyTime", "ReferringPhysicianName"), ""),
        "SOPClassUID": CTImageStorage,
        "Modality": "CT",
        "ImageType": ["ORIGINAL", "PRIMARY", "AXIAL"],
        "StudyInstanceUID": generate_uid(),
        "SeriesInstanceUID": generate_uid(),
        "FrameOfReferenceUID": generate_uid(),
        "SeriesNumber": 2,
        "AcquisitionNumber": 1,
        "Manufacturer": "Maker",
        "ManufacturerModelName": "Model 64",
        "KVP": "120.0",
        "ConvolutionKernel": "B30f",
        "SliceThickness": _decimals(image.GetSpacing())[2],
        "PixelSpacing": _decimals(image.GetSpacing()[1::-1]),
        "ImageOrientationPatient": _decimals(direction.T[:2].ravel()),
        "RescaleSlope": 1,
        "RescaleIntercept": -1024,
        **attributes,
    }
    slices = []
    for index, values in enumerate(sitk.GetArrayViewFromImage(image)):
        dataset = _with_file_header(item(**common, InstanceNumber=index + 1))
        dataset.ImagePositionPatient = _decimals(image.TransformIndexToPhysicalPoint((0, 0, index)))
        stored = (values - dataset.RescaleIntercept) / dataset.RescaleSlope
        dataset.set_pixel_data(stored.astype(np.uint16), "MONOCHROME2", 16)
        slices.append(dataset)
    return slices


def save_slices(slices, folder):
    """Under names that say nothing about their order."""
    folder.mkdir(parents=True, exist_ok=True)
    for dataset in slices:
        dataset.save_as(folder / dataset.SOPInstanceUID[-12:], enforce_file_format=True)
    return folder


def save_seg(slices, masks, path, kind="BINARY"):
    """Write a SEG from a dict of name to array."""
    code = Code("108369006", "SCT", "Neoplasm")
    hd.seg.Segmentation(
        source_images=slices,
        pixel_array=np.stack(list(masks.values()), axis=-1),
        segmentation_type=kind,
        segment_descriptions=[
            hd.seg.SegmentDescription(number, name, code, code, "MANUAL")
            for number, name in enumerate(masks, start=1)
        ],
        series_instance_uid=generate_uid(),
        series_number=300,
        sop_instance_uid=generate_uid(),
        instance_number=1,
        manufacturer="Maker",
        manufacturer_model_name="Outliner",
        software_versions="1",
        device_serial_number="1",
    ).save_as(path)
    return path


def save_rtstruct(slices, regions, path):
    """Write an RTSTRUCT from a dict of name to contours, each an array of points in the patient."""
    images = [item(ReferencedSOPInstanceUID=dataset.SOPInstanceUID) for dataset in slices]
    series = item(SeriesInstanceUID=slices[0].SeriesInstanceUID, ContourImageSequence=images)
    frame = item(
        FrameOfReferenceUID=slices[0].FrameOfReferenceUID,
        RTReferencedStudySequence=[item(RTReferencedSeriesSequence=[series])],
    )
    dataset = item(
        **IDENTITY,
        SOPClassUID=RTStructureSetStorage,
        SOPInstanceUID=generate_uid(),
        Modality="RTSTRUCT",
        ReferencedFrameOfReferenceSequence=[frame],
        StructureSetROISequence=[item(ROINumber=n, ROIName=name) for n, name in enumerate(regions, start=1)],
        ROIContourSequence=[
            item(ReferencedROINumber=n, ContourSequence=[_contour(points) for points in contours])
            for n, contours in enumerate(regions.values(), start=1)
        ],
    )
    _with_file_header(dataset).save_as(path, enforce_file_format=True)
    return path


def circles(image, radius_mm, centre_mm, corners=360):
    """A ball's outline on each slice that cuts it. The centre is along the image's axes, from voxel 0."""
    direction = np.reshape(image.GetDirection(), (3, 3))
    angles = np.linspace(0, 2 * np.pi, corners, endpoint=False)
    ring = np.column_stack([np.cos(angles), np.sin(angles), np.zeros(corners)])
    return [
        (ring * np.sqrt(square) + [*centre_mm[:2], height]) @ direction.T + image.GetOrigin()
        for height in np.arange(image.GetDepth()) * image.GetSpacing()[2]
        if (square := radius_mm**2 - (height - centre_mm[2]) ** 2) > 0
    ]


def as_multiframe(slices):
    """One enhanced file, with each slice's place and rescaling in its own functional groups."""
    dataset = copy.deepcopy(slices[0])
    dataset.set_pixel_data(np.stack([one.pixel_array for one in slices]), "MONOCHROME2", 16)
    dataset.SharedFunctionalGroupsSequence = [
        item(
            PlaneOrientationSequence=[item(ImageOrientationPatient=dataset.ImageOrientationPatient)],
            PixelMeasuresSequence=[item(PixelSpacing=dataset.PixelSpacing)],
        )
    ]
    dataset.PerFrameFunctionalGroupsSequence = [
        item(
            PlanePositionSequence=[item(ImagePositionPatient=one.ImagePositionPatient)],
            PixelValueTransformationSequence=[item(RescaleSlope=1, RescaleIntercept=one.RescaleIntercept)],
        )
        for one in slices
    ]
    del dataset.ImagePositionPatient, dataset.ImageOrientationPatient, dataset.PixelSpacing
    del dataset.RescaleSlope, dataset.RescaleIntercept
    return dataset


def _contour(points):
    kind = "POINT" if len(points) == 1 else "CLOSED_PLANAR"
    return item(
        ContourGeometricType=kind, NumberOfContourPoints=len(points), ContourData=_decimals(np.ravel(points))
    )


def _decimals(numbers):
    return [f"{number:.8g}" for number in numbers]


def _with_file_header(dataset):
    dataset.file_meta = FileMetaDataset()
    dataset.file_meta.TransferSyntaxUID = ExplicitVRLittleEndian
    return dataset
