"""The sizes of image that are read. Each is checked on the header, before any voxel is."""

MAX_VOXELS = 2**32
"""In one image or segmentation, its layers included. A 1024 x 1024 x 3000 CT has three quarters of this."""

MAX_SIDE = 16_384
"""Voxels along one axis."""

SPACING_RANGE_MM = (0.01, 100.0)

MAX_REGION_VOXELS = 2**28
"""In the box around a segment, before or after resampling: 300 x 300 x 350 mm at 0.5 mm."""

MIN_TUMOUR_VOXELS = 27
MAX_LABELS = 1000
