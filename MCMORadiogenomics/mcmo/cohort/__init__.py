"""Which scans there are, and their measurement into a feature table."""

from mcmo.base.exports import lazy_exports

__getattr__, __dir__, __all__ = lazy_exports(__name__, __file__)
