"""How an option of a study is declared, and all that follows from its declaration."""

import inspect
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field, fields
from enum import Enum
from numbers import Integral, Real
from typing import Any, TypeVar

from mcmo.base import InputError, option

Function = TypeVar("Function", bound=Callable[..., Any])


class Use(Enum):
    """What is evaluated, if not a new study. Only some options apply to each."""

    MODEL = "a saved model, which is not fitted again"
    RECORD = "a recorded study, which keeps its own options"


@dataclass(frozen=True)
class Declaration:
    help: str
    section: str = "study"
    """Its heading in ``--help``."""
    metavar: str | tuple[str, ...] | None = None
    """A tuple takes that many values."""
    type: Callable[[str], Any] = str
    """``bool`` makes a switch."""
    several: bool = False
    """It takes one value or many, and its flag may be repeated."""
    choices: Collection[str] | None = None
    bounds: tuple[float, float] | None = None
    flag: str | None = None
    """Where it is not the keyword with hyphens."""
    also_for: Collection[Use] = ()
    is_input: bool = False
    """It gives data, which a record names by path and hash and does not hold."""

    def checked(self, keyword: str, value: Any) -> Any:
        """The value in its plain form, or a refusal."""
        if self.is_input or value is None:
            return () if value is None and self.several else value
        if self.several:
            return dict(value) if isinstance(value, Mapping) and value else _names(value)
        if isinstance(self.metavar, tuple):
            return self._numbers(keyword, value)
        if self.choices is not None and (not isinstance(value, str) or value not in self.choices):
            raise InputError(f"{option(keyword)} must be {' or '.join(self.choices)}, not {value!r}.")
        if self.bounds is not None:
            return self._number(keyword, value)
        return self.type(value)

    def words(self, keyword: str, value: Any) -> list[str]:
        """Its part of a command line. A value travels behind ``=``, so no text can pass for a flag."""
        flag = self.flag or default_flag(keyword)
        if self.type is bool:
            return [flag]
        if isinstance(self.metavar, tuple):
            return [flag, *map(str, value)]
        values = value if isinstance(value, tuple | list) else [value]
        return [f"{flag}={one}" for one in values]

    def _numbers(self, keyword: str, values: Any) -> tuple[Any, ...]:
        assert isinstance(self.metavar, tuple)
        if not isinstance(values, Collection) or len(values) != len(self.metavar):
            raise InputError(f"{option(keyword)} takes {len(self.metavar)} numbers, not {values!r}.")
        return tuple(self._number(keyword, value) for value in values)

    def _number(self, keyword: str, value: Any) -> Any:
        assert self.bounds is not None
        least, most = self.bounds
        kind, noun = (Integral, "whole number") if self.type is int else (Real, "number")
        if isinstance(value, bool) or not isinstance(value, kind) or not least <= float(value) <= most:
            raise InputError(
                f"{option(keyword)} must be a {noun} between {least:,} and {most:,}, not {value!r}."
            )
        return self.type(value)  # type: ignore[arg-type]


def declare(default: Any, help: str, **details: Any) -> Any:
    """A field of the options class. See `Declaration` for the details."""
    return field(default=default, metadata={"declaration": Declaration(help, **details)})


def declarations(options: Any) -> dict[str, Declaration]:
    """The declared fields of an options class, by keyword."""
    return {item.name: item.metadata["declaration"] for item in fields(options) if item.metadata}


def documented_with(options: type) -> Callable[[Function], Function]:
    """Add the options to a function's docstring, as further parameters."""

    def extend(function: Function) -> Function:
        entries = [f"{keyword}\n    {how.help}" for keyword, how in declarations(options).items()]
        function.__doc__ = "\n".join([inspect.cleandoc(function.__doc__ or ""), *entries])
        return function

    return extend


def default_flag(keyword: str) -> str:
    return "--" + keyword.replace("_", "-")


def _names(given: str | Iterable[str]) -> tuple[str, ...]:
    """One name or several, each once."""
    return (given,) if isinstance(given, str) else tuple(dict.fromkeys(given))
