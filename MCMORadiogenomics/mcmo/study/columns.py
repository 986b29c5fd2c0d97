"""Which of a dataset's other columns each analysis looks at."""

from mcmo.cohort import Role
from mcmo.dataset import Dataset
from mcmo.study.options import StudyOptions
from mcmo.tables import loose_name

_USUALLY_DESCRIBED = (
    "age",
    "sex",
    "gender",
    "stage",
    "pT",
    "grade",
    "phase",
    "kvp",
    "kernel",
    "pixel_size_mm",
    "slice_thickness_mm",
)


def site_columns(dataset: Dataset, options: StudyOptions) -> list[str]:
    """Those that name a site or scanner."""
    known = [name for name, role in dataset.roles.items() if role is Role.SITE and name in dataset.columns]
    return _once([options.harmonize, *known])


def is_scan_column(dataset: Dataset, name: str) -> bool:
    return dataset.roles.get(name) in (Role.SITE, Role.SCAN)


def possible_confounders(dataset: Dataset, options: StudyOptions, outcome: str) -> list[str]:
    """Every column but ids, and those known or declared to describe the patient or the tumour."""
    declared = set(map(loose_name, (*options.clinical, *options.by, *options.survival)))
    names = [options.harmonize]
    for name in dataset.columns:
        unknown = dataset.roles.get(name, Role.UNKNOWN) is Role.UNKNOWN
        if is_scan_column(dataset, name) or (unknown and loose_name(name) not in declared):
            names.append(name)
    return _once(names)


def described_columns(dataset: Dataset, options: StudyOptions, outcome: str) -> list[str]:
    """Those in the table of characteristics."""
    usual = set(map(loose_name, _USUALLY_DESCRIBED)) - {
        loose_name(dataset.classes[outcome].column or outcome)
    }
    if "," in (dataset.phase or ""):  # each tumour has them all
        usual.remove("phase")
    found = [name for name in dataset.columns if loose_name(name) in usual]
    return _once([*options.clinical, *options.by, *found, *site_columns(dataset, options)])


def _once(names: list[str | None]) -> list[str]:
    """A column that the user named is there under their spelling too."""
    spellings: dict[str, str] = {}
    for name in filter(None, names):
        spellings.setdefault(loose_name(name), name)
    return list(spellings.values())
