"""A file as people save it, as a DataFrame. The one reader of numbers and of categories."""

from mcmo.base.exports import lazy_exports

__getattr__, __dir__, __all__ = lazy_exports(__name__, __file__)
