"""mcmo train"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from mcmo.base import InputError
from mcmo.cli.jobs import workers
from mcmo.cli.output import print_notes
from mcmo.cli.study import (
    add_study_arguments,
    check_study_outputs,
    print_study,
    request_from,
    write_study_files,
)
from mcmo.model import record_path
from mcmo.study import train_model


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("table", metavar="TABLE", help="a feature table")
    parser.add_argument("-o", "--output", required=True, metavar="MODEL", help="the model file to write")
    parser.add_argument("--name", help="what the model calls itself (default: its file's name)")
    parser.add_argument(
        "--intended-for", default="", metavar="TEXT", help="the patients that it is meant for"
    )
    add_study_arguments(parser)


def run(arguments: Namespace) -> int:
    output, record = Path(arguments.output), record_path(arguments.output)
    check_study_outputs(arguments, [output, record], [])
    with workers(arguments) as n_jobs:
        request = request_from(arguments, n_jobs)
        model, study = train_model(request, arguments.name or output.stem, arguments.intended_for)
    study.save(record)
    model.save(output)
    write_study_files(arguments, study)
    print_study(study, arguments.json)
    try:
        model.scan_settings()
    except InputError as limit:
        print_notes([str(limit)])
    print_notes([f"Saved the model as {output}. Keep {record.name} to yourself, as it holds case ids."])
    return 0
