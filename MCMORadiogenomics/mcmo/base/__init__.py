"""Errors, progress, parallel work and safe files."""

from mcmo.base.exports import lazy_exports

__getattr__, __dir__, __all__ = lazy_exports(__name__, __file__)
