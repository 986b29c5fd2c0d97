"""The flags of a study, made from the fields of its options. Several subcommands share them."""

from argparse import ArgumentParser, Namespace
from typing import Any

from mcmo.cli.settings import add_settings_arguments, settings_from
from mcmo.study import StudyOptions, declarations, flag_of


def add_option_arguments(parser: ArgumentParser, only_section: str | None = None) -> None:
    groups = {}
    for keyword, how in declarations(StudyOptions).items():
        if not how.section or only_section not in (None, how.section):
            continue
        details: dict[str, Any] = {"type": how.type, "metavar": how.metavar, "choices": how.choices}
        if how.type is bool:
            details = {"action": "store_true"}
        elif how.several:
            details |= {"action": "append"}
        elif isinstance(how.metavar, tuple):
            details["nargs"] = len(how.metavar)
        if how.section not in groups:
            groups[how.section] = parser.add_argument_group(how.section)
        text = f"{how.help}; may be repeated" if how.several else how.help
        groups[how.section].add_argument(flag_of(keyword), dest=keyword, help=text, **details)
    add_settings_arguments(parser, "how a table from elsewhere was extracted")


def options_from(arguments: Namespace) -> StudyOptions:
    given = {}
    for keyword in declarations(StudyOptions):
        if getattr(arguments, keyword, None) is not None:
            given[keyword] = getattr(arguments, keyword)
    return StudyOptions(**given, settings=settings_from(arguments))
