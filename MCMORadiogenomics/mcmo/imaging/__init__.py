"""From image and segmentation files to one checked tumour region in patient space."""

from mcmo.base.exports import lazy_exports

__getattr__, __dir__, __all__ = lazy_exports(__name__, __file__)
