"""What a study can say about held-out cases. Each analysis is a module, and is named in `Finding`.

An analysis is a stored dataclass with a ``kind``, a class method ``of`` that gives None where it has
nothing to say, and ``to_json``. The same code serves cross-validation and a test set. A module of
report/sections words it.
"""

from typing import get_args

from mcmo.study.analyses.calls import Calls
from mcmo.study.analyses.characteristics import Characteristics
from mcmo.study.analyses.confounders import Confounders
from mcmo.study.analyses.equation import Equation
from mcmo.study.analyses.permutation import Permutation
from mcmo.study.analyses.rivals import Rivals
from mcmo.study.analyses.search import Search
from mcmo.study.analyses.setting import Setting
from mcmo.study.analyses.subgroups import Subgroups
from mcmo.study.analyses.survival import Survival
from mcmo.study.analyses.unlinked import Unlinked
from mcmo.study.held_out import HeldOut

Finding = (
    Setting
    | Characteristics
    | Confounders
    | Unlinked
    | Calls
    | Subgroups
    | Rivals
    | Survival
    | Equation
    | Search
    | Permutation
)


def analyse(
    held_out: HeldOut, analyses: tuple[type[Finding], ...] = get_args(Finding)
) -> tuple[Finding, ...]:
    found = [analysis.of(held_out) for analysis in analyses]
    return tuple(filter(None, found))
