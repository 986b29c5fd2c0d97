"""The options and the output that train and evaluate share."""

import textwrap
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from pathlib import Path

from mcmo.base import StrPath, check_output, check_outputs
from mcmo.cli.dataset import add_dataset_arguments, dataset_options
from mcmo.cli.jobs import add_job_arguments
from mcmo.cli.output import add_output_arguments, print_json, print_notes, print_table, progress_from
from mcmo.learning import FUSIONS, OPTIMIZERS, PRESETS, check_seed, make_recipe
from mcmo.report import (
    RESEARCH_ONLY,
    check_page_output,
    cohort_findings,
    comparison_table,
    performance_table,
    subgroups_table,
    verdict,
)
from mcmo.study import Request, Search, Study

SEARCH_OPTIONS = ("preset", "population", "generations", "thresholds", "fusion", "optimizer", "seed")
_SYNTHETIC = "The data is synthetic, so these results say nothing about patients."


def add_study_arguments(parser: ArgumentParser) -> None:
    add_dataset_arguments(parser)
    search = parser.add_argument_group("search")
    search.add_argument("--preset", choices=list(PRESETS), help="robust (default), or the paper's method")
    search.add_argument("--population", type=int, metavar="N", help="solutions in the search")
    search.add_argument("--generations", type=int, metavar="N", help="generations of the search")
    search.add_argument(
        "--thresholds", type=float, nargs=2, metavar=("SENS", "SPEC"), help="to aim for (default: 0.9 0.9)"
    )
    search.add_argument("--fusion", choices=list(FUSIONS), help="evidential reasoning (default), or a mean")
    search.add_argument("--optimizer", choices=OPTIMIZERS, help="default: smo")
    search.add_argument("--seed", type=int, metavar="N", help="for the folds and the search (default: 0)")
    study = parser.add_argument_group("study")
    study.add_argument(
        "--harmonize", metavar="COLUMN", help="apply ComBat across this scanner or site column"
    )
    study.add_argument(
        "--min-icc", type=float, metavar="ICC", help="drop features less reproducible than this"
    )
    study.add_argument("--by", action="append", default=[], metavar="COLUMN", help="report its subgroups")
    study.add_argument("--compare", action="store_true", help="also run the rival models on the same folds")
    study.add_argument(
        "--permutations", type=int, default=0, metavar="N", help="shuffle labels up to N times"
    )
    study.add_argument("--report", metavar="HTML", help="write the study report")
    study.add_argument("--export", metavar="FOLDER", help="write figures as SVG, and tables as CSV")
    add_job_arguments(parser)
    add_output_arguments(parser)


def request_from(arguments: Namespace, n_jobs: int) -> Request:
    given = {name: value for name in SEARCH_OPTIONS if (value := getattr(arguments, name)) is not None}
    seed = check_seed(given.pop("seed", 0))
    return Request(
        arguments.table,
        **dataset_options(arguments),
        harmonize=arguments.harmonize,
        min_icc=arguments.min_icc,
        by=arguments.by,
        compare=arguments.compare,
        permutations=arguments.permutations,
        search=Search(make_recipe(**given), seed, n_jobs, "thresholds" in given),
        progress=progress_from(arguments),
    )


def check_study_outputs(
    arguments: Namespace, outputs: Sequence[StrPath | None], inputs: Sequence[StrPath | None]
) -> None:
    read = [arguments.table, *arguments.labels, arguments.sequenced, arguments.pyradiomics_params, *inputs]
    check_outputs([*outputs, arguments.report], read)
    if arguments.report:
        check_page_output(arguments.report)
    if arguments.export:
        check_output(Path(arguments.export, "performance.csv"), read)


def write_study_files(arguments: Namespace, study: Study) -> None:
    if arguments.report or arguments.export:
        from mcmo.report import export_study, write_report  # matplotlib is slow to import

        if arguments.report:
            write_report(study, arguments.report, progress_from(arguments))
        if arguments.export:
            export_study(study, arguments.export, progress_from(arguments))


def study_json(study: Study) -> dict[str, object]:
    return {
        gene: evaluation.to_json()
        | {"verdict": verdict(gene, evaluation), "synthetic": study.cohort.synthetic, "notes": _notes(study)}
        for gene, evaluation in study.items()
    }


def print_study(study: Study, as_json: bool) -> None:
    print_notes(_notes(study))
    if as_json:
        print_json(study_json(study))
        return
    print_table(performance_table(study).rows)
    for gene, evaluation in study.items():
        print("\n" + textwrap.fill(" ".join(verdict(gene, evaluation)), 100, break_on_hyphens=False))
        for table in (comparison_table(evaluation), subgroups_table(evaluation)):
            if len(table.rows) > 1:
                print()
                print_table(table.rows, indent="  ")
    if findings := cohort_findings(study):
        print("\n" + " ".join(findings))
    print(f"\n{_SYNTHETIC} " if study.cohort.synthetic else "\n", RESEARCH_ONLY, sep="")


def _notes(study: Study) -> list[str]:
    return [_SYNTHETIC, *study.notes] if study.cohort.synthetic else list(study.notes)
