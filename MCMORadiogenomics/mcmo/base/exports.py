"""A package's surface: the names in its ``__init__.pyi``, each loaded at first use.

So a prediction does not pay for what training imports. This is Scientific Python's SPEC 1, whose
lazy_loader package Slicer lacks.
"""

import ast
import sys
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any


def lazy_exports(package: str, file: str) -> tuple[Callable[[str], Any], Callable[[], list[str]], list[str]]:
    """The ``__getattr__``, ``__dir__`` and ``__all__`` of the package whose ``__init__.py`` is this file."""
    stub = ast.parse(Path(file).with_suffix(".pyi").read_bytes())
    homes = {}
    for statement in stub.body:
        if isinstance(statement, ast.ImportFrom):
            for alias in statement.names:
                homes[alias.name] = "." * statement.level + (statement.module or "")

    def load(name: str) -> Any:
        if name not in homes:
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        value = getattr(import_module(homes[name], package), name)
        setattr(sys.modules[package], name, value)
        return value

    return load, lambda: sorted(homes), sorted(homes)
