"""DICOM images and segmentations. Imported only when one is read, as pydicom is slow to load."""
