"""A feature table and its labels, through named steps, to what training uses."""

from mcmo.base.exports import lazy_exports

__getattr__, __dir__, __all__ = lazy_exports(__name__, __file__)
