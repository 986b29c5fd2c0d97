"""Sheets, MAF and cBioPortal files, as 1, 0 or missing by id."""

from mcmo.base.exports import lazy_exports

__getattr__, __dir__, __all__ = lazy_exports(__name__, __file__)
