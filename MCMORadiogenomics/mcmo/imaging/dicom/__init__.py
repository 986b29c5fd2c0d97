"""DICOM images and segmentations. pydicom is slow to import, so that waits until one is read."""
