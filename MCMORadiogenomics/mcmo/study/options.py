"""The options of a study, from which come the flags, the panel's arguments, the keywords and the record."""

from dataclasses import dataclass, fields, replace
from typing import Any, Self

from mcmo.base import InputError, Stored, option
from mcmo.learning import (
    FUSIONS,
    MAX_GENERATIONS,
    MAX_POPULATION,
    OPTIMIZERS,
    PRESETS,
    Plan,
    Recipe,
    make_recipe,
)
from mcmo.study.declaration import Use, declarations, declare, default_flag

DATA, SEARCH = "labels, features and rows", "search"
MOST_PERMUTATIONS = 100_000


@dataclass(frozen=True, kw_only=True)
class StudyOptions(Stored):
    """Each is None or empty until it is given."""

    genes: tuple[str, ...] = declare(
        (),
        "genes or other yes-or-no labels (default: VHL, PBRM1 and BAP1, where present)",
        section=DATA,
        flag="--gene",
        metavar="GENE",
        several=True,
        also_for=set(Use),
    )
    outcome: Any = declare(
        (),
        "a column and its positive values, as in grade=3,4; its other values are the negative class",
        section=DATA,
        metavar="COLUMN=VALUES",
        several=True,
        also_for={Use.MODEL},
    )
    labels: Any = declare(
        (),
        "a spreadsheet, a MAF, or a download of cBioPortal or the GDC, with the labels",
        section=DATA,
        metavar="FILE",
        several=True,
        also_for=set(Use),
        is_input=True,
    )
    sequenced: Any = declare(
        None,
        "a file of the sequenced samples, or all; they are wild type if a MAF lacks them",
        section=DATA,
        metavar="FILE",
        also_for=set(Use),
        is_input=True,
    )
    features: tuple[str, ...] = declare(
        (),
        "use only these features; * stands for any text",
        section=DATA,
        flag="--feature",
        metavar="COLUMN",
        several=True,
    )
    settings: Any = declare(
        None,
        "how a table from elsewhere was extracted, so that the model can predict from scans",
        section="",  # each of the FeatureSettings has a flag of its own
        flag="--pyradiomics-params or another extraction setting",
        also_for={Use.MODEL},
        is_input=True,
    )
    clinical: tuple[str, ...] = declare(
        (),
        "variables such as age, to combine with the image; the model then asks for them",
        section=DATA,
        metavar="COLUMN",
        several=True,
    )
    group: str | None = declare(
        None, "hold out each value of this column whole, such as each site", section=DATA, metavar="COLUMN"
    )
    phase: str | None = declare(
        None,
        "the contrast phase to use, or several side by side, as in arterial,venous",
        section=DATA,
        metavar="NAME",
        also_for={Use.MODEL},
    )

    preset: str | None = declare(
        None,
        "robust (default), the paper's method, or lasso, which can be printed",
        section=SEARCH,
        choices=PRESETS,
    )
    population: int | None = declare(
        None, "solutions in the search", section=SEARCH, metavar="N", type=int, bounds=(2, MAX_POPULATION)
    )
    generations: int | None = declare(
        None, "generations of the search", section=SEARCH, metavar="N", type=int, bounds=(0, MAX_GENERATIONS)
    )
    thresholds: tuple[float, float] | None = declare(
        None,
        "the sensitivity and specificity to aim for (default: 0.9 0.9)",
        section=SEARCH,
        metavar=("SENS", "SPEC"),
        type=float,
        bounds=(0, 1),
        also_for={Use.MODEL},
    )
    fix_sensitivity: float | None = declare(
        None,
        "set the cut-off for this sensitivity, such as 0.9",
        section=SEARCH,
        metavar="SHARE",
        type=float,
        bounds=(0, 1),
    )
    fix_specificity: float | None = declare(
        None,
        "set the cut-off for this specificity",
        section=SEARCH,
        metavar="SHARE",
        type=float,
        bounds=(0, 1),
    )
    fusion: str | None = declare(
        None, "evidential reasoning (default), or a weighted mean", section=SEARCH, choices=FUSIONS
    )
    optimizer: str | None = declare(
        None, "the search for the fusion's weights (default: smo)", section=SEARCH, choices=OPTIMIZERS
    )
    seed: int | None = declare(
        None,
        "for the folds and the search (default: 0)",
        section=SEARCH,
        metavar="N",
        type=int,
        bounds=(0, 2**63),
    )

    harmonize: str | None = declare(None, "apply ComBat across this scanner or site column", metavar="COLUMN")
    min_icc: float | None = declare(
        None,
        "drop features that agree less than this between readings",
        metavar="ICC",
        type=float,
        bounds=(0, 1),
    )
    by: tuple[str, ...] = declare(
        (), "report the subgroups of this column", metavar="COLUMN", several=True, also_for={Use.MODEL}
    )
    survival: tuple[str, ...] = declare(
        (),
        "relate the held-out predictions to these two columns: a time and its event",
        metavar="TIME,EVENT",
        several=True,
        also_for=set(Use),
    )
    compare: bool = declare(False, "also run other models on the same folds", type=bool, also_for=set(Use))
    permutations: int = declare(
        0,
        "shuffle the labels up to this many times",
        metavar="N",
        type=int,
        bounds=(0, MOST_PERMUTATIONS),
        also_for={Use.RECORD},
    )

    def __post_init__(self) -> None:
        for keyword, declaration in declarations(self).items():
            object.__setattr__(self, keyword, declaration.checked(keyword, getattr(self, keyword)))

    def given(self) -> dict[str, Any]:
        """The options that are set, by keyword."""
        found = {}
        for item in fields(self):
            value = getattr(self, item.name)
            plain = tuple(value) if isinstance(value, list) else value
            if type(plain) is not type(item.default) or plain != item.default:
                found[item.name] = value
        return found

    def arguments(self) -> list[str]:
        """The same options as the words of a command line."""
        words = []
        for keyword, value in self.given().items():
            words += declarations(self)[keyword].words(keyword, value)
        return words

    def require_use(self, use: Use) -> None:
        """Refuse the options that would be ignored."""
        ignored = [option(name) for name in self.given() if use not in declarations(self)[name].also_for]
        if len(ignored) == 1:
            raise InputError(f"{ignored[0]} does not apply to {use.value}. Leave it out.")
        if ignored:
            raise InputError(f"{', '.join(ignored)} do not apply to {use.value}. Leave them out.")

    def recorded(self) -> Self:
        """Without the inputs, as a record holds them."""
        inputs: dict[str, Any] = {name: None for name, how in declarations(self).items() if how.is_input}
        if isinstance(self.sequenced, str) and self.sequenced.casefold() == "all":
            del inputs["sequenced"]
        return replace(self, **inputs)

    def for_dataset(self) -> dict[str, Any]:
        """The keywords of `load_dataset`."""
        return self._given_in(DATA) | {"settings": self.settings}

    def plan(self, recipe: Recipe | None = None) -> Plan:
        """What each fit is to learn. A recorded study brings its own recipe, as presets may change."""
        given, search = self.given(), self._given_in(SEARCH)
        learned = {item.name: given[item.name] for item in fields(Plan) if item.name in given}
        changes = {name: value for name, value in search.items() if name not in learned}
        return Plan(recipe=recipe or make_recipe(**changes), **learned)

    def _given_in(self, section: str) -> dict[str, Any]:
        return {
            name: value for name, value in self.given().items() if declarations(self)[name].section == section
        }


def flag_of(keyword: str) -> str:
    """The command line's name for a keyword of the library, in any command."""
    declaration = declarations(StudyOptions).get(keyword)
    return (declaration and declaration.flag) or default_flag(keyword)
