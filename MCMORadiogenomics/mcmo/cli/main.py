"""Parse the command line, load the one subcommand that it names, and turn refusals into exit status 2."""

import argparse
import gc
import signal
import sys
from collections.abc import Sequence
from importlib import import_module

from mcmo.base import VERSION, InputError
from mcmo.cli.terminal import guarded_terminal

COMMANDS = {
    "demo": "run every step on a small synthetic cohort",
    "fetch": "download a public cohort of CT scans with tumour segmentations",
    "extract": "measure the features of one tumour or of a cohort",
    "check": "show how a feature table and its labels match, before training",
    "train": "validate a model on a feature table, then fit and save it",
    "evaluate": "validate, compare and test models, with no model saved",
    "predict": "predict mutations for a scan, a cohort or a feature table",
}
REFUSED = 2
INTERRUPTED = 130


def run_program() -> int:
    """`main` for a process of its own. Searching imported modules for garbage takes a quarter of a start."""
    gc.disable()
    arguments = parse(sys.argv[1:])
    gc.freeze()
    gc.enable()
    try:
        return run(arguments)
    finally:
        gc.freeze()  # Python would search them again as it exits


def main(words: Sequence[str]) -> int:
    return run(parse(words))


def run(arguments: argparse.Namespace) -> int:
    # A polite kill unwinds like Ctrl+C, so that drafts and workers are cleaned up.
    previous = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with guarded_terminal(as_flags=not arguments.keywords):
            return _status_of(arguments)
    finally:
        signal.signal(signal.SIGTERM, previous)


def _status_of(arguments: argparse.Namespace) -> int:
    try:
        status = int(arguments.run(arguments))
        sys.stdout.flush()
    except InputError as error:
        print(f"mcmo: error: {error}", file=sys.stderr)
        return REFUSED
    except KeyboardInterrupt:
        print("mcmo: stopped.", file=sys.stderr)
        return INTERRUPTED
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        return INTERRUPTED
    except OSError as error:
        cause = f"Cannot use {error.filename}: {error.strerror}" if error.filename else error
        print(f"mcmo: error: {cause}.", file=sys.stderr)
        return REFUSED
    return status


def parse(words: Sequence[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="mcmo", description="Predict gene mutations from CT radiomics. For research, not for diagnosis."
    )
    parser.add_argument("--version", action="version", version=f"mcmo {VERSION}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        subparser = commands.add_parser(name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.")
        if name in words[:1]:
            command = import_module(f"mcmo.cli.commands.{name}")
            command.add_arguments(subparser)
            subparser.set_defaults(run=command.run)
    with guarded_terminal():
        return parser.parse_args(words)
