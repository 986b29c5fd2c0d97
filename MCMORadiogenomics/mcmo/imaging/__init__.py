"""From image and segmentation files to one checked tumour region in patient space."""
