"""The families of features. Each module or package here is one, named as it is, and defines ``FAMILY``.

All are imported to read a table's header, so each loads image libraries only inside its ``measure``.
"""

import pkgutil
from functools import cache
from importlib import import_module

from mcmo.features.family import Family

DEFAULT_FAMILY = "paper"


@cache
def all_families() -> dict[str, Family]:
    """Every family by name, in the order of a table's columns: the default, then the shortest first."""
    found = {}
    for module in pkgutil.iter_modules(__path__):
        found[module.name] = import_module(f"{__name__}.{module.name}").FAMILY
    order = sorted(found, key=lambda name: (name != DEFAULT_FAMILY, len(found[name].features), name))
    return {name: found[name] for name in order}
