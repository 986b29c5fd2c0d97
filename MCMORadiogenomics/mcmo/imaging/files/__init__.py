"""NIfTI, NRRD and MetaImage: the formats that keep a whole volume in one file."""
