"""Measure a cohort's scans into a feature table, and resume where an earlier run stopped."""

from mcmo.base.exports import lazy_exports

__getattr__, __dir__, __all__ = lazy_exports(__name__, __file__)
