"""mcmo train"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from mcmo.base import InputError
from mcmo.cli.dataset import options_from
from mcmo.cli.jobs import workers
from mcmo.cli.output import print_notes, progress_from
from mcmo.cli.study import add_study_arguments, check_study_outputs, print_study, write_study_files
from mcmo.model import MODEL_FILE, record_path
from mcmo.study import STUDY_FILE, Workers, save_with_record, train_model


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
    options, name = options_from(arguments), arguments.name or output.stem
    check_study_outputs(arguments, [(output, MODEL_FILE.kind), (record, STUDY_FILE.kind)], [])
    with workers(arguments) as n_jobs:
        running = Workers(n_jobs, progress_from(arguments))
        model, study = train_model(arguments.table, options, running, name, arguments.intended_for)
    save_with_record(model, study, output)
    write_study_files(arguments, study)
    print_study(study, arguments.json)
    try:
        model.scan_settings()
    except InputError as limit:
        print_notes([str(limit)])
    keep = f"Keep {record.name} to yourself, as it holds case ids."
    if model.private:
        keep = (
            f"It is private, as it holds its training patients' features. Keep it and {record.name} to "
            "yourself."
        )
    print_notes([f"Saved the model as {output}. {keep}"])
    return 0
