"""What pyradiomics' extractor gives for a whole CT, from only the voxels that can reach the tumour.

Its filters, matrices and formulas are used as they are. `canvas` and `regrid` stand in for its normalising
and resampling, `filters` runs each of its image types on a window, and `run` measures what they give.
"""
