"""mcmo evaluate"""

from argparse import ArgumentParser, Namespace

from mcmo.cli.dataset import options_from
from mcmo.cli.jobs import workers
from mcmo.cli.output import progress_from
from mcmo.cli.study import add_study_arguments, check_study_outputs, print_study, write_study_files
from mcmo.model import model_path
from mcmo.study import STUDY_FILE, Workers, run_evaluation


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("table", nargs="?", metavar="TABLE", help="a feature table (optional with --study)")
    parser.add_argument(
        "--model", metavar="MODEL", help="measure this saved model on the table, with no refit"
    )
    parser.add_argument(
        "--study",
        metavar="FILE",
        help="reopen this study record; --compare, --permutations or --survival add to it",
    )
    parser.add_argument("--record", metavar="FILE", help="save the study record here")
    add_study_arguments(parser)


def run(arguments: Namespace) -> int:
    options = options_from(arguments)
    # A record may be saved over the one that it adds to, as nothing in that is lost.
    extends = (
        arguments.study and not (arguments.model or options.genes) and arguments.record == arguments.study
    )
    check_study_outputs(
        arguments,
        [(arguments.record, STUDY_FILE.kind)],
        [arguments.model and model_path(arguments.model), None if extends else arguments.study],
    )
    with workers(arguments) as n_jobs:
        study = run_evaluation(
            arguments.table,
            options,
            Workers(n_jobs, progress_from(arguments)),
            model=arguments.model,
            study=arguments.study,
        )
    if arguments.record:
        study.save(arguments.record)
    write_study_files(arguments, study)
    print_study(study, arguments.json)
    return 0
