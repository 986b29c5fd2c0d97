"""Predict gene mutations from CT radiomics. For research, not for diagnosis."""

from mcmo.base.exports import lazy_exports
from mcmo.base.version import VERSION

__version__ = VERSION
__getattr__, __dir__, __all__ = lazy_exports(__name__, __file__)
