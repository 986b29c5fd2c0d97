"""The packages that the extension's archive carries: pyradiomics, and what it imports."""

import platform
import sys
from pathlib import Path

BUILD = f"{sys.implementation.cache_tag}-{sys.platform}-{platform.machine().lower()}"
"""Compiled code suits one Python on one system, so another system's archive carries nothing of use."""
FOLDER = Path(__file__).parents[1] / "Resources" / "Packages" / BUILD


def useCarriedPackages() -> bool:
    """They go last on the path, so that any copy that Slicer or the user has is taken first."""
    if FOLDER.is_dir() and str(FOLDER) not in sys.path:
        sys.path.append(str(FOLDER))
    return FOLDER.is_dir()
