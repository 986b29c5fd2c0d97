"""mcmo demo"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from mcmo.cli.jobs import add_job_arguments, workers
from mcmo.cli.output import add_output_arguments, print_json, print_notes, progress_from
from mcmo.cli.predictions import print_case
from mcmo.cli.study import print_study, study_json
from mcmo.samples import NEW_CASE_ID, run_demo, write_multicentre_demo


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("folder", nargs="?", default="mcmo-demo", metavar="FOLDER", help="default: mcmo-demo")
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="for the cohort and the search")
    parser.add_argument(
        "--multicentre", action="store_true", help="only write a cohort with phases, readers and scanners"
    )
    add_job_arguments(parser)
    add_output_arguments(parser)


def run(arguments: Namespace) -> int:
    folder = Path(arguments.folder)
    if arguments.multicentre:
        cohort, labels = write_multicentre_demo(folder, arguments.seed, progress_from(arguments))
        if arguments.json:
            print_json({"cohort": str(cohort), "labels": str(labels)})
        else:
            print(f"Wrote a synthetic cohort: {cohort} lists its scans, and {labels} has its labels.")
        return 0
    with workers(arguments) as n_jobs:
        study, result = run_demo(folder, arguments.seed, n_jobs, progress_from(arguments))
    if arguments.json:
        print_json({"validation": study_json(study), "predictions": result.to_json(NEW_CASE_ID)})
    else:
        print("Validation\n")
        print_study(study, as_json=False)
        print("\nPrediction for a new synthetic case\n")
        print_case(result.model, result.predictions)
    print_notes([f"Everything is in {folder}. Open study.html and case.html there in a browser."])
    return 0
