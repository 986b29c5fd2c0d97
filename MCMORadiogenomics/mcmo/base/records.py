"""Frozen dataclasses to and from plain JSON values, guided by their annotations.

Decoding builds only the classes that the annotations name, so a file cannot choose what runs.
A field may be a bool, int, float, str, Literal, an array of `mcmo.base.arrays`, a tuple, a dict with
text keys, a dataclass, ``X | None``, or a union of dataclasses that each have a ``kind`` class variable.
"""

import math
from dataclasses import fields, is_dataclass
from functools import cache
from types import NoneType, UnionType
from typing import Any, Literal, TypeVar, Union, get_args, get_origin, get_type_hints

import numpy as np

T = TypeVar("T")

_annotations = cache(get_type_hints)


class Stored:
    """Marks a dataclass whose fields are part of a file format.

    A new field needs a default, which older files are given. Any other change needs a migration.
    """


def encode(value: Any) -> Any:
    """Plain JSON values. JSON has no NaN or infinity, so those are written as text."""
    if is_dataclass(value):
        kind = {"kind": value.kind} if hasattr(value, "kind") else {}
        return kind | {field.name: encode(getattr(value, field.name)) for field in fields(value)}
    if isinstance(value, np.ndarray):
        flat = value.ravel().astype(int if value.dtype == bool else value.dtype).tolist()
        return {"shape": list(value.shape), "values": flat if np.isfinite(value).all() else encode(flat)}
    if isinstance(value, np.generic):
        return encode(value.item())
    if isinstance(value, tuple | list):
        return [encode(item) for item in value]
    if isinstance(value, dict):
        return {key: encode(item) for key, item in value.items()}
    if isinstance(value, float) and not math.isfinite(value):
        return str(value)
    return value


def decode(cls: type[T], data: Any) -> T:
    """The inverse of `encode`. Data of another form raises ValueError."""
    try:
        return _decode(cls, data)  # type: ignore[no-any-return, unused-ignore]
    except (AttributeError, KeyError, OverflowError, TypeError) as error:
        raise ValueError(f"{type(error).__name__}: {error}") from error


def _decode(hint: Any, data: Any) -> Any:
    origin, arguments = get_origin(hint), get_args(hint)
    if hint is Any:
        return data
    if origin in (Union, UnionType):
        return _decode_union(arguments, data)
    if origin is np.ndarray:
        (element,) = get_args(arguments[1])
        return np.array(data["values"], dtype=element).reshape(data["shape"])
    if origin is tuple:
        hints = arguments[:1] * len(data) if arguments[-1] is ... else arguments
        return tuple(_decode(h, item) for h, item in zip(hints, _expect(list, data), strict=True))
    if origin is dict:
        return {key: _decode(arguments[1], item) for key, item in data.items()}
    if origin is Literal:
        return arguments[arguments.index(data)]
    if isinstance(hint, type) and is_dataclass(hint):
        return _decode_record(hint, _expect(dict, data))
    return float(data) if hint is float else _expect(hint, data)


def _decode_record(cls: Any, data: dict[str, Any]) -> Any:
    """A field that the data lacks takes its default."""
    given = {}
    for field in fields(cls):
        if field.name in data:
            given[field.name] = _decode(_annotations(cls)[field.name], data[field.name])
    return cls(**given)


def _decode_union(members: tuple[Any, ...], data: Any) -> Any:
    if data is None and NoneType in members:
        return None
    others = [member for member in members if member is not NoneType]
    if len(others) == 1:
        return _decode(others[0], data)
    return _decode({member.kind: member for member in others}[data["kind"]], data)


def _expect(cls: type, data: Any) -> Any:
    if not isinstance(data, cls):
        raise TypeError(f"expected {cls.__name__}, found {type(data).__name__}")
    return data
