"""mcmo evaluate"""

from argparse import ArgumentParser, Namespace

from mcmo.base import InputError
from mcmo.cli.jobs import workers
from mcmo.cli.study import (
    SEARCH_OPTIONS,
    add_study_arguments,
    check_study_outputs,
    print_study,
    request_from,
    write_study_files,
)
from mcmo.study import run_evaluation


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("table", nargs="?", metavar="TABLE", help="a feature table (optional with --study)")
    parser.add_argument(
        "--model", metavar="MODEL", help="measure this saved model on the table, with no refit"
    )
    parser.add_argument(
        "--study", metavar="FILE", help="reopen this study record; --compare or --permutations add to it"
    )
    parser.add_argument("--record", metavar="FILE", help="save the study record here")
    add_study_arguments(parser)


def run(arguments: Namespace) -> int:
    if arguments.model or arguments.study:
        allowed = {"thresholds"} if arguments.model else set()
        if given := [
            name for name in SEARCH_OPTIONS if getattr(arguments, name) is not None and name not in allowed
        ]:
            raise InputError(
                f"--{given[0]} does not apply with --model or --study, which keep their own search."
            )
    # A record may be saved over the one that it adds to, as nothing in that is lost.
    extends = arguments.study and not arguments.model and arguments.record == arguments.study
    check_study_outputs(
        arguments, [arguments.record], [arguments.model, None if extends else arguments.study]
    )
    with workers(arguments) as n_jobs:
        study = run_evaluation(request_from(arguments, n_jobs), arguments.model, arguments.study)
    if arguments.record:
        study.save(arguments.record)
    write_study_files(arguments, study)
    print_study(study, arguments.json)
    return 0
