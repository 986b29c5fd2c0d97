"""What each column that is not a feature is taken to be, and which holds the tumour's size."""

import re
from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd

from mcmo.base import Floats
from mcmo.cohort import Role, counts_rows, holds_ids, holds_labels, role_by_name
from mcmo.dataset.split import holds_sides
from mcmo.features import describe_feature, find_volume
from mcmo.tables import fold, loose_name, name_words, read_numbers

GENOTYPE_WORDS = frozenset({"wt", "wild type", "wild-type", "wildtype", "no alteration", "mutant", "mutated"})
IMAGE_HASHES = ("diagnosticsimageoriginalhash", "generalinfoimagehash")
"""pyradiomics' columns, as `loose_name` spells them."""
_ID_ENDING = re.compile(r"(?:id|no|nr|num|number|code|name|path|file|folder|directory|pseudonym)$")
_OF_A_PERSON = re.compile(r"hospital(?!name)|clinic(?!name)|patient|subject")
_SIZE_WORDS = ("volume", "vol", "diameter", "diam", "size", "größe")


def column_roles(
    columns: pd.DataFrame, outcomes: Collection[str], clinical: Collection[str]
) -> dict[str, Role]:
    """`outcomes` are the columns from which the labels come."""
    roles = {}
    for name, column in columns.items():
        role = Role.OUTCOME if name in outcomes else _role(name, [cell for cell in column if cell])
        roles[name] = Role.PATIENT if name in clinical and role in (Role.ID, Role.UNKNOWN) else role
    return roles


def may_hold_ids(name: str) -> bool:
    """Whether the values must decide. A Site ID is a site's, but a Hospital ID may be a patient's."""
    role, spelled = role_by_name(name), loose_name(name)
    if role in (Role.ID, Role.UNKNOWN) or spelled in IMAGE_HASHES:
        return True
    if role == Role.BOOKKEEPING or (role == Role.SITE and not _OF_A_PERSON.search(spelled)):
        return False
    return bool(_ID_ENDING.search(spelled))


def tumour_size(
    names: Sequence[str], values: Floats, columns: pd.DataFrame
) -> tuple[str | None, Floats | None]:
    """The volume if there is one, or else another measure of size, from the features or the columns."""
    candidates = [*names, *columns]
    volume = find_volume(candidates)
    places = [] if volume is None else [volume]
    for word in _SIZE_WORDS:
        places += [at for at, name in enumerate(candidates) if word in name.lower() and _is_size(name)]
    for at in places:
        sizes = values[:, at] if at < len(names) else read_numbers(columns[candidates[at]]).values
        if np.isfinite(sizes).mean() >= 0.5:
            return candidates[at], sizes
    return None, None


def _role(name: str, cells: list[str]) -> Role:
    by_name, levels = role_by_name(name), set(cells)
    if describe_feature(name):
        return Role.PATIENT
    if by_name == Role.BOOKKEEPING or holds_sides(cells):
        return Role.BOOKKEEPING
    if by_name == Role.ID and len(levels) > len(cells) / 4:
        return Role.ID
    if by_name not in (Role.ID, Role.UNKNOWN):
        return Role.ID if may_hold_ids(name) and holds_ids(cells) else by_name
    if not GENOTYPE_WORDS.isdisjoint(map(fold, levels)) and holds_labels(levels):
        return Role.OUTCOME
    return Role.ID if holds_ids(cells) or counts_rows(read_numbers(cells).values) else Role.UNKNOWN


def _is_size(name: str) -> bool:
    feature = describe_feature(name)
    if feature:
        return feature.kind == "size"
    return role_by_name(name) == Role.PATIENT and not set(_SIZE_WORDS).isdisjoint(name_words(name))
