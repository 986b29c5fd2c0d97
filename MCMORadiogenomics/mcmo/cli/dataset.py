"""The options that say which labels, features and rows of a table to use. Several subcommands share them."""

import re
from argparse import ArgumentParser, Namespace
from typing import Any

from mcmo.cli.settings import add_settings_arguments, settings_from


def add_dataset_arguments(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("labels, features and rows")
    group.add_argument(
        "--labels",
        action="append",
        default=[],
        metavar="FILE",
        help="a spreadsheet, a MAF or a cBioPortal file with the labels; repeat it for several",
    )
    group.add_argument(
        "--sequenced", metavar="FILE", help="the sequenced samples, which are wild type if a MAF lacks them"
    )
    for option, metavar, summary in (
        ("--gene", "GENE", "genes or other yes-or-no labels (default: VHL, PBRM1 and BAP1, where present)"),
        ("--feature", "COLUMN", "use only these features; * stands for any text"),
        ("--clinical", "COLUMN", "clinical variables such as age, from the table or a label sheet"),
    ):
        help_text = f"{summary}; repeat it or use commas"
        group.add_argument(option, action="extend", type=_names, default=[], metavar=metavar, help=help_text)
    group.add_argument(
        "--group", metavar="COLUMN", help="keep rows that share this column's value in one fold"
    )
    group.add_argument("--phase", metavar="NAME", help="the contrast phase to use")
    add_settings_arguments(parser, "how a table from elsewhere was extracted")


def dataset_options(arguments: Namespace) -> dict[str, Any]:
    """Keyword arguments for `mcmo.dataset.dataset.load_dataset`."""
    return {
        "genes": arguments.gene,
        "labels": arguments.labels,
        "sequenced": arguments.sequenced,
        "features": arguments.feature or None,
        "settings": settings_from(arguments),
        "group": arguments.group,
        "phase": arguments.phase,
        "clinical": arguments.clinical,
    }


def _names(text: str) -> list[str]:
    """Split at commas, except inside brackets, as in "Size (cm, axial)"."""
    return [name.strip() for name in re.split(r",(?![^(\[]*[)\]])", text) if name.strip()]
