"""From image and segmentation files to one checked tumour region in patient space."""

import locale
import sys
from contextlib import suppress

from mcmo.base.exports import lazy_exports

if sys.platform == "win32":  # SimpleITK hands paths to the C runtime as UTF-8
    with suppress(locale.Error):
        locale.setlocale(locale.LC_CTYPE, ".UTF-8")

__getattr__, __dir__, __all__ = lazy_exports(__name__, __file__)
