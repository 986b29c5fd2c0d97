"""The fields of each stored format, as text. Run this file to rewrite the snapshots in schema/."""

from dataclasses import MISSING, fields, is_dataclass
from pathlib import Path
from types import NoneType, UnionType
from typing import Literal, Union, get_args, get_origin, get_type_hints

import numpy as np

from mcmo.model import MODEL_FILE
from mcmo.study.record import STUDY_FILE

FORMATS = (MODEL_FILE, STUDY_FILE)


def snapshot_path(document):
    return Path(__file__).parent / "schema" / f"{document.name}.txt"


def records_in(hint, found=None):
    """Every dataclass that a value of this type can hold."""
    found = [] if found is None else found
    if is_dataclass(hint) and hint not in found:
        found.append(hint)
        for field in fields(hint):
            records_in(get_type_hints(hint)[field.name], found)
    for argument in get_args(hint):
        records_in(argument, found)
    return found


def schema(document):
    lines = [f"mcmo {document.name}, format version {document.version}"]
    for record in sorted(records_in(document.record_type), key=lambda record: record.__name__):
        lines += ["", record.__name__ + (f" (kind {record.kind!r})" if hasattr(record, "kind") else "")]
        for field in fields(record):
            lines.append(f"  {field.name}: {_name(get_type_hints(record)[field.name])}{_default(field)}")
    return "\n".join(lines) + "\n"


def _name(hint):
    origin, arguments = get_origin(hint), get_args(hint)
    if origin is np.ndarray:
        return f"array of {np.dtype(get_args(arguments[1])[0])}"
    if origin is Literal:
        return " | ".join(map(repr, arguments))
    if origin in (Union, UnionType):
        return " | ".join(map(_name, arguments))
    if origin:
        return f"{origin.__name__}[{', '.join(map(_name, arguments))}]"
    return {...: "...", NoneType: "None"}.get(hint) or hint.__name__


def _default(field):
    value = field.default if field.default_factory is MISSING else field.default_factory()
    if value is MISSING:
        return ""
    return f" = {type(value).__name__}()" if is_dataclass(value) else f" = {value!r}"


if __name__ == "__main__":
    for document in FORMATS:
        snapshot_path(document).write_text(schema(document), encoding="utf-8", newline="\n")
